"""CSV and its relatives."""

import io
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from .source import Grid, Line, New, Row, TableError, Text

_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
SEPARATORS = ("\t", ";", "|", ",")  # The less likely inside a value, the earlier.
_ALIGNED = "  "  # Stands for any run of two or more spaces.
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 1 << 19
_MAX_LINES = 1_500_000
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_QUOTED = re.compile(r' *"([^"]*(?:""[^"]*)*)" *')
_NEEDS_QUOTES = re.compile(r'["\r\n]')


def read(text: Text, name: str) -> Grid:
    declaration, content = _split_declaration(text)
    if content.count(text.newline) > _MAX_LINES:
        raise TableError(f"{name} has over {_MAX_LINES:,} lines: use pandas.read_csv with chunksize=100000.")
    separator = declaration[1] if declaration else _sniff(content[:_SAMPLE_CHARACTERS], name)
    return Grid(list(_rows(content, separator)), text, separator)


def rewritten(text: Text, separator: str | None, lines: Iterable[Line], wanted: str | None = None) -> str:
    """The file's text with these lines, and with another separator if one is `wanted`."""
    declaration, content = _split_declaration(text)
    records, ends = [], []
    for _, spelled, end in _records(content, separator):
        records.append(spelled)
        ends.append(sys.intern(end))
    middle = _fields(records[len(records) // 2], separator) if records else []
    quote_all = bool(middle) and all(field.startswith('"') for field in middle)
    mark, converts = wanted or separator or ",", wanted not in (None, separator)
    written = io.StringIO(newline="")
    written.write(declaration[0].replace(declaration[1], mark, 1) if declaration else "")
    end = ""
    for origin, cells in lines:
        spelled = "" if origin is None else records[origin]
        if cells is not None or converts:
            fields = _fields(spelled, separator)
            fields = [quote(_unquote(field), mark, quote_all) for field in fields] if converts else fields
            spelled = mark.join(
                quote(cell.text, mark, quote_all) if isinstance(cell, New) else "".join(fields[cell : cell + 1])
                for cell in (range(len(fields)) if cells is None else cells)
            )
        written.write(end + spelled)
        end = (origin is not None and ends[origin]) or text.newline
    written.write("" if ends and not ends[-1] else end)
    return written.getvalue()


def created(rows: Iterable[Iterable[str]], separator: str, newline: str) -> str:
    written = io.StringIO(newline="")
    for row in rows:
        # An empty line is no row to most programs.
        written.write((separator.join([quote(text, separator) for text in row]) or '""') + newline)
    return written.getvalue()


def quote(text: str, separator: str, always: bool = False) -> str:
    if always or separator in text or _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text


def _split_declaration(text: Text) -> tuple[re.Match[str] | None, str]:
    declaration = _DECLARED.match(text.content)
    return declaration, text.content[declaration.end() if declaration else 0 :]


def _rows(content: str, separator: str | None) -> Iterator[Row]:
    shared: dict[str, str] = {}  # Most cells repeat, and one copy of each halves the memory.
    for fields, spelled, _ in _records(content, separator):
        cells = list(map(_unquote, fields)) if '"' in spelled else fields
        yield list(map(shared.setdefault, cells, cells)).copy()  # A copy has no room to spare.
        if len(shared) > 200_000:
            shared.clear()


def _fields(record: str, separator: str | None) -> list[str]:
    if separator in SEPARATORS and '"' not in record:
        return record.split(separator)
    return next((fields for fields, _, _ in _records(record, separator)), [])


def _records(content: str, separator: str | None) -> Iterator[tuple[list[str], str, str]]:
    """Each record's fields with their quotes, its whole text, and its line end.

    The csv module keeps neither the quotes nor the line ends, and after a stray quote it swallows rows.
    """
    gap = {None: "(?!)", _ALIGNED: " {2,}", " ": " +"}.get(separator) or re.escape(separator or "")
    spaced = separator in (" ", _ALIGNED)
    quoted, bare = r' *"[^"]*(?:""[^"]*)*" *?', r"[^\r\n]*?"
    pattern = re.compile(rf"{' *' * spaced}({quoted}|{bare})(?:({gap})|(\r\n|\r|\n|\Z))")
    position = 0
    while position < len(content) and (line := _LINE.match(content, position)):
        if separator and not spaced and '"' not in line[1]:
            yield line[1].split(separator), line[1], line[2]
            position = line.end()
            continue
        fields = []
        for match in pattern.finditer(content, position):
            fields.append(match[1])
            if match[3] is not None:
                break
        yield fields, content[position : match.start(3)], match[3]
        position = match.end()


def _unquote(field: str) -> str:
    quoted = _QUOTED.fullmatch(field)
    return quoted[1].replace('""', '"') if quoted else field


def _sniff(sample: str, name: str) -> str | None:
    """The separator that gives the most rows of one width; None for a single column."""
    scores = {separator: _agreeing_rows(sample, separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best] and not (best == "," and _is_one_column_with_commas(sample)):
        return best
    lines = [line for line in sample.splitlines()[:_SAMPLE_ROWS] if line.strip()]
    if len(lines) > 1 and not name.lower().endswith((".csv", ".tsv")):
        if _agreeing_rows(sample, _ALIGNED) >= 0.7 * len(lines):
            return _ALIGNED
        if _agreeing_rows(sample, " ") == len(lines) and re.search(r"\d", sample):
            return " "
    return None


def _agreeing_rows(sample: str, separator: str) -> int:
    records = islice(_records(sample, separator), _SAMPLE_ROWS)
    # A quote left inside a field's end shows that the split fell within a quoted value.
    widths = [
        1 if any(field.count('"') == 1 and field.strip().startswith('"') for field in fields) else len(fields)
        for fields, spelled, _ in records
        if spelled.strip()
    ]
    split = [width for width in widths if width > 1]
    if not split:
        return 0
    titles = widths.index(split[0])
    if titles and (len(split) < 2 or 2 * len(split) <= len(widths) - titles):
        return 0
    return Counter(split).most_common(1)[0][1]


def _is_one_column_with_commas(sample: str) -> bool:
    """A heading with no comma, then nothing but values like `1,5` or `Smith, Ann`."""
    first, *rest = sample.strip().splitlines()[:_SAMPLE_ROWS]
    value = re.compile(r"[^\w,]*\d[\d. ]*(,\d+)?[^\w,]*|[^\d,]+(, [^\d,]+)?")
    return "," not in first and bool(rest[0]) and all(value.fullmatch(line) for line in rest if line)
