"""Splitting a goal into parts that are worked one at a time, in the user's own words and at no cost in tokens."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from offline_agent.agent import prompts
from offline_agent.agent.mood import CHANGE_VERBS, gives_order
from offline_agent.agent.phrasing import plainly
from offline_agent.agent.wording import UNPACKS, file_names, read

_ITEM = re.compile(r"(?:^[ \t]*[-*•]|(?:^|(?<=\s))\(?\d[.)])\s+", re.MULTILINE)
_VERB = re.compile(rf"(?:{CHANGE_VERBS}|count|tell|list)\b", re.IGNORECASE)
_LINK = "(?:and|then|also|next|finally|lastly|afterwards|after that),? "
_QUESTION = re.compile(r"(?:how|what|which|who)\b[^.]*\?$", re.IGNORECASE)
_BREAK = re.compile(rf"([.;,]\s+(?:{_LINK})*| (?:{_LINK})+)", re.IGNORECASE)
# A clause that points back is part of the same piece of work.
_POINTS_BACK = re.compile(
    r"\b(?:it|them|those|these|their|there|both|the (?:result|rest|answer|total|output|original)s?|you \w+ed)\b",
    re.IGNORECASE,
)
_ON_FILES = re.compile(r"\b(?:files|folders?|the (?:zip|archive))\b|\w/|\*\.\w")
_ONLY_SAVES = re.compile(r"(?:save|write|put|store|export|output)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Task:
    text: str
    background: str = ""  # what the user said around it

    def joined(self, following: "Task") -> "Task":
        return Task(f"{self.text}\n{following.text}", self.background)

    def after(self, previous: "Task") -> "Task":
        """With the previous part as background, if this one cannot be understood without it."""
        if not (_POINTS_BACK.search(self.text) or re.search(r"\bthe (?:others?|same|remaining)\b", self.text)):
            return self
        return Task(self.text, prompts.render("already_done", background=self.background, previous=previous.text))


def plan(goal: str, files: Sequence[str] = ()) -> list[Task]:
    intro, *items = (piece.strip() for piece in _ITEM.split(goal.strip()))
    listed = len(items) > 1 and sum(map(gives_order, items)) > len(items) / 2
    if listed:
        items[-1], _, outro = items[-1].partition("\n\n")
        background, pieces, joints = f"{intro} {outro}".strip(), items, ["\n"] * len(items)
    else:
        background, (pieces, joints) = "", _orders(goal)
    parts = [pieces[0]]
    for joint, piece in zip(joints[1:], pieces[1:], strict=True):
        if listed and not file_names(background):
            alone = bool(file_names(piece)) or not _POINTS_BACK.search(piece)
        elif _has_its_own_output(piece, parts[-1], files) or UNPACKS.fullmatch(plainly(parts[-1])):
            alone = True
        else:
            alone = _stands_alone(piece, parts[-1], has_parts=len(parts) > 1, pieces=len(pieces))
        if alone:
            parts.append(piece)
        else:
            parts[-1] += joint + piece
    return [Task(goal)] if len(parts) == 1 else [Task(part, background) for part in parts]


def _orders(goal: str) -> tuple[list[str], list[str]]:
    """The goal, cut wherever a new order starts, and the words that stood at each cut."""
    first, *rest = _BREAK.split(goal)
    pieces, joints = [first], [""]
    for joint, piece in zip(rest[::2], rest[1::2], strict=True):
        if _VERB.match(plainly(piece)) or ("." in joint and _QUESTION.match(piece)):
            pieces.append(piece)
            joints.append(joint)
        else:
            pieces[-1] += joint + piece
    return pieces, joints


def _has_its_own_output(piece: str, previous: str, files: Sequence[str]) -> bool:
    earlier = set(read(previous, files).outputs)
    return bool(files and earlier and set(read(piece, files).outputs) - earlier)


def _stands_alone(piece: str, previous: str, *, has_parts: bool, pieces: int) -> bool:
    names, earlier = file_names(piece), file_names(previous)
    if not gives_order(previous) or _POINTS_BACK.search(piece):
        return False
    if re.fullmatch(r"(?:save|write|export|output)(?: to| as)? \S+", piece.rstrip("."), re.IGNORECASE):
        return False
    if _ONLY_SAVES.match(piece) and len(earlier) < 2 and len(names) < 2 and not _ON_FILES.search(previous):
        return False
    if _QUESTION.match(piece):
        return has_parts or bool(_ON_FILES.search(previous) and re.search(r"\b(?:left|remain\w*|now)\b", piece))
    if re.match("tell|count", piece, re.IGNORECASE) and not names:
        return has_parts
    return bool(names - earlier or _ON_FILES.search(piece)) and bool(
        earlier or _ON_FILES.search(previous) or pieces > 2
    )
