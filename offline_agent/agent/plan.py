"""Splitting a goal into parts that are worked one at a time, in the user's own words and at no cost in tokens."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from offline_agent.agent import prompts
from offline_agent.agent.orders import orders
from offline_agent.agent.phrasing import pattern, plainly
from offline_agent.agent.seams import POINTS_BACK, is_apart
from offline_agent.agent.wording import file_names, read

_HOW_MANY_WERE = pattern(r"\bhow many\b.* (?:you|were|got|have been) (\w{3,})ed\b")
_HEADING_PLACE = pattern(r"\b(?:in|inside|under|for|up|tidy|clean|organi[sz]e|out) (?=(?:the |my )?([\w/-]+))")
_THAT_FOLDER = pattern(r"^(zip|compress) (?:that|this|the) folder\b")
_THAT_FILE = pattern(
    r"^(rename|move|copy|delete|remove|gzip) the (file|log|original(?: file)?)(?= (?:to|as|into) |\.?$)"
)


@dataclass(frozen=True)
class Task:
    text: str
    background: str = ""  # what the user said around it

    def joined(self, following: "Task") -> "Task":
        return Task(f"{self.text}\n{following.text}", self.background)

    def after(self, done: Sequence["Task"]) -> "Task":
        """With as many of the latest parts for background as it takes to understand this one."""
        needed = next((count for count, task in enumerate([self, *done[::-1]]) if not task.points_back), len(done))
        if not needed:
            return self
        previous = ", and ".join(task.text for task in done[-needed:])
        return Task(self.text, prompts.render("already_done", background=self.background, previous=previous))

    @property
    def points_back(self) -> bool:
        text = re.sub(r"\bthe total (?!to |in |as |into )", "", self.text)
        return bool(POINTS_BACK.search(text) or re.search(r"\bthe (?:others?|same|remaining|change)\b", text))


def plan(goal: str, files: Sequence[str] = ()) -> list[Task]:
    whole = orders(goal)
    parts = whole.pieces[:1]
    for joint, piece in zip(whole.joints[1:], whole.pieces[1:], strict=True):
        order = _with_its_file(piece, parts, files)
        if (counted := _counted_part(order, parts)) is not None:
            parts[counted] += joint + order
        elif is_apart(order, parts, whole, files):
            parts.append(order)
        else:
            parts[-1] += joint + order
    if len(parts) == 1:
        return [Task(goal)]
    return [Task(_in_place(part, whole.background, files), whole.background) for part in parts]


def _in_place(part: str, background: str, files: Sequence[str]) -> str:
    """Under "Clean up uploads:", "delete the .tmp files" means only those in that folder."""
    folders = [place.strip("/") for place in _HEADING_PLACE.findall(background)]
    folder = next((one for one in folders if any(path.startswith(f"{one}/") for path in files)), "")
    return f"In {folder}/, {part}" if folder and folder not in part else part


def _with_its_file(piece: str, parts: Sequence[str], files: Sequence[str]) -> str:
    """Its name in place of "the file", "the original" or "that folder", where only one can be meant."""
    if folder := read(parts[-1], files).new_folder:
        piece = _THAT_FOLDER.sub(lambda verb: f"{verb[1]} the {folder} folder", piece)
    if not (found := _THAT_FILE.match(piece)):
        return piece
    so_far = "\n".join(parts)
    inputs = file_names(so_far) - {name for part in parts for name in read(part, files).outputs}
    logs = {name for name in inputs if name.endswith(".log")}
    names = {"file": file_names(parts[-1]), "log": logs}.get(found[2].lower(), inputs)
    return f"{found[1]} {min(names)}{piece[found.end() :]}" if len(names) == 1 else piece


def _counted_part(piece: str, parts: Sequence[str]) -> int | None:
    """Only the part that deletes can tell how many it deleted."""
    if not (done := _HOW_MANY_WERE.search(piece)) or not re.match(r"(?i)tell|how|let|say", piece):
        return None
    verbs = "delet|remov|drop" if done[1].lower() in ("delet", "remov", "dropp") else re.escape(done[1][:4])
    doing = [at for at, part in enumerate(parts) if re.search(rf"(?i)\b(?:{verbs})", plainly(part))]
    return doing[-1] if doing else len(parts) - 1
