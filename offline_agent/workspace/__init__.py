"""The private copy of the user's folder: checkpoints, diff, apply and undo."""

from offline_agent.workspace.diff import MAX_PATCHED
from offline_agent.workspace.disk import remove_tree, write_file
from offline_agent.workspace.entries import Change, Notice, Patch, Report, TreeEntry
from offline_agent.workspace.intake import checked_source
from offline_agent.workspace.journal import is_unsettled, recover
from offline_agent.workspace.lines import stretches
from offline_agent.workspace.paths import OutsideWorkspace, shown
from offline_agent.workspace.workspace import Workspace

__all__ = [
    "MAX_PATCHED",
    "Change",
    "Notice",
    "OutsideWorkspace",
    "Patch",
    "Report",
    "TreeEntry",
    "Workspace",
    "checked_source",
    "is_unsettled",
    "recover",
    "remove_tree",
    "shown",
    "stretches",
    "write_file",
]
