"""The files that a goal spells out, and those that an entry of a contract stands for. Both are exact matching."""

import mimetypes
import posixpath
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import count, groupby

_ENDINGS = {
    *mimetypes.MimeTypes().types_map[True],  # Python's own table, which is the same on every machine
    *".xlsx .xlsm .ods .docx .odt .pptx .md .rst .log .ini .cfg .conf .toml .yaml .yml .env .jsonl .db .sqlite".split(),  # noqa: SIM905
    *".gz .tgz .webp .mbox .sql .ts .go .rs .java .rb .php .cpp .dat".split(),  # noqa: SIM905
}
_PUNCTUATION = ",;:!?¿¡()[]{}<>\"'`«»„“”\u2018\u2019"
_NOT_IN_A_NAME = "*<>{}|@:"
_WORDS_IN_A_NAME = 8


def folded(text: str) -> str:
    """To people, `Café.PDF` is `café.pdf`, however the accent is stored."""
    return unicodedata.normalize("NFC", text).casefold()


def suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def has_known_ending(name: str) -> bool:
    return suffix(name) in _ENDINGS


def tokens(text: str) -> list[str]:
    """Its words, without the punctuation around them."""
    return [token for word in text.split() if (token := word.lstrip(_PUNCTUATION).rstrip(_PUNCTUATION + "."))]


def words_of(text: str) -> set[str]:
    """As names of files and folders are compared with them."""
    return {folded(word.strip("/")) for word in tokens(text)}


def identifiers(text: str) -> list[str]:
    """Its runs of letters, digits and underscores, in small letters: `max_size` and `3` for `MAX_SIZE=3`."""
    return "".join(one if one.isalnum() or one == "_" else " " for one in text.casefold()).split()


def spelled_out(goal: str, files: Iterable[str]) -> list[str]:
    """The files whose name is in the goal. Where it gives a whole path, the other files of that name are not meant."""
    spaced = f" {' '.join(token.removeprefix('./') for token in tokens(folded(goal)))} "

    def has(name: str) -> bool:
        return folded(name) in folded(goal) and f" {' '.join(tokens(folded(name)))} " in spaced

    near = [path for path in files if folded(posixpath.basename(path)) in folded(goal)]
    whole = [path for path in near if has(path)]
    taken = {posixpath.basename(path) for path in whole}
    return whole + [path for path in near if (name := posixpath.basename(path)) not in taken and has(name)]


def namesakes(goal: str, files: Sequence[str]) -> dict[str, int]:
    """For each name in the goal that files in several subfolders have, its entry `*/name` and their number."""
    words = words_of(goal)
    inside = Counter(name for folder, name in map(posixpath.split, files) if folder and folded(name) in words)
    return {f"*/{name}": times + (name in files) for name, times in inside.items() if times > 1}


def unknown_names(goal: str, files: Sequence[str]) -> list[str]:
    """The file names in the goal that no file has: results to be made, or mistakes."""
    names = [token.removeprefix("./") for token in tokens(goal) if has_known_ending(token)]
    known = [folded(path) for path in spelled_out(goal, files)]
    new = (name for name in names if not any(path.endswith(folded(name)) for path in known))
    return list(dict.fromkeys(name for name in new if not set(name) & set(_NOT_IN_A_NAME)))


def with_words_before(goal: str, names: Sequence[str]) -> list[str]:
    """All that these names may be in full, since a name can have spaces: `rules.docx`, `hall rules.docx` and so on."""
    words, found = goal.split(), list(names)
    for at, word in enumerate(words):
        for name in set(names) & set(tokens(word)):
            starts = range(max(0, at + 1 - _WORDS_IN_A_NAME), at)
            found += [" ".join([*words[start:at], name]).lstrip(_PUNCTUATION) for start in starts]
    return found


def is_spoken_of(entry: str, words: Collection[str]) -> bool:
    """Whether the last piece of the entry is among these words, with its ending or without: `old/`, `*.wav`."""
    stem, ending = posixpath.splitext(folded(entry).rstrip("/").rpartition("/")[2])
    return any(one in words for one in (stem + ending, stem, *[ending, ending[1:]] * (stem == "*")))


def is_one_file(entry: str) -> bool:
    return "*" not in entry and not entry.endswith("/")


def covers(entries: Iterable[str], path: str) -> bool:
    """A folder or an ending reaches into subfolders."""
    for entry in entries:
        folder, star, ending = entry.partition("*")
        if is_one_file(entry):
            if folded(path) == folded(entry):
                return True
        elif f"{folded(path)}/".startswith(folded(folder)) and (
            not star or f"/{path}".lower().endswith(ending.lower())
        ):
            return True
    return False


def matching(entries: Sequence[str], files: Iterable[str]) -> list[str]:
    return [path for path in files if covers(entries, path)] if entries else []


def narrowed(entries: list[str], files: Sequence[str]) -> list[str]:
    """`*.pdf` beside `Downloads/` is how the model says `Downloads/*.pdf`, if there are such files."""
    folders = [entry for entry in entries if entry.endswith("/")]
    if len(folders) != 1 or not all(entry.startswith(("*.", f"{folders[0]}*.")) for entry in {*entries} - {*folders}):
        return entries
    within = [folders[0] + entry.removeprefix(folders[0]) for entry in entries if entry not in folders]
    return within if matching(within, files) else entries


def gathered(entries: list[str], files: Sequence[str]) -> list[str]:
    """Several endings or subfolders that are all of a folder's files stand for that folder."""
    if len(entries) < 2 or any(map(is_one_file, entries)):
        return entries
    top = posixpath.commonpath([entry.partition("*")[0].lstrip("/") for entry in entries])
    whole = [f"{top}/" if top else "*"]
    return whole if (top or len(entries) > 2) and matching(whole, files) == matching(entries, files) else entries


def as_people_count(path: str) -> list[str]:
    """A key that sorts part2 before part10."""
    return ["".join(run).zfill(20 * is_digit) for is_digit, run in groupby(folded(path), str.isdigit)]


def its_like(path: str) -> str:
    """The entry for the files in its folder that have its ending."""
    return posixpath.join(posixpath.dirname(path), f"*{suffix(path)}")


def unused(path: str, files: Iterable[str]) -> str:
    """The first of `a (2).txt`, `a (3).txt` and so on that no file is called."""
    (stem, ending), taken = posixpath.splitext(path), {*map(folded, files)}
    return next(name for number in count(2) if folded(name := f"{stem} ({number}){ending}") not in taken)


def entries_for(files: Iterable[str]) -> list[str]:
    """Every entry but a single file that stands for some of these."""
    found = {"*": None}
    for path in files:
        folders = ["", *(path[: at + 1] for at, character in enumerate(path) if character == "/")][:4]
        found |= dict.fromkeys([*folders[1:], *(f"{folder}*{suffix(path)}" for folder in folders if suffix(path))])
    return list(found)
