"""What a task's own words say about it. A small model classifies goals badly, so these rules do it.

The cues are English. A task that shows none is simply held to less: any result will do.
"""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from offline_agent.agent.phrasing import plainly


def _pattern(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE | re.DOTALL)


CHANGE_VERBS = (
    r"add|append|archive|bump|change|clean|combine|comment|compress|convert|copy|correct|create|de-?dup\w+|delete"
    "|disable|drop|enable|export|extract|filter|fix|flatten|format|generate|get rid|implement|increase|insert|join"
    "|lower|lowercase|make|merge|move|normali[sz]e|organi[sz]e|pack|point|prefix|produce|pull|put|raise|refactor"
    "|reformat|remove|rename|replace|rewrite|save|set|sort|split|store|strip|swap|switch|tidy|translate|trim|turn"
    "|edit|upgrade|fill in|mark|pin|tick|gather|collect|back up|extend|uncomment|unpack|unzip|update|write|zip"
    r"|(?!summari[sz]e|analy[sz]e|identify|verify|specify|\w*wise)\w{3,}(?:i[sz]e|ify)|adjust|annotate|concatenate"
    "|decrease|fill|inline|mask|overwrite|pad|prepend|redact|renumber|reorder|repair|reset|shorten|shuffle|transform"
    "|transpose|truncate|untar|uppercase|wrap"
)
DESTINATION = r"\b(?:in)?to [\w-]+/(?!\S*\.\w)|\binto (?:[\w-]+ ){0,3}(?:sub-?)?(?:folder|director)"
_FILE_TYPES = (
    "csv|tsv|xlsx?|jsonl?|txt|md|log|db|sqlite3?|zip|tar|gz|tgz|py|js|ts|sh|sql|html|css|xml|ya?ml|toml|ini|cfg|conf"
    "|env|pdf|docx|rst"
)
_FILE_NAME = _pattern(
    rf"(?<![\w./*<{{-])((?:[\w-][\w.-]*/)*[\w-][\w.-]*\.(?:{_FILE_TYPES})|\.(?:env|\w+ignore))(?![\w/(>}}-]|\.\w)"
)
UNPACKS = _pattern(
    r"(?:unzip|unpack|untar|extract) (\S+\.(?:zip|tar|tgz|tar\.\w+))"
    r"(?: here| (?:in)?to (?:an? |the )?(?:new )?(?:folder (?:called |named )?)?(?!folder)([\w/-]+)(?: folder)?)?\.?"
)
# Where a verb is an order, and not a noun or a part of a question.
_CLAUSE = r"(?:^|[.;:,!?\n]\s*|\b(?:and|then|but|please|you|to|just|also|now|should|in \S*\.\w+)\s+)"
_QUESTION = (
    r"(?:what|which|who|whose|when|where|why|how|is there|are there|did|does"
    r"|(?:do|have|can|should|am) (?:we|i|they)|^(?:is|are|was|were|has|any|anyone|anything))\b"
)

_CHANGES = _pattern(rf"{_CLAUSE}(?:{CHANGE_VERBS})\b")
# These count only where nothing is asked: "the answer should be rounded" changes no file.
_WISHES = _pattern(
    r"^(?:blank|cap|document|handle|hide|mention|reduce|reverse|round)\b",
    r"\b(?:should|must|ought to|has to|needs to) (?:be|return|say|have|use|go)\b|\bneeds (?:an?|\w+ing)\b",
    r"^(?:group (?:these|them|everything|(?:\S+ ){1,2}(?:files|photos))|number (?:the|all|them)|keep only|only keep)\b",
    (
        r"\b(?:an?|the) (?:typo|misspelling|spelling mistake)\b|^give (?!me|us)|\. use \w+ instead"
        r"|\bone (?:file|csv|sheet|\w*folder) (?:per|for each)\b"
    ),
    DESTINATION,
)
_ONE_QUESTION = _pattern(rf"{_QUESTION}(?!.*[.?!]\s+(?:then |also |please )?(?:{CHANGE_VERBS})\b)")
_ASKS = _pattern(
    rf"(?:^|[.,:;!?]\s+|\band\s+){_QUESTION}", r"\b(?:show|give) me\b", r"\b(?:want|need|like) (?:to know|the)\b"
)
_TO_BE_TOLD = _pattern(r"\b(?:tell me|let me know|and (?:say|report))\b")
_REPORTS = _pattern(
    r"^\W*(?:count|list|find|sum|total|average|calculate|compute|work out|number of|look (?:for|up)|search)\b(?!\()",
    (
        r"^\W*(?:summari[sz]e|explain|describe|show|print|name (?:the|all)|compare|identify|determine|verify"
        r"|rank|analy[sz]e)\b"
    ),
    r"\?",
)
_EXPLORES = _pattern(r"(?:please |can you )?(?:run|execute|investigate|explore|find out why|figure out why)\b")
_REMOVES = _pattern(r"delet|remov|clean|clear|purge|prune|rid of|de-?dup|duplicat|erase|wipe|trash|drop|keep only")
_NEGATION = _pattern(
    r"\b(?:don'?t|do not|never|without) (?:touch|chang|modif|edit|delet|remov|mov|renam|overwrit)(?:[^.;,?!\n]|\.\w)*",
    r"\b(?:except|apart from|other than|but not)\b(?:[^.;,?!\n]|\.\w)*",
    r"\bleave\b(?:[^.;,?!\n]|\.\w)*?\b(?:alone|untouched|unchanged|as is|(?:as|where) (?:it is|they are))",
)
_NETWORK = _pattern(
    rf"{_CLAUSE}(?:download|upload|e-?mail|send|post|deploy|scrape) (?:it|the|this|them|me|an?|each|every|all|\S+\.\w)",
    r"\b(?:look\w* up|fetch|get|check|find|search)\b[^.]*\bonline(?:[.,]| and|$)",
    r"\b(?:on|from) the (?:internet|web)(?:[.,]| and|$)",
    r"\b(?:fetch|get|open|call)\b[^.]*\bhttps?://",
    r"^(?:please |can you )?(?:install|pip install|restart|reboot|ssh|log in|book|buy|pay|phone|ring|push|publish) ",
    r"\b(?:on|to) the (?:\w+ )?printer\b",
)
# What stands before a file's name tells whether it is to be made, to be read, or only an example.
_BEFORE_OUTPUT = _pattern(
    r"\b(?:to|into|as|called|named|create|make|write|call it|name it|new|generate|produce|save|build|want|need)"
    r"(?: (?:an?|one|the|me|single|new|file|zip|csv|json|text|script|it))*\s+\W?$",
    r"\b(?:put|write|save|store|list|record|collect|create|define)\b.*\bin(?: an?| the)?(?: file)? \W?$",
)
_BEFORE_INPUT = _pattern(
    r"(?:^|\b(?:from|of|in|convert|read|open|merge|join|combine|sort|clean|up|fix|summari[sz]e|unzip|unpack) )\W?$",
    r"^(?:delete|remove|rename|move|copy) (?:the )?(?:file )?\W?$",
)
_BEFORE_EXAMPLE = _pattern(
    r"\b(?:like|e\.g\.|such as|for example|so|becomes?)(?!\w)(?:[^.]|\.\w){0,40}$", r"\.\w+\W? *-?[>→] *$"
)
_NOT_A_FILE = re.compile(r"YY|NN|XX|MM|^[A-Z][a-z]+\.js$")
_QUOTED_PHRASE = _pattern(r"""(?<!\w)(["'])(?=\w)[^"'\n]* [^"'\n]* [^"'\n]*\1(?!\w)|(?<=line )(["'])[^"'\n]*\2""")
_SETS_A_VALUE = _pattern(
    r"^(?!.*\b(?:save|write|create|move|convert|export|copy|put|make|into|as)\b).*\b(?:set|change|point|switch)\b"
)
_FOLDER_NAME = _pattern(
    r"\b(?:in|into|to) an? (?:new )?(?:sub-?)?(?:folder|directory) (?:called|named) \W?([\w/-]+)",
    r"\b(?:in|into|to) (?:an? )?(?:new )?([\w-]+/)(?![\w<{])",
)
_COLUMN = r"""(?:"[^"]+"|'[^']+'|`[^`]+`|\w+)"""
_COLUMNS = _pattern(
    r"(?:\b(?:with|has|have|having)(?: (?:the|just|only|these|two|three|four))* |[,(.] ?)(?:columns|headers?):? "
    rf"({_COLUMN}(?:, ?{_COLUMN})*(?:,? and |, ?){_COLUMN})(?=[,.;)\n]|$)"
)


@dataclass(frozen=True)
class Wording:
    changes: bool  # files are to change
    asks: bool  # the user wants to be told something
    explores: bool  # what to do depends on what running something shows
    may_delete: bool
    needs_network: bool
    outputs: tuple[str, ...]  # files that it promises
    columns: tuple[str, ...]  # of the one table that it promises
    new_folder: str  # that it wants the results in
    missing: tuple[str, ...]  # files that it relies on, and that are not there
    ruled_out: tuple[str, ...]  # files and folders to leave alone
    folders: tuple[str, ...]  # other folders that it names, in its order


def read(task: str, files: Sequence[str], background: str = "") -> Wording:
    task = plainly(task)
    allowed = _NEGATION.sub("", task)
    outputs, missing = _new_names(allowed, files)
    only_asks = bool(_ONE_QUESTION.match(task)) and not outputs
    wishes = _WISHES.search(allowed) and not any(cue.search(task) for cue in (_ASKS, _TO_BE_TOLD, _REPORTS))
    changes = bool(outputs or _CHANGES.search(allowed) or wishes) and not only_asks
    asks = _TO_BE_TOLD.search(task) or (not outputs and _ASKS.search(task)) or (not changes and _REPORTS.search(task))
    folders = sorted({path[: slash.start()] for path in files for slash in re.finditer("/", path)})
    ruled_out = _ruled_out(f"{background}\n{task}", [*folders, *files])
    return Wording(
        changes=changes,
        asks=bool(asks),
        explores=bool(_EXPLORES.match(task)),
        may_delete=bool(_REMOVES.search(allowed)) or not changes,
        needs_network=bool(_NETWORK.search(allowed)) and not only_asks and not says(task, "script|function|code"),
        outputs=outputs,
        columns=_columns(task) if len(outputs) == 1 else (),
        new_folder=_new_folder(allowed, folders) if changes else "",
        missing=missing,
        ruled_out=tuple(ruled_out),
        folders=tuple(folder for folder in _mentioned(allowed, folders) if folder not in ruled_out),
    )


def says(text: str, pattern: str) -> bool:
    """Whether the text has these whole words, outside of what it forbids."""
    return bool(re.search(rf"\b(?:{pattern})\b", _NEGATION.sub("", plainly(text)), re.IGNORECASE))


def file_names(text: str) -> set[str]:
    return set(_FILE_NAME.findall(text))


def gives_order(text: str) -> bool:
    text = plainly(text)
    return any(cue.search(text) for cue in (_CHANGES, _WISHES, _ASKS, _TO_BE_TOLD, _REPORTS))


def _new_names(task: str, files: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Of the names that no file has: those to be made, and those to be read."""
    # A name with a space in it is found by its last word.
    present = "".join(f"/{path.lower().replace(' ', '/')}\0" for path in files)
    outputs: list[str] = []
    inputs: list[str] = []
    has_input = is_output = False
    # In 'add the line "see notes.md"' and 'set the log to app.log in a.ini', the name is only text.
    task = _QUOTED_PHRASE.sub("", task)
    if _SETS_A_VALUE.search(task) and any(f"/{name.lower()}\0" in present for name in file_names(task)):
        return (), ()
    for match in _FILE_NAME.finditer(task):
        name, before = match[1], task[: match.start()]
        if f"/{name.lower()}\0" in present:
            has_input, is_output = True, False
        elif not (_BEFORE_EXAMPLE.search(before) or _NOT_A_FILE.search(name) or name in outputs):
            if not re.search(rf"\.(?:{_FILE_TYPES})\W?(?:,| and|, and) \W?$", before):  # a list is all of one kind
                goes_in = has_input and re.search(r"\bin \W?$", before) and not _ASKS.search(task)
                is_output = bool(_BEFORE_OUTPUT.search(before) or goes_in or not _BEFORE_INPUT.search(before))
            if not (is_output and re.search(r"\b(?:delete|remove|not|no) \W?$", before, re.IGNORECASE)):
                (outputs if is_output else inputs).append(name)
    return tuple(outputs), tuple(inputs)


def _new_folder(task: str, folders: Sequence[str]) -> str:
    names = {name.strip("/") for match in _FOLDER_NAME.findall(task) for name in match if name} - set(folders)
    return names.pop() if len(names) == 1 else ""


def _columns(task: str) -> tuple[str, ...]:
    listed = _COLUMNS.search(task)
    names = re.findall(_COLUMN, listed[1]) if listed else []
    return tuple(name.strip("\"'`") for name in names if name != "and")


def _ruled_out(text: str, paths: Sequence[str]) -> list[str]:
    # "Don't change anything else in app.ini" rules out no file.
    clauses = [
        clause for clause in _NEGATION.findall(text) if not re.search(r"\b(?:else|others?|rest) (?!than)", clause)
    ]
    return _mentioned(" ".join(clauses), paths)


def _mentioned(text: str, paths: Sequence[str]) -> list[str]:
    lowered = text.lower()
    found = []
    for path in paths:
        name = posixpath.basename(path).lower()
        if name in lowered and (match := re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", lowered)):
            found.append((match.start(), path))
    return [path for _, path in sorted(found)]
