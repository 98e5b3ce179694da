"""Putting right, in a Contract, what the facts settle. Each function mends one slip that a small model makes."""

import posixpath
from itertools import cycle
from pathlib import PurePosixPath

from offline_agent.agent import paths
from offline_agent.agent.actions.tools.pictures import PICTURES
from offline_agent.agent.contract import ARCHIVES, FILE_KEYS, WHOLE_KEYS, Part
from offline_agent.agent.reading.ground import Ground

NOTES = (".txt", ".md", ".pdf", ".docx", ".eml")
CODE = ".py .js .ts .go .rs .java .c .cpp .sh .sql .yaml .yml .toml .ini .cfg .conf .env".split()  # noqa: SIM905
_WITHOUT_ENDING = ("Makefile", "Dockerfile", "LICENSE", "README")
_CHARTS, TABLES = (".png", ".svg"), (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_BINARY_DATA, _TEXT_DATA = (".db", ".sqlite", ".sqlite3", ".xlsx", ".xls", ".ods"), (".csv", ".tsv", ".json")


def tidied(part: Part, ground: Ground) -> Part:
    """Having begun with `makes`, the model may run through every other key. This comes before the second looks."""
    new = [entry for entry in part.makes if entry in ground.unknown]
    lists = {key: [entry for entry in getattr(part, key) if entry not in new] for key in ("renames", *WHOLE_KEYS)}
    return part.model_copy(update=lists | _inside(part, ground)) if new and part.edits else part


def mended(part: Part, ground: Ground) -> Part:
    keys = _inside, _in_place, _read_by_code, _converted, _typed_up, _new_names, _inputs, _unlisted, _beside_a_table
    reach = _elsewhere, _overflowing, _guesses, _emptied, _packed
    names = _unnamed, _on_a_sheet, _one_chart, _into_its_folder
    for mend in (*keys, *reach, _edits, _bystanders, _overwritten, *names, _keeps):
        lists = mend(part, ground)
        part = part.model_copy(update={key: list(dict.fromkeys(entries)) for key, entries in lists.items()})
    return part


def _inside(part: Part, ground: Ground) -> dict[str, list[str]]:
    """Files that are both edited and deleted are to lose something inside them."""
    edited = {*paths.matching(part.edits, ground.files)}
    same = [
        entry
        for entry in part.deletes
        if edited and (entry == "*" or {*paths.matching([entry], ground.files)} == edited)
    ]
    return {"deletes": [entry for entry in part.deletes if entry not in (*part.edits, *same)]}


def _in_place(part: Part, ground: Ground) -> dict[str, list[str]]:
    """A file that is made from itself is edited. Having begun so, the model may list it under every other key too."""
    same = [entry for entry in part.makes if entry in (*part.reads, *part.edits) and entry in ground.files]
    keys = ["reads", "makes", *["renames", *WHOLE_KEYS] * (part.makes == same and not ground.unknown)]
    lists = {key: [entry for entry in getattr(part, key) if entry not in same] for key in keys}
    return lists | {"edits": [*part.edits, *same]}


def _read_by_code(part: Part, ground: Ground) -> dict[str, list[str]]:
    """A file that is not there, beside a program that is to change, is one that the program will read."""
    programs = [entry for entry in [*part.edits, *part.makes] if entry in ground.named and entry.endswith(".py")]
    if not programs or not {*part.reads} & {*ground.unknown}:
        return {}
    reads = [entry for entry in part.reads if entry not in ground.unknown]
    return {"edits": [*part.edits, *programs], "reads": reads, "makes": [e for e in part.makes if e not in programs]}


def _converted(part: Part, ground: Ground) -> dict[str, list[str]]:
    """Data that "moves" to a new text table is only read, unless it is such a table and the user has named it."""
    old, new = ([e for e in [*part.moves, *part.copies] if (e in ground.unknown) == how] for how in (False, True))
    new = new or [entry for entry in part.makes if entry in ground.unknown]
    if len(old) != 1 or len(new) != 1 or paths.suffix(new[0]) not in _TEXT_DATA:
        return {}
    ending = paths.suffix(old[0])
    is_read = ending in _BINARY_DATA or (ending in _TEXT_DATA and not ground.is_called(old[0]))
    return {"moves": [], "copies": [], "reads": [*old, *part.reads], "makes": [*new, *part.makes]} if is_read else {}


def _typed_up(part: Part, ground: Ground) -> dict[str, list[str]]:
    """No move or copy makes a workbook or a text of a picture or a PDF, so that is what the new file is made from."""
    old = [entry for entry in [*part.moves, *part.copies] if entry not in ground.unknown]
    new = {paths.suffix(name) for name in ground.unknown if any(entry.endswith(name) for entry in part.makes)}
    is_printed = all(paths.is_one_file(entry) and paths.suffix(entry) in (".pdf", *PICTURES) for entry in old)
    if not (old and new and is_printed and new <= {*TABLES, ".txt", ".docx"}) or {*old} & {*ground.named}:
        return {}
    deletes = [entry for entry in part.deletes if entry not in (*old, *ground.unknown)]
    return {"moves": [], "copies": [], "deletes": deletes, "reads": [*old, *part.reads]}


def _new_names(part: Part, ground: Ground) -> dict[str, list[str]]:
    """The model lists a file's new name, or its new folder, beside its old one."""
    lists = {"moves": [*part.moves, *part.renames], "renames": [], "copies": part.copies, "makes": part.makes}
    for key in ("moves", "copies"):
        if (given := lists[key]) and given[0] not in ground.unknown:
            lists["makes"] = [*lists["makes"], *(entry for entry in given if entry in ground.unknown)]
            lists[key] = [entry for entry in given if entry not in ground.unknown]
        if given and given[0] in ground.named:
            lists[key] = [
                e for e in lists[key] if not e.endswith("/") or paths.is_spoken_of(e, paths.words_of(ground.goal))
            ]
    return lists


def _inputs(part: Part, ground: Ground) -> dict[str, list[str]]:
    if not part.has_effect and all(entry in ground.named for entry in part.lists):
        # Of a file that the user has named, the name is known already.
        return {"reads": [*part.reads, *part.lists], "lists": []}
    if part.makes and not any(getattr(part, key) for key in FILE_KEYS if key != "keeps"):
        # Shown none of the files that it speaks of, the model would make their content up.
        is_chart = any(paths.suffix(entry) in _CHARTS for entry in part.makes)
        tables = [f"*{paths.suffix(path)}" for path in ground.files if is_chart and paths.suffix(path) in TABLES]
        return {"reads": ground.spoken_of(part.task) or tables}
    return {}


def _unlisted(part: Part, ground: Ground) -> dict[str, list[str]]:
    """A file that the task names and no key lists, such as a template or a second table, is needed for the new one."""
    if not (part.makes and part.reads) or part.wholes or part.edits:
        return {}
    listed = [*part.reads, *part.keeps, *filter(paths.is_one_file, part.makes)]
    named = [path for path in paths.spelled_out(part.task, ground.files) if path in ground.named]
    if not any(paths.suffix(entry) in NOTES for entry in part.reads) and not paths.is_one_file(part.makes[0]):
        named += [path for path in paths.matching(["*.docx"], ground.files) if ground.is_hinted(path)][:1]
    return {"reads": [*part.reads, *(path for path in named if not paths.covers(listed, path))]}


def _beside_a_table(part: Part, ground: Ground) -> dict[str, list[str]]:
    """The goal has no figures for a table, and the only other file is a picture or a PDF, which may have them."""
    others = [path for path in ground.files if path not in part.inputs]
    is_alone = part.inputs == part.edits and [paths.suffix(entry) in TABLES for entry in part.edits] == [True]
    is_printed = [paths.suffix(path) in (".pdf", *PICTURES) for path in others] == [True]
    return {"reads": others} if is_alone and is_printed and not any(map(str.isdigit, ground.goal)) else {}


def _elsewhere(part: Part, ground: Ground) -> dict[str, list[str]]:
    """Asked a question about one folder, the model also lists files from beside it."""
    inside = [entry for entry in part.reads if paths.covers(ground.folders, entry)]
    if part.has_effect or not inside:
        return {}
    beside = [entry for entry in part.reads if "/" in entry and entry not in inside and not ground.is_called(entry)]
    return {"reads": [entry for entry in part.reads if entry not in beside]}


def _guesses(part: Part, ground: Ground) -> dict[str, list[str]]:
    """Shown a few of many files, and only their names, the model lists those few. A script or a search picks better."""

    def widened(entry: str) -> str:
        return paths.its_like(entry) if entry in ground.files and not ground.is_called(entry) else entry

    def searched(entry: str) -> str:
        is_guess = paths.suffix(entry) in NOTES and entry not in (*ground.unknown, *ground.indexed)
        is_guess = is_guess and not ground.is_called(entry)
        return f"*{paths.suffix(entry)}" if is_guess and entry.split("/")[0] not in ground.goal else entry

    lists = {key: [*map(widened, paths.narrowed(getattr(part, key), ground.files))] for key in WHOLE_KEYS}
    lists = {key: list(dict.fromkeys(entries)) for key, entries in lists.items()}
    has_folders = any(entry.endswith("/") for entry in part.deletes)  # deleting all of those spares their parent
    lists |= {
        key: paths.gathered(lists[key], ground.files) for key in WHOLE_KEYS if key != "deletes" or not has_folders
    }
    if not part.has_effect and part.answer != "summary":
        lists["reads"] = [*map(searched, part.reads)]
    # A file that is read is also seen.
    return lists | {"lists": [entry for entry in lists["lists"] if not paths.covers(part.reads, entry)]}


def _overflowing(part: Part, ground: Ground) -> dict[str, list[str]]:
    """A full list of guesses means their folder. One of files to read, beside files that are handled whole, is idle."""
    full = {key: ground.guessed(entries) for key in WHOLE_KEYS if ground.overflows(entries := getattr(part, key))}
    tops = {key: posixpath.commonpath(entries) for key, entries in full.items()}
    lists = {key: [f"{top}/" if top else "*"] for key, top in tops.items()}
    return lists | {"reads": []} if part.wholes and ground.overflows(part.reads) else lists


def _emptied(part: Part, ground: Ground) -> dict[str, list[str]]:
    """For a folder that the goal speaks of, the model lists the endings inside it, which also match files outside."""
    words = paths.words_of(ground.goal)
    unspoken = [entry for entry in part.deletes if entry.startswith("*.") and not paths.is_spoken_of(entry, words)]
    folders = [entry for entry in ground.folders if entry not in part.keeps]
    if len(unspoken) < 2 or len(folders) != 1 or part.moves:
        return {}
    inside = paths.matching(folders, ground.files)
    return {"deletes": folders} if paths.matching(part.deletes, inside) == inside else {}


def _packed(part: Part, ground: Ground) -> dict[str, list[str]]:
    """All the files of a folder that the goal speaks of, listed for an archive, are that folder."""
    read = paths.matching(part.reads, ground.files)
    whole = [folder for folder in ground.folders if paths.matching([folder], ground.files) == read]
    return {"reads": whole[:1]} if whole and any(paths.suffix(entry) in ARCHIVES for entry in part.makes) else {}


def _edits(part: Part, ground: Ground) -> dict[str, list[str]]:
    """A file that is not there yet is made, and one that is moved or deleted has no content to change."""
    new = [entry for entry in part.edits if entry in ground.unknown and part.inputs != [entry]]
    edits = [e for e in part.edits if e not in (*new, *part.moves, *part.deletes) and not paths.covers(part.moves, e)]
    makes = [*part.makes, *new]
    if new and all(paths.suffix(entry) in (*TABLES, *_BINARY_DATA) for entry in edits):
        # A table that is listed beside a new file is where that file's rows come from.
        spoken = [entry for entry in edits if entry in ground.spoken_of(part.task)]
        return {"edits": [], "makes": makes, "reads": [*part.reads, *(spoken or edits)]}
    if edits:  # a new column or setting is no file
        makes = [e for e in makes if ("." in e or "/" in e or e in _WITHOUT_ENDING) and e not in edits]
    return {"edits": edits, "makes": makes}


def _bystanders(part: Part, ground: Ground) -> dict[str, list[str]]:
    """Asked about some files, the model adds others of another sort that merely have the same words in them."""
    words = paths.words_of(ground.goal)
    meant = [entry for entry in part.edits if entry in ground.named]
    meant = meant or [entry for entry in part.edits if paths.is_spoken_of(paths.its_like(entry), words)]
    endings = set(map(paths.suffix, meant))
    others = [
        entry for entry in part.edits if meant and paths.is_one_file(entry) and paths.suffix(entry) not in endings
    ]
    return {"edits": [entry for entry in part.edits if entry not in others or paths.is_spoken_of(entry, words)]}


def _overwritten(part: Part, ground: Ground) -> dict[str, list[str]]:
    """A result goes into no file that is there, unless the goal speaks of it. Its own source may be the one meant."""
    taken = [entry for entry in part.makes if entry in ground.files and not ground.is_hinted(entry)]
    if not taken:
        return {}
    makes, sources = [entry for entry in part.makes if entry not in taken], part.reads
    if not (makes or part.edits) and [*map(paths.suffix, sources)] == [*map(paths.suffix, taken)]:
        return {"makes": [], "edits": sources, "reads": []}
    return {"makes": [*makes, *(paths.unused(entry, ground.files) for entry in taken)]}


def _unnamed(part: Part, ground: Ground) -> dict[str, list[str]]:
    """`*.xlsx` from documents is one table that the goal has no name for."""
    read = paths.matching(part.reads, ground.files)
    if len(part.makes) != 1 or not read or any(paths.suffix(path) not in (*NOTES, *PICTURES) for path in read):
        return {}
    folder, star, ending = part.makes[0].partition("*")
    name = folder + (PurePosixPath(read[0]).stem if len(read) == 1 else "table") + ending
    is_one = star and ending in TABLES and not part.wholes and not paths.matching(["*.eml"], read)
    return {"makes": [ground.free(name)]} if is_one else {}


def _into_its_folder(part: Part, ground: Ground) -> dict[str, list[str]]:
    """Results that are listed beside one new folder, or beside one each, belong in there."""
    folders = [entry for entry in part.makes if entry.endswith("/")]
    files = [entry for entry in part.makes if entry not in folders]
    is_result = bool(part.reads and files) and not (part.wholes or reads_mail(part))
    if not is_result or len(folders) not in (1, len(files)) or any("/" in entry for entry in files):
        return {}
    return {"makes": [folder + file for folder, file in zip(cycle(folders), files)]}


def reads_mail(part: Part) -> bool:
    return bool(part.reads) and all(paths.suffix(entry) in (".eml", ".mbox") for entry in part.reads)


def _on_a_sheet(part: Part, ground: Ground) -> dict[str, list[str]]:
    """A workbook with no name, beside one that is edited, is a sheet in that one."""
    is_edited = any(paths.suffix(entry) == ".xlsx" for entry in part.edits)
    return {"makes": [entry for entry in part.makes if entry != "*.xlsx"]} if is_edited else {}


def _one_chart(part: Part, ground: Ground) -> dict[str, list[str]]:
    """`*.png` from one table is a chart that the goal has no name for."""
    read = paths.matching(part.reads, ground.files)
    if part.makes not in (["*.png"], ["*.svg"]) or [paths.suffix(path) in TABLES for path in read] != [True]:
        return {}
    name = PurePosixPath(read[0]).stem + paths.suffix(part.makes[0])
    return {"makes": [ground.free(name)]}


def _keeps(part: Part, ground: Ground) -> dict[str, list[str]]:
    """To keep all that the part is about would forbid the part itself."""
    touched = [*part.edits, *part.moves, *part.deletes, *part.makes]
    edited = paths.matching([*part.edits, *part.moves], ground.files)
    forbidding = [entry for entry in part.keeps if edited and paths.matching([entry], edited) == edited]
    return {"keeps": [entry for entry in part.keeps if entry not in ("*", *touched, *forbidding)]}
