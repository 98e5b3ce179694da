"""Splitting goals into parts that are worked one at a time, in the user's own words and at no cost in tokens."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from offline_agent.agent.wording import CHANGE_VERBS, file_names, gives_order

_ITEM = re.compile(r"(?:^[ \t]*[-*•]|(?:^|(?<=\s))\(?\d[.)])\s+", re.MULTILINE)
_VERB = f"{CHANGE_VERBS}|count|tell|list"
_LINK = "(?:and|then|also|next|finally|after that),? "
_BREAK = re.compile(rf"(?:[.;,]\s+(?:{_LINK})*| (?:{_LINK})+)(?=(?:{_VERB})\b)", re.IGNORECASE)
# A clause that points back is part of the same piece of work.
_POINTS_BACK = re.compile(
    r"\b(?:it|them|those|these|their|there|both|the (?:result|rest|answer|total|output|original)s?|you \w+ed|left)\b",
    re.IGNORECASE,
)
_ONLY_SAVES = re.compile(r"(?:save|write|put|store|export|output)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Task:
    text: str
    background: str = ""  # what the user said around it

    def joined(self, following: "Task") -> "Task":
        return Task(f"{self.text}\n{following.text}", self.background)


def plan(goals: Sequence[str]) -> list[Task]:
    return [task for goal in goals for task in _parts(goal.strip())]


def _parts(goal: str) -> list[Task]:
    intro, *items = (piece.strip() for piece in _ITEM.split(goal))
    if len(items) > 1 and all(map(gives_order, items)):
        items[-1], _, outro = items[-1].partition("\n\n")
        background, pieces = f"{intro} {outro}".strip(), items
        joints = ["\n"] * len(items)
    else:
        background, pieces, joints = "", _BREAK.split(goal), ["", *_BREAK.findall(goal)]
    parts: list[str] = []
    for joint, piece in zip(joints, pieces, strict=True):
        if parts and not _stands_alone(piece, parts[-1], listed=joint == "\n" and not file_names(background)):
            parts[-1] += joint + piece
        else:
            parts.append(piece)
    return [Task(goal)] if len(parts) == 1 else [Task(part, background) for part in parts]


def _stands_alone(piece: str, previous: str, *, listed: bool) -> bool:
    names, earlier = file_names(piece), file_names(previous)
    if listed:
        return bool(names) or not _POINTS_BACK.search(piece)
    if not gives_order(previous) or _POINTS_BACK.search(piece):
        return False
    if _ONLY_SAVES.match(piece) and len(earlier) < 2:
        return False
    about_files = re.search(r"\b(?:files|folders?)\b|\w/", piece)
    return bool(earlier or re.search(r"\b(?:files|folders?)\b|\w/", previous)) and bool(names - earlier or about_files)
