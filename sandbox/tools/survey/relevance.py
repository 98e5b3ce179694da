"""Which files matter to the goal."""

import calendar
import glob
import math
import os
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from survey.folder import kind_of, members, text_of

_COMMON = re.compile(
    r"\b(?:(?:in)?to (?:an? )?(?:csv|json|excel)(?!\.\w)"
    "|about|according|add|after|all|also|and|any|are|been|but|can|could|create|did|does|each|every|files?|find"
    "|folder|for|from|get|give|had|has|have|here|how|into|its|just|keep|like|make|many|much|need|new|not|one|only|our"
    "|out|per|please|put|save|should|show|some|somewhere|tell|than|that|the|their|them|then|there|these|they|this"
    r"|those|use|using|want|was|were|what|when|where|which|who|whose|why|will|with|would|write|you|your)\b",
    re.IGNORECASE,
)
_TYPE_WORDS = {
    "table": {"spreadsheet", "sheet", "excel", "workbook", "export", "table"},
    "database": {"database", "sqlite"},
    "archive": {"archive", "backup"},
    "config": {"config", "configuration", "setting"},
    "code": {"code", "function", "bug", "script", "class", "method", "test"},
    "text": {"note"},
    "log": {"request", "traffic", "visitor", "warning"},
}
_KNOWN_FOR = {
    "requirements": "dependencies packages libraries",
    ".gitignore": "git track",
    "access": "requests requested visitors page url ips hits traffic",
}
_BY_TITLE = re.compile(r"\b(?:in|to|into|update) the (readme|changelog)\b(?!\.\w)")
_MONTH = re.compile(r"(?<!\d)(?:19|20)\d\d[-_](0[1-9]|1[0-2])(?!\d)")
# With these, the files that the goal's words pick out are not the ones that it means.
_RANGE = re.compile(
    r"\b(?:before|after|since|until|between|except|excluding|older|newer|from \w+ (?:to|through) )", re.I
)
_ALL = re.compile(r"\b(?:all|every|each)\b", re.IGNORECASE)
_RESULT = re.compile(r"\b(?:left|remain\w*|results?|new|now|it|that|there|them|their|those)\b", re.IGNORECASE)
_FIGURE = re.compile(r"\b(?:tell me|how m\w+|which|what|(?:total|average|number)\b.*\.txt)\b", re.IGNORECASE)
_ARITHMETIC = "total sum average mean count number most least highest lowest biggest smallest different times"
_OF_MEMBERS = re.compile(
    r"\b(?:unzip|unpack|untar|extract|size|bytes|[kmg]b|delete|rename|move|copy|files|csvs)\b", re.I
)
_OF_CELLS = re.compile(r"\b(?:rows?|columns?|total|sum|average|mean|how much|highest|lowest|combine|merge)\b", re.I)
_DATA = {"table", "json", "database"}
_READ_AT_MOST = 400


def stems(text: str) -> set[str]:
    """Words without their common endings, so that `groceries` meets `grocery`, and `insured` `insurance`."""
    words = re.findall(r"[^\W\d_]{2,}|\d+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).lower())
    plain = (re.sub(r"(?<=\w{3})(ies|ing|ed|(?<=\w{4})es?|s|y)$", "", word) for word in words if len(word) > 2)
    return {re.sub(r"(?<=\w{5})([ae]nc|e?ment|er|al)$", "", word) for word in plain}


class Words:
    """The words of the task, and those of what was said before it."""

    def __init__(self, goal: str, background: str) -> None:
        self.goal, self.background = goal, background
        self.own = stems(_COMMON.sub("", goal))
        self.earlier = stems(_COMMON.sub("", background)) - self.own

    def hits(self, text: str) -> int:
        return len(stems(text) & self.own)


@dataclass(frozen=True)
class Group:
    """One file, or several of one shape that the goal does not tell apart."""

    paths: list[str]
    pattern: str  # a glob for exactly these paths, if there is one
    kind: str
    named: bool
    titled: bool  # the goal uses a word of its name
    score: float


def rank(files: list[str], words: Words, made: set[str], changed: set[str]) -> list[Group]:
    """`made` and `changed` hold the files that earlier parts of the plan wrote."""
    named, named_earlier = _named(files, words.goal), _named(files, words.background)
    by_name = {path: 100 * (path in named) + 6 * (path in named_earlier) + _name_score(path, words) for path in files}
    # All else being equal, a figure is wanted of what was just picked out, and a further table of the original.
    bonus = 8 if _RESULT.search(words.goal) else 1 if _FIGURE.search(words.goal) else -1
    by_name |= {path: by_name[path] + bonus for path in made & by_name.keys()}
    by_name |= {path: by_name[path] + 3 for path in changed & by_name.keys()}
    read = sorted(files, key=lambda path: (-by_name[path], path.count("/")))[:_READ_AT_MOST]
    wanted = words.own | words.earlier
    found = {path: stems(text_of(path)[:200_000]) & wanted for path in read}
    spread = Counter(word for present in found.values() for word in present)

    def score(path: str) -> float:
        weights = ((4 if word in words.own else 1) / (1 + math.log(spread[word]) / 2) for word in found[path])
        return by_name[path] + sum(weights) + 2 * (kind_of(path) in _DATA)

    alike: dict[object, list[str]] = defaultdict(list)
    for path in read:
        shape = None if path in named else _shape(path)
        told_apart_by = words.hits(re.sub(r"\d", "", path)) if _RANGE.search(words.goal) else by_name[path]
        alike[(shape, told_apart_by) if shape else path].append(path)
    unread = set(files) - set(read)
    groups = [
        Group(
            *_completed(sorted(paths), files, unread),
            kind=kind_of(paths[0]),
            named=paths[0] in named,
            titled=bool(words.hits(Path(paths[0]).stem)),
            score=round(max(map(score, paths)), 2),
        )
        for paths in alike.values()
    ]
    return sorted((group for group in groups if group.named or group.kind != "other"), key=lambda group: -group.score)


def opened(group: Group, words: Words) -> Group:
    """In place of an archive, the tables in it, if the goal is about what they hold."""
    if group.kind != "archive" or _OF_MEMBERS.search(words.goal):
        return group
    try:
        names = members(group.paths[0])
    except Exception:
        return group
    tables = [name for name in names if name.lower().endswith((".csv", ".tsv", ".xlsx"))]
    tables = [name for name in tables if not name.startswith(("/", "__MACOSX")) and ".." not in name]
    hits = {name: words.hits(Path(name).stem) + 9 * (Path(name).name.lower() in words.goal.lower()) for name in tables}
    best = [name for name in tables if hits[name] == max(hits.values())]
    of_one_kind = len({re.sub(r"\d+", "", Path(name).name) for name in best}) == 1
    # "How many" alone may be of the files: it takes a word for cells, or for one of the tables.
    if not best or not (_OF_CELLS.search(words.goal) or hits[best[0]]) or not (of_one_kind or _ALL.search(words.goal)):
        return group
    return replace(group, paths=[os.path.join(group.paths[0], os.path.normpath(name)) for name in best], kind="table")


def coverage(ranked: list[Group], words: Words) -> float:
    """The share of the goal's words that the best files have, in their names or their text."""
    seen = stems(" ".join(f"{group.paths[0]} {text_of(group.paths[0])[:200_000]}" for group in ranked[:3]))
    wanted = words.own - stems(_ARITHMETIC)
    return len(wanted & seen) / len(wanted) if wanted else 1.0


def _completed(paths: list[str], files: list[str], unread: set[str]) -> tuple[list[str], str]:
    """A group with its likes among the files that were too many to read, and the glob that finds them all."""
    if len(paths) == 1:
        return paths, ""
    folder, suffix = os.path.commonpath(paths), Path(paths[0]).suffix
    matches = sorted(path for path in files if path.endswith(suffix) and Path(path).is_relative_to(folder))
    if not set(matches) - unread <= set(paths):
        pattern = f"{glob.escape(os.path.commonprefix(paths))}*{suffix}"  # noqa: RUF071 (a part of a name counts)
        return paths, pattern if sorted(glob.glob(pattern)) == paths else ""
    pattern = os.path.join(glob.escape(folder), "**", f"*{suffix}")
    return matches, pattern if sorted(glob.glob(pattern, recursive=True)) == matches else ""


def _named(files: list[str], text: str) -> set[str]:
    """The files that the text names: by their whole path if one has that, or else by its end."""
    named: set[str] = set()
    lowered = text.lower()
    by_name: dict[str, list[str]] = defaultdict(list)
    for path in files:
        name = path.rpartition("/")[2]
        if name.lower() in lowered and ("." in name or name in text):
            by_name[name.lower()].append(path)
    for name, paths in by_name.items():
        for prefix in re.findall(rf"(?<![\w.-])((?:[\w.-]+/)*){re.escape(name)}(?!\w|\.\w)", lowered):
            mention = prefix.removeprefix("./") + name
            exact = [path for path in paths if path.lower() == mention and (prefix or not _ALL.search(text))]
            named.update(exact or (path for path in paths if f"/{path.lower()}".endswith(f"/{mention}")))
    for title in _BY_TITLE.findall(lowered):
        titled = [path for path in files if Path(path).stem.lower() == title]
        named.update(sorted(titled, key=lambda path: path.count("/"))[:1])
    return named


def _name_score(path: str, words: Words) -> float:
    file, kind = Path(path), kind_of(path)
    month = calendar.month_name[int(dated[1])] if (dated := _MONTH.search(file.stem)) else ""
    of_its_type = words.hits(" ".join([file.suffix, *_TYPE_WORDS.get(kind, ())])) > 0
    return (
        (4 if kind in ("text", "document") else 6) * words.hits(f"{file.stem} {_KNOWN_FOR.get(file.stem, '')} {month}")
        + 5 * words.hits(str(file.parent))
        + 4 * of_its_type
    )


def _shape(path: str) -> object:
    kind = kind_of(path)
    if kind == "log":
        return kind, Path(path).suffix
    if kind == "json":
        return kind, Path(path).suffix, tuple(dict.fromkeys(re.findall(r'"([^"]*)"\s*:', text_of(path)[:2000])))[:3]
    if kind == "table":
        return (
            kind,
            Path(path).suffix,
            re.sub(r"\d+", "", text_of(path).lstrip().split("\n", 1)[0][:200]).strip()[:60],
        )
    return None
