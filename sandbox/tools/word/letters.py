"""Mail merge: a document for each row of a table."""

import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from itertools import compress
from pathlib import Path
from typing import Any

from writing.display import displayed
from writing.files import Pathlike, WritingError, counted, first_and_last, match_name, require_suffix, save_beside
from writing.shown import ShownTable, column_named, shown_table

from .edits import drop_paragraph
from .fields import WordField
from .markup import W, remove, run
from .package import WordPackage, copy_suffix
from .slots import PLACEHOLDER, Slot, name_in, slots_of
from .text import pieces_of, splice, text_of

_SWITCH = re.compile(r'\\([*@#bf])\s*(?:"([^"]*)"|([^\s\\]+))')
_CASES: dict[str, Callable[[str], str]] = {
    "upper": str.upper,
    "lower": str.lower,
    "caps": lambda text: re.sub(r"(?<!\S)\w", lambda first: first[0].upper(), text),
    "firstcap": lambda text: text[:1].upper() + text[1:],
}
_NOT_IN_NAMES = re.compile(r'[\0-\x1f\x7f<>:"/\\|?*]+')
_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")  # Windows cannot open files named so.
_MAX_NAME_BYTES = 200
_Row = dict[str, tuple[str, Any]]
"""For each placeholder, its text and the value behind that."""


def placeholders(template: Pathlike) -> list[str]:
    """The names in {Name}, {{Name}}, [Name], <<Name>>, «Name» and Word's merge fields, each once."""
    return list(dict.fromkeys(slot.name for slot in slots_of(WordPackage.open(template)) if not slot.doubtful))


def mail_merge(
    template: Pathlike,
    table: Any,
    name_pattern: Pathlike,
    columns: Mapping[str, str] | None = None,
    *,
    values: Mapping[str, object] | None = None,
    sheet: str | None = None,
    only: Mapping[str, str] | None = None,
    unless: Mapping[str, str] | None = None,
    skip: Mapping[str, str] | None = None,
) -> list[str]:
    """Write a copy of the template for each row of a table file or DataFrame, and return the paths.

    `name_pattern` is as "letters/{Name}.docx"; a folder, or a name with no placeholder, gets numbered files. A
    placeholder takes the column of that name, whatever its case and spacing. `columns` names another column, or
    several as in {"Name": "{First} {Last}"}, and `values` gives a text that is the same in all. No file is replaced.

    `only` and `unless` pick rows by the text of a cell, as in {"Paid": "no"}. `skip` leaves out those whose cell
    has these words, and there must be one. A pattern that ends in .pdf gives PDFs, as `convert` makes them.
    """
    original, shown = WordPackage.open(template), shown_table(table, sheet)
    slots = slots_of(WordPackage(original.name, original.parts))
    pattern = _file_pattern(str(name_pattern), template)
    if not shown.records:
        raise WritingError("The table has no rows below its header: there is nothing to merge.")
    names = [slot.name for slot in slots] + [name_in(match) for match in PLACEHOLDER.finditer(pattern)]
    rows = _rows(list(dict.fromkeys(names)), shown, columns or {}, values or {})
    if not any(slot.name in rows[0] or not slot.doubtful for slot in slots):
        raise WritingError(f"{template} has no placeholders: write each as a column's name in braces, as in {{Name}}.")
    needed = [slot.name for slot in slots if not slot.doubtful] + names[len(slots) :]
    if unfilled := [name for name in dict.fromkeys(needed) if name not in rows[0]]:
        raise WritingError(
            f"No column fills {', '.join(map(repr, unfilled))}: give each a text in values=, "
            f"or in columns= one of {', '.join(shown.names)}."
        )
    picked = (all(_holds(record, only, shown)) and not any(_holds(record, unless, shown)) for record in shown.records)
    skipped = [any(_mentions(record, skip, shown)) for record in shown.records]
    if skip and not any(skipped):
        raise WritingError(f"No row has {dict(skip)} to be left out: give the text that its cell has.")
    if not (
        rows := list(compress(rows, (is_picked and not out for is_picked, out in zip(picked, skipped, strict=True))))
    ):
        raise WritingError(f"No row is left with only={only} and unless={unless}: give the text that the cells have.")
    taken, finished = set[str](), _as_pdf if pattern.lower().endswith(".pdf") else bytes
    written = [
        save_beside(
            _file_name(pattern, row, f"{number:0{len(str(len(rows)))}}"), finished(_letter(original, row)), taken
        )
        for number, row in enumerate(rows, 1)
    ]
    gaps = {name: sum(not row[name][0] for row in rows) for name in rows[0]}
    note = "".join(f" {name} is empty in {count}." for name, count in gaps.items() if count)
    note += " The PDFs have the template's content, but not its exact look." * (finished is _as_pdf)
    print(f"Wrote {counted(len(written), 'document')} from {template}: {first_and_last(written)}.{note}", *shown.notes)
    return list(map(str, written))


def _holds(record: Mapping[str, str], wanted: Mapping[str, str] | None, table: ShownTable) -> Iterator[bool]:
    for name, text in (wanted or {}).items():
        yield record[column_named(name, table.names)].strip().casefold() == str(text).strip().casefold()


def _mentions(record: Mapping[str, str], texts: Mapping[str, str] | None, table: ShownTable) -> Iterator[bool]:
    """`Mr Shah` for the surname `Shah`, or `Shah` for `Ravi Shah`."""
    for name, text in (texts or {}).items():
        cell, given = (set(str(one).casefold().split()) for one in (record[column_named(name, table.names)], text))
        yield bool(cell and given) and (cell <= given or given <= cell)


def _as_pdf(letter: bytes) -> bytes:
    from conversion.content import of_document
    from pdfs.typesetting import pdf_from

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "letter.docx")).write_bytes(letter)
        return pdf_from(of_document(path).blocks)


def _rows(names: list[str], table: ShownTable, columns: Mapping[str, str], values: Mapping[str, object]) -> list[_Row]:
    """Without the names that nothing fills."""
    rows: list[_Row] = [{} for _ in table.records]
    for name in names:
        fixed, chosen = match_name(name, values), match_name(name, columns)
        source = match_name(name, table.names) if chosen is None else columns[chosen]
        for row, texts, typed in zip(rows, table.records, table.values, strict=True):
            if fixed is not None:
                row[name] = displayed(values[fixed]), values[fixed]
            elif source is not None and source not in texts and PLACEHOLDER.search(source):
                row[name] = _joined(source, texts), None
            elif source is not None:
                column = column_named(source, table.names)
                row[name] = texts[column], typed.get(column)
    return rows


def _joined(pattern: str, texts: dict[str, str]) -> str:
    text = PLACEHOLDER.sub(lambda match: texts[column_named(name_in(match), list(texts))], pattern)
    return re.sub(" +", " ", text).strip()


def _letter(template: WordPackage, row: _Row) -> bytes:
    package = WordPackage(template.name, template.parts)
    package.make_document()
    for settings in package.related("settings"):  # Or Word would ask for the table each time that a letter is opened.
        remove(package.tree(settings).findall(W + "mailMerge"))
        remove(link for link in package.relationships(settings) if "mailMerge" in link.get("Type", ""))
    slots = [slot for slot in slots_of(package) if slot.name in row]
    for slot in reversed(slots):  # From the end, so that the places of the others stay true
        if not isinstance(slot.place, WordField):
            (start, end), text = slot.place, row[slot.name][0]
            around = f"\n{text_of(slot.paragraph)}"
            is_empty_line = not text and around[start] == around[end + 1 : end + 2] == "\n"
            splice(slot.paragraph, start, end + is_empty_line, text)
    for slot in slots:
        if isinstance(slot.place, WordField):
            shown = [piece.getparent() for piece in pieces_of(slot.place.elements)] + slot.place.elements
            look = next(each.find(W + "rPr") for each in shown if each is not None)
            slot.place.elements[0].addprevious(run(_switched(slot, *row[slot.name]), look))
            remove(slot.place.elements)
    for paragraph in dict.fromkeys(slot.paragraph for slot in slots):
        if not text_of(paragraph).strip():  # As Word does, so that an address has no empty second line
            drop_paragraph(package, paragraph)
    return package.to_bytes()


def _switched(slot: Slot, text: str, value: Any) -> str:
    """The text as a merge field's switches ask for it: a format, a letter case, and words before and after."""
    switches = [(found[1], found[2] or found[3] or "") for found in _SWITCH.finditer(slot.switches)] if text else []
    for switch, argument in switches:
        if (switch == "@" and isinstance(value, date)) or (switch == "#" and isinstance(value, int | float)):
            text = displayed(value, argument.replace("'", '"'))
    for switch, argument in switches:
        text = _CASES.get(argument.lower(), str)(text) if switch == "*" else text
    return dict(switches).get("b", "") + text + dict(switches).get("f", "")


def _file_pattern(pattern: str, template: Pathlike) -> str:
    suffix = copy_suffix(template)
    if re.search(r"\.[A-Za-z]{3,4}$", pattern):
        require_suffix(pattern, suffix, ".pdf")
        return pattern
    is_name = PLACEHOLDER.search(pattern.rpartition("/")[2])
    return pattern + suffix if is_name else str(Path(pattern, _NOT_IN_NAMES.sub("", Path(template).stem) + suffix))


def _file_name(pattern: str, row: _Row, number: str) -> Path:
    """A value never adds a folder, hides the file or makes a name that Windows refuses."""

    def safe(match: re.Match[str]) -> str:
        text = _NOT_IN_NAMES.sub("-", " ".join(row[name_in(match)][0].split())).strip(" .-") or f"row {number}"
        return f"_{text}" if _DEVICES.match(text) else text

    path = Path(PLACEHOLDER.sub(safe, pattern))
    stem = path.stem if PLACEHOLDER.search(pattern) else f"{path.stem}-{number}"
    *folders, stem = (part.encode()[:_MAX_NAME_BYTES].decode(errors="ignore") for part in (*path.parent.parts, stem))
    return Path(*folders, stem + path.suffix)
