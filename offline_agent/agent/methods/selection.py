"""Which files a chore is about, as far as its words say so beyond doubt."""

import posixpath
import re
from collections.abc import Sequence

from offline_agent.agent.phrasing import essence, pattern
from offline_agent.agent.state import Brief

_PLACE = pattern(
    r"\b(?:in|from|under|inside|tidy up|clean up|organi[sz]e|flatten|sort"
    r"|(?<!to )(?<!the )(?:zip|compress|archive)(?: up)?)"
    r"\s+(?:the |my )?(?:whole |entire )?(?:folder |directory )?([\w./-]+)( and [\w./-]+)?"
)
# Where the files are to go, and not where they are.
_PUT_IN = pattern(
    r"\b(?:put|place|stash|store|stick|shove)(?: (?!in |into |from )\S+){1,5} in (?:the )?[\w./-]+(?: folder)?\.?$"
)
_UP_INTO = pattern(r"\b(?:move|put)\b[^.]* (?:up|straight|directly) (?:in|into|to) (?:the )?([\w-]+(?:/[\w-]+)*)")
_SORTS = pattern(r"\b(?:by|per|each|like|keep\w*|rest|others?)\b", r" and .*\b(?:in|into|to) ")
_KINDS = {
    "audio|songs?|music": ".mp3 .flac .m4a .wav .ogg .aac .wma .opus .aiff",
    "videos?|movies?": ".mp4 .mov .avi .mkv .wmv .webm .m4v .mpg",
    "spreadsheets?": ".xlsx .xls .xlsm .ods .csv",
}
_TYPE = r"\*?\.?\w+"
_ON_TYPES = pattern(
    r"\b(?:move|copy|put|delete|remove|zip|rename|archive) (?:all |the |every |any |my |of )*"
    rf"({_TYPE}(?:(?:,? and |, | or ){_TYPE})*)(?: files?)?"
    r"(?= +(?:in|into|to|up|from|under|out|that|older|with)\b|\W*$)"
)
_MORE_THINGS = pattern(r"\b(?:and|or|rest|others?|else)\b", r"[,;].* (?:in|into|to) ")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[01]\d(?:[0-3]\d)?)?(?!\d)")
_EVERY_FILE = pattern(r"\b(?:modif|creat|changed|saved|everything|undated|no date|without a date|the rest|other)")
_TWINS = {".jpg": ".jpeg", ".jpeg": ".jpg", ".doc": ".docx", ".xls": ".xlsx", ".yml": ".yaml", ".yaml": ".yml"}


def scope(brief: Brief) -> str:
    """The one folder in which the task looks for files, if it names one."""
    folders = {folder.lower(): folder for folder in brief.wording.folders}
    for place, second in _PLACE.findall(_PUT_IN.sub("", brief.task.text)):
        if folder := folders.get(place.strip("./").lower()):
            return "." if second.removeprefix(" and ").strip("./").lower() in folders else folder
    return "."


def sole_destination(task: str, folders: Sequence[str]) -> str | None:
    """A folder that is there, if files are to come up into it. The model makes up subfolders for them."""
    found = _UP_INTO.search(essence(task))
    return found[1] if found and found[1] in folders and not _SORTS.search(essence(task)[found.start() :]) else None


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
        meant += [one for words, kinds in _KINDS.items() if re.fullmatch(words, word) for one in kinds.split()]
        if not (found := [one for one in dict.fromkeys(meant) if one in present]):
            return []
        types += found
    return types


def by_dates_in_names(task: str, sample: Sequence[str]) -> bool:
    """Whether a stray file with no date in its name is to stay, rather than go by the day that it was last saved."""
    dated = sum(bool(_YEAR.search(posixpath.basename(path))) for path in sample)
    return len(sample) / 2 < dated < len(sample) and not _EVERY_FILE.search(task)
