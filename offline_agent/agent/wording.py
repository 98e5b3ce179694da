"""What a task's own words say about it. A small model classifies goals badly, so these rules do it.

The cues are English. A task that shows none is simply held to less: any result will do.
"""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from offline_agent.agent.mood import CLAUSE, mood
from offline_agent.agent.phrasing import EXAMPLE, NEGATION, essence, pattern, plainly

_FILE_TYPES = (
    "csv|tsv|xlsx?|jsonl?|txt|md|log|db|sqlite3?|zip|tar|gz|tgz|py|js|ts|sh|sql|html|css|xml|ya?ml|toml|ini|cfg|conf"
    "|env|pdf|docx|rst"
)
_FILE_NAME = pattern(
    rf"(?<![\w./*<{{-])((?:[\w-][\w.-]*/)*[\w-][\w.-]*\.(?:{_FILE_TYPES})|\.(?:env|\w+ignore)"
    r"|(?<=\ba )(?-i:LICEN[CS]E|Makefile|Dockerfile))(?![\w/(>}-]|\.\w)"
)
UNPACKS = pattern(
    r"(?:unzip|unpack|untar|extract) (\S+\.(?:zip|tar|tgz|tar\.\w+))"
    r"(?: here| (?:in)?to (?:an? |the )?(?:new )?(?:folder (?:called |named )?)?(?!folder)([\w/-]+)(?: folder)?)?\.?"
)
_EXPLORES = pattern(r"(?:please |can you )?(?:run|execute|investigate|explore|find out why|figure out why)\b")
_REMOVES = pattern(r"delet|remov|clean|clear|purge|prune|rid of|de-?dup|duplicat|erase|wipe|trash|drop|keep only")
_NETWORK = pattern(
    rf"{CLAUSE}(?:download|upload|e-?mail|send|post|deploy|scrape) (?:it|the|this|them|me|an?|each|every|all|\S+\.\w)",
    r"\b(?:look\w* up|fetch|get|check|find|search)\b[^.]*\bonline(?:[.,]| and|$)",
    r"\b(?:on|from) the (?:internet|web)(?:[.,]| and|$)",
    r"\b(?:fetch|get|open|call)\b[^.]*\bhttps?://",
    r"^(?:please |can you )?(?:install|pip install|restart|reboot|ssh|log in|book|buy|pay|phone|ring|push|publish) ",
    r"\b(?:on|to) the (?:\w+ )?printer\b",
)
# What stands before a file's name tells whether it is to be made, to be read, or only an example.
_BEFORE_OUTPUT = pattern(
    r"\b(?:to|into|as|(?:goes|move) in|called|named"
    r"|create|make|write|call it|name it|new|generate|produce|save|build|want|need)"
    r"(?: (?:an?|one|the|me|single|new|file|zip|csv|json|text|script|it))*\s+\W?$",
    r"\b(?:put|write|save|store|list|record|collect|create|define|add (?:\w+ ){0,2}tests?)\b"
    r".*\bin(?: an?| the)?(?: file)? \W?$",
)
_BEFORE_INPUT = pattern(
    r"(?:^|\b(?:from|of|in|convert|read|open|merge|join|combine|sort|clean|up|fix|summari[sz]e|unzip|unpack) )\W?$",
    r"\b(?:there(?: is|'s| are)|(?:i|we) (?:have|got|keep)|look at|using|inside|check|through)(?: an?| the| my)? \W?$",
    r"^(?:delete|remove|rename|move|copy) (?:the )?(?:file )?\W?$",
)
_BEFORE_EXAMPLE = pattern(
    r"\b(?:(?<!'d )(?<!would )like|e\.g\.|such as|for example|so|becomes?)(?!\w)(?:[^.]|\.\w){0,40}$",
    r"\.\w+\W? *-?[>→] *$",
    r"\brename (?:them|all|every|each|these|those|the \w+s )(?:[^.]|\.\w)*$",
    r"\b(?:are|is|all) (?:named|called) \W?$",
    r"\betc\b\W* to (?:[^.]|\.\w)*$",
)
_NOT_A_FILE = re.compile(r"YY|NN|XX|MM|^[A-Z][a-z]+\.js$")
_QUOTED_PHRASE = pattern(r"""(?<!\w)(["'])(?=\w)[^"'\n]* [^"'\n]* [^"'\n]*\1(?!\w)|(?<=line )(["'])[^"'\n]*\2""")
_BY_TITLE = pattern(r"(?:leave|touch|except|not) (?:the )?([\w-]+)(?= one| file| config| as | alone|$)")
_AND_SO_ON = pattern(r"\((?:[\w./-]+\.\w+,? )+(?:\.\.\.|…|etc\.?|and so on)\)")
_SETS_A_VALUE = pattern(
    r"^(?!.*\b(?:save|write|create|move|convert|export|copy|put|make|into|as)\b).*\b(?:set|change|point|switch)\b"
)
_FOLDER_NAME = pattern(
    r"\b(?:in|into|to) an? (?:new )?(?:sub-?)?(?:folder|directory) (?:called|named) \W?([\w/-]+)",
    r"\b(?:in|into|to) (?:an?|one) (?:new )?(?:sub-?)?folder (\w+[_-][\w-]+)\.?$",
    r"\b(?:in|into|to) (?:an? )?(?:new )?([\w-]+/)(?![\w<{])",
)
_COLUMN = r"""(?:"[^"]+"|'[^']+'|`[^`]+`|\w+)"""
_COLUMNS = pattern(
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
    allowed = NEGATION.sub("", plainly(task))
    outputs, missing = _new_names(allowed, files)
    wants = mood(task, has_outputs=bool(outputs))
    folders = sorted({path[: slash.start()] for path in files for slash in re.finditer("/", path)})
    ruled_out = _ruled_out(plainly(f"{background}\n{task}"), [*folders, *files])
    return Wording(
        changes=wants.changes,
        asks=wants.asks,
        explores=bool(_EXPLORES.match(plainly(task))),
        may_delete=bool(_REMOVES.search(essence(task))) or not wants.changes,
        needs_network=bool(_NETWORK.search(allowed)) and not (wants.only_asks or says(task, "script|function|code")),
        outputs=outputs,
        columns=_columns(task) if len(outputs) == 1 else (),
        new_folder=_new_folder(EXAMPLE.sub("", NEGATION.sub("", task)), folders) if wants.changes else "",
        missing=missing,
        ruled_out=tuple(ruled_out),
        folders=tuple(folder for folder in _mentioned(allowed, folders) if folder not in ruled_out),
    )


def says(text: str, pattern: str) -> bool:
    """Whether the text has these whole words, outside of its asides."""
    return bool(re.search(rf"\b(?:{pattern})\b", essence(text), re.IGNORECASE))


def file_names(text: str) -> set[str]:
    return set(_FILE_NAME.findall(text))


def _new_names(task: str, files: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Of the names that no file has: those to be made, and those to be read."""
    # A name with a space in it is found by its last word.
    present = "".join(f"/{path.lower().replace(' ', '/')}\0" for path in files)
    outputs: list[str] = []
    inputs: list[str] = []
    has_input = is_output = False
    only_asks = (wants := mood(task, has_outputs=False)).asks and not wants.changes
    # In 'add the line "see notes.md"' and 'set the log to app.log in a.ini', the name is only text.
    task = _AND_SO_ON.sub("", _QUOTED_PHRASE.sub("", task))
    if _SETS_A_VALUE.search(task) and any(f"/{name.lower()}\0" in present for name in file_names(task)):
        return (), ()
    for match in _FILE_NAME.finditer(task):
        name, before = match[1], task[: match.start()]
        if f"/{name.lower()}\0" in present:
            has_input, is_output = True, False
        elif not (_BEFORE_EXAMPLE.search(before) or _NOT_A_FILE.search(name) or name in outputs):
            if not re.search(rf"\.(?:{_FILE_TYPES})\W?(?:,| and|, and) \W?$", before):  # a list is all of one kind
                goes_in = has_input and re.search(r"\bin \W?$", before) and not wants.asks
                is_input = _BEFORE_INPUT.search(before) or (only_asks and "?" in task[match.end() :])
                is_output = bool(_BEFORE_OUTPUT.search(before) or goes_in or not is_input)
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
        clause for clause in NEGATION.findall(text) if not re.search(r"\b(?:else|others?|rest) (?!than)", clause)
    ]
    forbidden = " ".join(clauses)
    # "Leave dev as it is" means dev.yaml, unless the rest of the task is about that.
    titles = set(_BY_TITLE.findall(forbidden)) - set(re.findall(r"[\w-]+", NEGATION.sub("", text)))
    titled = [path for path in paths if "." in path and posixpath.basename(path).partition(".")[0] in titles]
    return [*dict.fromkeys([*_mentioned(forbidden, paths), *titled])]


def _mentioned(text: str, paths: Sequence[str]) -> list[str]:
    lowered = text.lower()
    found = []
    for path in paths:
        name = posixpath.basename(path).lower()
        if name in lowered and (match := re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", lowered)):
            found.append((match.start(), path))
    return [path for _, path in sorted(found)]
