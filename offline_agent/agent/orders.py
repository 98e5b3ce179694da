"""Cutting a goal wherever a new order starts."""

import re
from dataclasses import dataclass
from typing import Literal

from offline_agent.agent.mood import CHANGE_VERBS, OBJECT, gives_order
from offline_agent.agent.phrasing import pattern, plainly
from offline_agent.agent.wording import file_names

QUESTION = pattern(r"(?:how|what|which|who)\b[^.]*\?$")
_ITEM = re.compile(r"(?:^[ \t]*[-*•]|(?:^|(?<=\s))\(?\d[.)])\s+", re.MULTILINE)
_VERB = pattern(
    rf"(?:{CHANGE_VERBS}|count|tell|list|let me know|give (?!me|us|it|just|only|the (?:answer|result))\w+)\b",
    rf"(?:mention|document|note|describe|record|empty) (?:{OBJECT})",
)
_LINK = "(?:and|then|also|next|finally|lastly|afterwards|after that),? "
_BREAK = pattern(rf"([.;,]\s+(?:{_LINK})*| (?:{_LINK})+)")
_HEADING = re.compile(r"((?:[^:.\n]|\.\d){1,60}): +")
_THINGS = pattern(r"(.*\b(?:two|three|four|five|[2-5]|these|following) (?:things|files|outputs|reports)\b[^:]*): (.+)")
_NEXT_THING = pattern(
    r"(?:[,;] (?:and )?| and )(?=(?:an? (?:\w+ )?(?:called |named )?)?[\w/-]+\.[a-z]{2,4} )|[,;] and "
)


@dataclass(frozen=True)
class Orders:
    background: str
    pieces: list[str]
    joints: list[str]  # the words that stood before each piece
    form: Literal["clauses", "items", "things"]


def orders(goal: str) -> Orders:
    intro, *items = (piece.strip() for piece in _ITEM.split(goal.strip()))
    if len(items) > 1 and sum(map(gives_order, items)) > len(items) / 2:
        items[-1], _, outro = items[-1].partition("\n\n")
        return Orders(f"{intro} {outro}".strip(), items, ["\n"] * len(items), "items")
    return _things(goal) or _clauses(*_heading(goal))


def _things(goal: str) -> Orders | None:
    """As in "I need two files: a.csv with ..., and b.csv with ...", which has no verbs to cut at."""
    if not (found := _THINGS.fullmatch(goal)):
        return None
    things = _NEXT_THING.split(found[2])
    # "Merge these files: a.csv and b.csv" lists what to read, and says nothing of each.
    if len(things) < 2 or any(_VERB.match(thing) or len(thing.split()) < 3 for thing in things):
        return None
    if not all(map(file_names, things[:-1])):
        return None
    pieces = [f"Make {thing}" if file_names(thing) else f"Tell me {thing}" for thing in things]
    return Orders(found[1], pieces, ["\n"] * len(pieces), "things")


def _heading(goal: str) -> tuple[str, str]:
    """What the orders are for, as in "For the release: ...", and the orders."""
    found = _HEADING.match(goal)
    if found and not re.search(r"[/\"'`]", found[1]) and _VERB.match(plainly(goal[found.end() :])):
        return found[1], goal[found.end() :]
    return "", goal


def _clauses(background: str, text: str) -> Orders:
    first, *rest = _BREAK.split(text)
    pieces, joints = [first], [""]
    for joint, piece in zip(rest[::2], rest[1::2], strict=True):
        is_quoted = pieces[-1].count('"') % 2
        if not is_quoted and (_VERB.match(plainly(piece)) or ("." in joint and QUESTION.match(piece))):
            pieces.append(piece)
            joints.append(joint)
        else:
            pieces[-1] += joint + piece
    return Orders(background, pieces, joints, "clauses")
