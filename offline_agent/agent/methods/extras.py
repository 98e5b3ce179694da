"""The clauses of a chore that the harness carries out itself. They are kept from the model."""

import re
from dataclasses import dataclass

from offline_agent.agent.methods.wholes import actions
from offline_agent.agent.phrasing import pattern

_LINK = r"[,.;]? (?:and |then |also )*"
_HOW_MANY = pattern(
    rf"{_LINK}(?:tell me|let me know|say|report) how many(?: files)?"
    r"(?: (?:you|were|got|have been) (?:archiv|zipp|delet|remov|mov|renam|copi)ed| (?:that was|there were))?\.?$"
)
_DELETE_THEM = pattern(rf"{_LINK}(?:delete|remove) (?:them|(?:the|those) originals?(?: files)?)(?: afterwards)?\.?$")
_FOLDERS = r"(?:sub-?)?(?:folders|directories)"
_EMPTY = (
    rf"(?:now[- ])?empty {_FOLDERS}|{_FOLDERS}(?: that| which)?(?: (?:are|end up|become|now|then|left))+ empty"
    rf"|(?:emptied|old) {_FOLDERS}|{_FOLDERS} afterwards"
)
_PRUNE = pattern(
    rf"(?:^|{_LINK})(?:delete|remove|clean up|clear out|get rid of) (?:all |the |any |those )*(?:{_EMPTY})"
    r"(?: afterwards| too| left over| (?:that are )?left behind)?\.?$"
)
_EMPTY_FOLDERS = pattern(rf"\b(?:empty |(?<=empty files and )){_FOLDERS}")


@dataclass(frozen=True)
class Extras:
    rest: str  # of the task
    counts: bool  # the files that it changed
    deletes_zipped: bool
    prunes: bool  # the empty folders

    @classmethod
    def of(cls, task: str) -> "Extras":
        rest = _HOW_MANY.sub("", task)
        # A zip file that leaves the originals is one change, however many it holds.
        counts = rest != task and actions(rest) not in ([], ["add_to_zip"])
        task = rest if counts else task
        rest = _DELETE_THEM.sub("", task)
        deletes_zipped = rest != task and actions(rest) == ["add_to_zip"]
        task = rest if deletes_zipped else task
        rest = _PRUNE.sub("", task)
        # Alone, "delete the old folders" means what it says. After a move, it means those that were emptied.
        prunes = rest != task and ("empty" in task.lower() or actions(rest) == ["move"])
        return cls(rest if prunes else task, counts, deletes_zipped, prunes)


def without_empty_folders(task: str) -> str:
    return re.sub(_EMPTY_FOLDERS, "", task)
