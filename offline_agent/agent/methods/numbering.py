"""Files that are to be called a1, a2 and so on. The model keeps a piece of the old name in place of counting."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from offline_agent.agent.wording import says

_SERIES = re.compile(
    r"(?<![\w.-])(?P<start>[\w-]*?)(?P<zeros>0*)1(?P<type>\.\w+),? (?:and )?(?P=start)(?P=zeros)2(?P=type)\b"
)
_BY_DATE = r"dates?|taken|modified|oldest|chronological\w*"
_OTHERWISE = r"newest|latest|size|largest|smallest|reverse|each|per|within|only|that|which"


@dataclass(frozen=True)
class Series:
    start: str
    digits: int
    type: str
    by_date: bool


def series(task: str, files: Sequence[str], scope: str) -> Series | None:
    """None unless it is clear which files are meant: those of one type in one folder, named or all alike."""
    if not (found := _SERIES.search(task)) or says(task, _OTHERWISE) or _SERIES.search(task, found.end()):
        return None
    inside = [path for path in files if scope == "." or path.startswith(f"{scope}/")]
    meant = [path for path in inside if path.lower().endswith(found["type"].lower())]
    names = set(map(posixpath.basename, meant))
    are_alike = len({re.sub(r"\d+", "", name) for name in names}) == 1
    is_old = f"{found['start']}{found['zeros']}1{found['type']}" in names
    if is_old or len(set(map(posixpath.dirname, meant))) != 1 or not (are_alike or scope != "."):
        return None
    return Series(found["start"], len(found["zeros"]) + 1, found["type"], says(task, _BY_DATE))
