"""Which files a chore is about, as far as its words say so beyond doubt."""

import posixpath
import re
from collections.abc import Sequence

from offline_agent.agent.phrasing import essence, pattern
from offline_agent.agent.state import Brief

_PLACE = pattern(
    r"\b(?:in|from|under|inside|tidy up|clean up|organi[sz]e|flatten|sort)\s+(?:the |my )?([\w./-]+)( and [\w./-]+)?"
)
# Where the files are to go, and not where they are.
_PUT_IN = pattern(
    r"\b(?:put|place|stash|store|stick|shove)(?: (?!in |into |from )\S+){1,5} in (?:the )?[\w./-]+(?: folder)?\.?$"
)
_TYPE = r"\*?\.?\w+"
_ON_TYPES = pattern(
    r"\b(?:move|copy|put|delete|remove|zip|rename|archive) (?:all |the |every |any |my |of )*"
    rf"({_TYPE}(?:(?:,? and |, | or ){_TYPE})*)(?: files?)?(?= +(?:in|into|to|from|under|out|that|older|with)\b|\W*$)"
)
_MORE_THINGS = pattern(r"\b(?:and|or|rest|others?|else)\b", r"[,;].* (?:in|into|to) ")
_TWINS = {".jpg": ".jpeg", ".jpeg": ".jpg", ".doc": ".docx", ".xls": ".xlsx", ".yml": ".yaml", ".yaml": ".yml"}


def scope(brief: Brief) -> str:
    """The one folder in which the task looks for files, if it names one."""
    folders = {folder.lower(): folder for folder in brief.wording.folders}
    for place, second in _PLACE.findall(_PUT_IN.sub("", brief.task.text)):
        if folder := folders.get(place.strip("./").lower()):
            return "." if second.removeprefix(" and ").strip("./").lower() in folders else folder
    return "."


def only_types(task: str, files: Sequence[str]) -> list[str]:
    """The extensions, if the one thing that the task acts on is "the .md and .txt files" or "the PDFs"."""
    text = essence(task)
    order = _ON_TYPES.search(text)
    if not order or _MORE_THINGS.search(text[order.end() :]) or re.search(r"\blogs\b", order[1]):
        return []  # "the logs" are app.log.1 too
    present = {posixpath.splitext(path)[1].lower() for path in files}
    types = []
    for word in re.split(r",? and |, | or ", order[1].lower().replace("*", "")):
        # People say "the JPEGs" of .jpg files too, unless they write the dot.
        loose = [f".{word}", f".{word.removesuffix('s')}"]
        meant = [word] if word.startswith(".") else [*loose, *(_TWINS[one] for one in loose if one in _TWINS)]
        if not (found := [one for one in dict.fromkeys(meant) if one in present]):
            return []
        types += found
    return types
