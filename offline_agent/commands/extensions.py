"""Finding the commands that the user's config names: files, entry points and MCP servers."""

import difflib
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import ValidationError

from offline_agent.commands.functions import from_function, is_marked
from offline_agent.commands.own import McpServer, OwnCommand, require_distinct
from offline_agent.errors import UserError

ENTRY_POINTS = "offline_agent.commands"
Function = Callable[..., object]


@contextmanager
def open_extensions(
    sources: Sequence[str | Function], servers: Mapping[str, Mapping[str, Any]], *, base: Path
) -> Iterator[tuple[type[OwnCommand], ...]]:
    """The commands, for as long as their servers run. Relative paths start at `base`."""
    found = (function for source in sources for function in ([source] if callable(source) else _load(source, base)))
    commands = [from_function(function) for function in dict.fromkeys(found)]
    checked = {name: _server(name, table) for name, table in servers.items()}
    if checked and not importlib.util.find_spec("mcp"):
        raise UserError(f"The MCP server {min(checked)} needs the mcp extra: install offline-agent with [mcp].")
    with ExitStack() as stack:
        for name, server in checked.items():
            from offline_agent.commands.servers import connect

            commands += stack.enter_context(connect(name, server, base))
        yield require_distinct(commands)


def _load(source: str, base: Path) -> list[Function]:
    load = _file(base / Path(source).expanduser()) if source.endswith(".py") else _entry_point(source)
    try:
        with redirect_stdout(sys.stderr):
            loaded = load()
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        where = f" at line {frames[0].lineno}" if frames else ""
        raise UserError(f"Loading {source} failed{where} ({type(error).__name__}: {error}): mend that.") from error
    if inspect.isfunction(loaded):
        return [loaded]
    if not (functions := [value for value in getattr(loaded, "__dict__", {}).values() if is_marked(value)]):
        raise UserError(f"{source} has no command: put @offline_agent.command above a function.")
    return functions


def _file(path: Path) -> Callable[[], ModuleType]:
    spec = importlib.util.spec_from_file_location(f"offline_agent_commands_{path.stem}", path)
    if not (path.is_file() and spec and (loader := spec.loader)):
        raise UserError(f"There is no file {path}: mend `commands` in your config.")

    def load() -> ModuleType:
        # It may import its neighbours. They come last, so that none can stand in for a module of ours.
        sys.path += {str(path.parent)} - set(sys.path)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        loader.exec_module(module)
        return module

    return load


def _entry_point(name: str) -> Callable[[], object]:
    from importlib.metadata import entry_points

    installed = entry_points(group=ENTRY_POINTS)
    if name not in installed.names:
        others = ", ".join(sorted(installed.names)) or "none are installed"
        raise UserError(
            f"{name!r} is neither a .py file nor an entry point ({others}): mend `commands` in your config."
        )
    return installed[name].load


def _server(name: str, table: Mapping[str, Any]) -> McpServer:
    if unknown := sorted(table.keys() - McpServer.model_fields.keys()):
        near = difflib.get_close_matches(unknown[0], McpServer.model_fields, n=1)
        fix = (
            f"did you mean {near[0]!r}?" if near else "a server is a local program, with command, args, env and tools."
        )
        raise UserError(f"Unknown key {unknown[0]!r} in mcp.{name}: {fix}")
    try:
        return McpServer.model_validate(table)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, ["mcp", name, *problem["loc"]]))
        raise UserError(f"Bad value for {key} ({problem['msg'].lower()}): mend it in your config.") from error
