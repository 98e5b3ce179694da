"""The attachments of saved mail."""

from offline_agent.agent import paths
from offline_agent.agent.actions.tools._tool import Tool, call, files_of, folder_of
from offline_agent.agent.context import Brief, Context

_ENDING = {"type": "string", "pattern": r"^\.[a-z]{2,4}$"}


def tools(context: Context, brief: Brief) -> list[Tool]:
    part = brief.part
    files = files_of(context, brief, [*part.reads, *part.lists], (".eml", ".mbox"))
    if not files or not part.makes or any(map(paths.is_one_file, part.makes)):
        return []
    save = "mail.save_attachments", files, folder_of(brief)
    return [Tool("save_attachments", {"suffix?": _ENDING}, lambda given, _: call(*save, **given))]
