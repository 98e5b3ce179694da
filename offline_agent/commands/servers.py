"""The tools of a local MCP server as commands. The SDK is asynchronous, so it lives on a thread of its own."""

import json
import logging
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO, cast

from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client
from mcp.types import CallToolResult, EmbeddedResource, TextContent, TextResourceContents, Tool

from offline_agent.commands.base import Observation
from offline_agent.commands.own import McpServer, OwnCommand, declare, timed_out
from offline_agent.errors import UserError

_START_SECONDS = 30.0
_MAX_PAGES = 100
# Without a handler, Python would print the SDK's tracebacks into the view.
logging.getLogger("mcp").addHandler(logging.NullHandler())


@contextmanager
def connect(name: str, server: McpServer, base: Path) -> Iterator[list[type[OwnCommand]]]:
    parameters = StdioServerParameters(
        command=str(Path(server.command).expanduser()) if server.command.startswith("~") else server.command,
        args=server.args,
        env=server.env,
        cwd=base,
    )
    with ExitStack() as stack:
        log = cast(TextIO, stack.enter_context(tempfile.TemporaryFile("a+", errors="replace")))
        portal = stack.enter_context(start_blocking_portal())
        try:
            client = Client(stdio_client(parameters, log), read_timeout_seconds=_START_SECONDS)
            session = portal.wrap_async_context_manager(client)
            session.__enter__()
            # It is not told of our exceptions, which it would wrap in groups of its own.
            stack.callback(session.__exit__, None, None, None)
            tools = portal.call(_tools, client)
        except Exception as error:
            log.seek(0)
            why = log.read().strip().rpartition("\n")[2][:300] or _reason(error)
            raise UserError(f"The MCP server {name} did not start ({why}): check its command.") from error
        if missing := sorted(set(server.tools or ()) - {tool.name for tool in tools}):
            offered = ", ".join(tool.name for tool in tools)
            raise UserError(f"The MCP server {name} has no tool {missing[0]}: it has {offered or 'none'}.")
        wanted = [tool for tool in tools if server.tools is None or tool.name in server.tools]
        yield [_command(name, tool, portal, client) for tool in wanted]


async def _tools(client: Client) -> list[Tool]:
    tools: list[Tool] = []
    cursor = None
    for _ in range(_MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not (cursor := page.next_cursor):
            return tools
    raise ValueError("its list of tools does not end")


def _command(server: str, tool: Tool, portal: BlockingPortal, client: Client) -> type[OwnCommand]:
    about = tool.description or tool.title or tool.name
    try:
        return declare(f"{server}.{tool.name}", about, tool.input_schema, partial(_call, portal, client, tool.name))
    except ValueError as error:
        raise UserError(
            f"The tool {tool.name} of the MCP server {server} cannot be a command, as {error}: "
            "list the others under `tools` to leave it out."
        ) from error


def _call(portal: BlockingPortal, client: Client, tool: str, values: dict[str, object], timeout: float) -> Observation:
    # The SDK's own limit is set beyond ours, so that there is one way to time out.
    pending = portal.start_task_soon(client.call_tool, tool, values, timeout + _START_SECONDS)
    try:
        result = pending.result(timeout)
    except TimeoutError:
        return timed_out(timeout)
    except Exception as error:
        return Observation(False, f"The server failed: {_reason(error)}")
    finally:
        pending.cancel()
    return Observation(not result.is_error, _text(result))


def _text(result: CallToolResult) -> str:
    if not result.content and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    blocks = [block.resource if isinstance(block, EmbeddedResource) else block for block in result.content]
    return "\n".join(
        block.text if isinstance(block, TextContent | TextResourceContents) else "[something that is not text]"
        for block in blocks
    )


def _reason(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__
