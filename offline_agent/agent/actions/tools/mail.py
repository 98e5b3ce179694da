"""The attachments of saved mail."""

from offline_agent.agent import paths
from offline_agent.agent.actions.tools._tool import Tool, call, files_of, folder_of
from offline_agent.agent.context import Brief, Context

_WHICH = {"type": "string", "pattern": r"^(all|\.[a-z0-9]{1,5})$"}


def tools(context: Context, brief: Brief) -> list[Tool]:
    part = brief.part
    files = files_of(context, brief, [*part.reads, *part.lists], (".eml", ".mbox"))
    if not files or not part.makes or any(map(paths.is_one_file, part.makes)):
        return []

    def script(given: dict[str, str], _: int) -> str:
        return call("mail.save_attachments", files, folder_of(brief), given["which"].removeprefix("all"))

    return [Tool("save_attachments", {"which": _WHICH}, script)]
