"""Whether an order is a part of its own, or belongs to the one before.

Steps on one table stay together, since one script does them. Work of another sort needs another method.
"""

import posixpath
import re
from collections.abc import Sequence

from offline_agent.agent.mood import gives_order
from offline_agent.agent.orders import QUESTION, Orders
from offline_agent.agent.phrasing import essence, pattern, plainly
from offline_agent.agent.runtime.check import is_test_file
from offline_agent.agent.wording import UNPACKS, file_names, read

POINTS_BACK = pattern(
    r"\b(?:it|them|those|these|their|there(?! are| were)|both|the (?:result|rest|answer|total|output|original)s?)\b"
)
_ON_FILES = pattern(r"\b(?:files|folders?|the (?:zip|archive))\b|\w/|\*\.\w")
_ONLY_SAVES = pattern(r"(?:save|write|put|store|export|output)\b")
_SAVES_AS = pattern(r"(?:save|write|export|output)(?: it| that| the results?)?(?: to| as)? \S+\.\w+\.?")
_ONLY_LOOKS = pattern(r"(?:compare|find|look|read|open|load|check|go through|take|search)\b")
# Whatever stands around these, they are done by themselves.
_WHOLE_JOB = pattern(
    r"(?:copy|rename|move|delete|g?zip|compress) (?:the file|[\w./-]+\.\w+)"
    r"(?: (?:to|as|into) (?:the )?\S+(?: folder)?)?\.?$",
    r"rename \S+ to \S+ everywhere\.?$",
    r"(?:add|write) an? (?:unit )?tests? .*\.py\.?$",
    r"(?:empty|zip) the [\w/-]+ folder(?: (?:to|as|into) \S+)?\.?$",
)
_KNOWN_BY_TITLE = ("readme", "changelog", "requirements", "license")
_PROSE_TYPES = (".md", ".rst")


def is_apart(order: str, parts: Sequence[str], whole: Orders, files: Sequence[str]) -> bool:
    if whole.form == "things":
        return True
    if whole.form == "items" and not file_names(whole.background):
        alone = bool(file_names(order) or not POINTS_BACK.search(order)) and not _SAVES_AS.fullmatch(order)
    else:
        alone = _has_its_own_object(order, parts, files, len(whole.pieces))
    return alone or _is_other_work(order, parts[-1], files)


def _is_other_work(piece: str, previous: str, files: Sequence[str]) -> bool:
    before = read(previous, files)
    if UNPACKS.fullmatch(plainly(previous)) or (before.changes and _documents(piece, previous, files)):
        return True
    if _WHOLE_JOB.match(plainly(piece)) and gives_order(previous) and not re.match(r"(?i)\w+ the file", piece):
        return True
    if _WHOLE_JOB.match(plainly(previous)) and not re.search(r"(?i)\b(?:imports|call\w*|uses|references)\b", piece):
        return bool(file_names(piece)) or not POINTS_BACK.search(piece)
    return bool(files and before.outputs and set(read(piece, files).outputs) - set(before.outputs))


def _documents(piece: str, previous: str, files: Sequence[str]) -> bool:
    """Whether it is about a README, a changelog or a test, of which the order before says nothing."""
    there = {posixpath.basename(path) for path in files}
    names = {
        name for name in _names(essence(piece), files) - _names(previous, files) if posixpath.basename(name) in there
    }
    about_tests = re.match(r"(?i)(?:add|write)\b.*\btests?\b", piece)
    return any(name.endswith(_PROSE_TYPES) or (about_tests and is_test_file(name)) for name in names)


def _has_its_own_object(piece: str, parts: Sequence[str], files: Sequence[str], pieces: int) -> bool:
    previous, has_parts = parts[-1], len(parts) > 1
    names, earlier = _names(piece, files), _names(previous, files)
    if not gives_order(previous) or POINTS_BACK.search(piece) or _SAVES_AS.fullmatch(piece):
        return False
    if _ONLY_LOOKS.match(plainly(previous)) and not read(previous, files).changes and not re.match("(?i)tell", piece):
        return False
    if _ONLY_SAVES.match(piece) and len(earlier) < 2 and len(names) < 2 and not _ON_FILES.search(previous):
        return False
    if QUESTION.match(piece):
        return has_parts or bool(_ON_FILES.search(previous) and re.search(r"\b(?:left|remain\w*|now)\b", piece))
    if re.match("tell|count|let me know", piece, re.IGNORECASE) and not names:
        return has_parts
    is_new = names - earlier or _ON_FILES.search(piece)
    return bool(is_new and (earlier or _ON_FILES.search(previous) or pieces > 2))


def _names(text: str, files: Sequence[str]) -> set[str]:
    """Also those that people call by their title alone, as in "the README"."""
    titled = (name for name in map(posixpath.basename, files) if name.lower().startswith(_KNOWN_BY_TITLE))
    return file_names(text) | {name for name in titled if f"the {name.partition('.')[0]}".lower() in text.lower()}
