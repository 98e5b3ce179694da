"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from .source import Grid, Line, New, Row, Text

_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
_SEPARATORS = ("\t", ";", "|", ",")  # The less likely inside a value, the earlier.
_ALIGNED = "  "  # Stands for any run of two or more spaces.
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 1 << 19


def read(text: Text, name: str) -> Grid:
    declaration, content = _split_declaration(text)
    separator = declaration[1] if declaration else _sniff(content[:_SAMPLE_CHARACTERS], name)
    return Grid(_rows(content, separator), text, separator)


def write(grid: Grid, lines: list[Line]) -> bytes:
    assert grid.text is not None
    declaration, content = _split_declaration(grid.text)
    separator, records = grid.separator or ",", list(_records(content, grid.separator))
    middle = records[len(records) // 2][0] if records else []
    quote_all = bool(middle) and all(field.startswith('"') for field in middle)
    written = []
    for line in lines:
        fields, spelled, end = ([], "", "") if line.origin is None else records[line.origin]
        if line.cells is not None:
            spelled = separator.join(
                quote(cell.text, separator, quote_all) if isinstance(cell, New) else "".join(fields[cell : cell + 1])
                for cell in line.cells
            )
        written += [spelled, end or grid.text.newline]
    if records and not records[-1][2]:
        written = written[:-1]
    return grid.text.encode((declaration[0] if declaration else "") + "".join(written))


def quote(text: str, separator: str, always: bool = False) -> str:
    if always or separator in text or any(special in text for special in '"\r\n'):
        return '"' + text.replace('"', '""') + '"'
    return text


def _split_declaration(text: Text) -> tuple[re.Match[str] | None, str]:
    declaration = _DECLARED.match(text.content)
    return declaration, text.content[declaration.end() if declaration else 0 :]


def _rows(content: str, separator: str | None) -> list[Row]:
    if separator and separator in _SEPARATORS:
        lines = io.TextIOWrapper(
            io.BytesIO(content.encode(errors="surrogatepass")), "utf-8", "surrogatepass", newline=""
        )
        shared: dict[str, str] = {}  # Most cells repeat, and one copy of each halves the memory.
        try:
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
            return [list(map(shared.setdefault, row, row)) for row in reader]
        except csv.Error:
            pass  # A stray quote. Without `strict`, the csv module would swallow the rows after it.
    return [[_unquote(field) for field in fields] for fields, _, _ in _records(content, separator)]


def _records(content: str, separator: str | None) -> Iterator[tuple[list[str], str, str]]:
    """Each record's fields with their quotes, its whole text, and its line end."""
    gap = {None: "(?!)", _ALIGNED: " {2,}", " ": " +"}.get(separator) or re.escape(separator or "")
    indent = " *" if separator in (" ", _ALIGNED) else ""
    quoted, bare = r' *"[^"]*(?:""[^"]*)*" *?', r"[^\r\n]*?"
    pattern = re.compile(rf"{indent}({quoted}|{bare})(?:({gap})|(\r\n|\r|\n|\Z))")
    start = position = 0
    fields: list[str] = []
    while (position < len(content) or fields) and (match := pattern.match(content, position)):
        fields.append(match[1])
        position = match.end()
        if match[3] is not None:
            yield fields, content[start : match.start(3)], match[3]
            start, fields = position, []


def _unquote(field: str) -> str:
    quoted = re.fullmatch(r' *"([^"]*(?:""[^"]*)*)" *', field)
    return quoted[1].replace('""', '"') if quoted else field


def _sniff(sample: str, name: str) -> str | None:
    """The separator that gives the most rows of one width; None for a single column."""
    scores = {separator: _agreeing_rows(sample, separator) for separator in _SEPARATORS}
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
