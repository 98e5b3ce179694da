"""Splitting a goal into parts that are worked one at a time, in the user's own words and at no cost in tokens."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from offline_agent.agent import prompts
from offline_agent.agent.mood import CHANGE_VERBS, gives_order
from offline_agent.agent.phrasing import pattern, plainly
from offline_agent.agent.wording import UNPACKS, file_names, read

_ITEM = re.compile(r"(?:^[ \t]*[-*•]|(?:^|(?<=\s))\(?\d[.)])\s+", re.MULTILINE)
_VERB = pattern(rf"(?:{CHANGE_VERBS}|count|tell|list|give (?!me|us|it|just|only|the (?:answer|result))\w+)\b")
_LINK = "(?:and|then|also|next|finally|lastly|afterwards|after that),? "
_BREAK = pattern(rf"([.;,]\s+(?:{_LINK})*| (?:{_LINK})+)")
_HEADING = re.compile(r"((?:[^:.\n]|\.\d){1,60}): +")
_QUESTION = pattern(r"(?:how|what|which|who)\b[^.]*\?$")
# A clause that points back is part of the same piece of work.
_POINTS_BACK = pattern(
    r"\b(?:it|them|those|these|their|there(?! are| were)|both|the (?:result|rest|answer|total|output|original)s?)\b"
)
_ON_FILES = pattern(r"\b(?:files|folders?|the (?:zip|archive))\b|\w/|\*\.\w")
_ONLY_SAVES = pattern(r"(?:save|write|put|store|export|output)\b")
_SAVES_AS = pattern(r"(?:save|write|export|output)(?: it| that| the results?)?(?: to| as)? \S+\.\w+\.?")
_HOW_MANY_WERE = pattern(r"\bhow many\b.* (?:you|were|got|have been) (\w{3,})ed\b")
# Whatever stands around these, they are done by themselves.
_WHOLE_JOB = pattern(
    r"(?:copy|rename|move|delete) (?:the file|[\w./-]+\.\w+)(?: (?:to|as|into) \S+)?\.?$",
    r"rename \S+ to \S+ everywhere\.?$",
    r"(?:add|write) an? (?:unit )?tests? .*\.py\.?$",
)
_PLACE = pattern(r"\b(?:in|inside|under|for|up|tidy|clean|organi[sz]e|out) (?=(?:the |my )?([\w/-]+))")
_KNOWN_BY_TITLE = ("readme", "changelog", "requirements", "license")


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
        background, orders = _heading(goal)
        pieces, joints = _orders(orders)
    parts = [pieces[0]]
    for joint, piece in zip(joints[1:], pieces[1:], strict=True):
        order = _with_its_file(piece, parts[-1])
        if listed and not file_names(background):
            alone = bool(file_names(order) or not _POINTS_BACK.search(order)) and not _SAVES_AS.fullmatch(order)
        else:
            alone = _stands_alone(order, parts, files, len(pieces))
        if (counted := _counted_part(order, parts)) is not None:
            parts[counted] += joint + order
        elif alone or _is_apart(order, parts[-1], files):
            parts.append(order)
        else:
            parts[-1] += joint + order
    if len(parts) == 1:
        return [Task(goal)]
    return [Task(_in_place(part, background, files), background) for part in parts]


def _in_place(part: str, background: str, files: Sequence[str]) -> str:
    """Under "Clean up uploads:", "delete the .tmp files" means only those in that folder."""
    folders = [place.strip("/") for place in _PLACE.findall(background)]
    folder = next((one for one in folders if any(path.startswith(f"{one}/") for path in files)), "")
    return f"In {folder}/, {part}" if folder and folder not in part else part


def _heading(goal: str) -> tuple[str, str]:
    """What the orders are for, as in "For the release: ...", and the orders."""
    found = _HEADING.match(goal)
    if found and not re.search(r"[/\"'`]", found[1]) and _VERB.match(plainly(goal[found.end() :])):
        return found[1], goal[found.end() :]
    return "", goal


def _orders(goal: str) -> tuple[list[str], list[str]]:
    """The goal, cut wherever a new order starts, and the words that stood at each cut."""
    first, *rest = _BREAK.split(goal)
    pieces, joints = [first], [""]
    for joint, piece in zip(rest[::2], rest[1::2], strict=True):
        is_quoted = pieces[-1].count('"') % 2
        if not is_quoted and (_VERB.match(plainly(piece)) or ("." in joint and _QUESTION.match(piece))):
            pieces.append(piece)
            joints.append(joint)
        else:
            pieces[-1] += joint + piece
    return pieces, joints


def _with_its_file(piece: str, previous: str) -> str:
    """The one file of the previous part, where this one only says "rename the file"."""
    if len(names := file_names(previous)) != 1:
        return piece
    return re.sub(
        r"(?i)^(rename|move|copy) the file(?= (?:to|as|into) )", lambda verb: f"{verb[1]} {min(names)}", piece
    )


def _counted_part(piece: str, parts: Sequence[str]) -> int | None:
    """Only the part that deletes can tell how many it deleted."""
    if not (done := _HOW_MANY_WERE.search(piece)) or not re.match(r"(?i)tell|how|let|say", piece):
        return None
    verbs = "delet|remov|drop" if done[1].lower() in ("delet", "remov", "dropp") else re.escape(done[1][:4])
    doing = [at for at, part in enumerate(parts) if re.search(rf"(?i)\b(?:{verbs})", plainly(part))]
    return doing[-1] if doing else len(parts) - 1


def _is_apart(piece: str, previous: str, files: Sequence[str]) -> bool:
    if UNPACKS.fullmatch(plainly(previous)):
        return True
    if _WHOLE_JOB.match(plainly(piece)) and gives_order(previous) and not re.match(r"(?i)\w+ the file", piece):
        return True
    if _WHOLE_JOB.match(plainly(previous)) and not re.search(r"(?i)\b(?:imports|call\w*|uses|references)\b", piece):
        return bool(file_names(piece)) or not _POINTS_BACK.search(piece)
    earlier = set(read(previous, files).outputs)
    return bool(files and earlier and set(read(piece, files).outputs) - earlier)


def _stands_alone(piece: str, parts: Sequence[str], files: Sequence[str], pieces: int) -> bool:
    previous, has_parts = parts[-1], len(parts) > 1
    names, earlier = _names(piece, files), _names(previous, files)
    if not gives_order(previous) or _POINTS_BACK.search(piece) or _SAVES_AS.fullmatch(piece):
        return False
    if _ONLY_SAVES.match(piece) and len(earlier) < 2 and len(names) < 2 and not _ON_FILES.search(previous):
        return False
    if _QUESTION.match(piece):
        return has_parts or bool(_ON_FILES.search(previous) and re.search(r"\b(?:left|remain\w*|now)\b", piece))
    if re.match("tell|count", piece, re.IGNORECASE) and not names:
        return has_parts
    is_new = names - earlier or _ON_FILES.search(piece)
    return bool(is_new and (earlier or _ON_FILES.search(previous) or pieces > 2))


def _names(text: str, files: Sequence[str]) -> set[str]:
    """Also those that people call by their title alone, as in "the README"."""
    titled = (name for name in map(posixpath.basename, files) if name.lower().startswith(_KNOWN_BY_TITLE))
    return file_names(text) | {name for name in titled if f"the {name.partition('.')[0]}".lower() in text.lower()}
