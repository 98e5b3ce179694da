"""JSON and JSON Lines files that hold a list of records. Nested objects become columns like `user.name`."""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from .source import Grid, Key, Line, New, TableError, Text

_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")


class _Spelled(float):
    """A number that remembers that it was written 1.50."""

    __slots__ = ("text",)
    text: str

    def __str__(self) -> str:
        return self.text


def _spelled(text: str) -> float:
    if repr(plain := float(text)) == text:
        return plain
    number = _Spelled(text)
    number.text = text
    return number


def read(text: Text, name: str) -> Grid:
    _, records, _ = _load(text.content, name)
    keys = _keys(map(_flatten, records))
    names = [".".join(key) for key in keys]
    rows = [list(map(_flatten(record).get, keys)) for record in records]
    return Grid([names, *rows], text, keys=dict(zip(names, keys, strict=True)))


def rewritten(text: Text, name: str, lines: Iterable[Line]) -> str:
    content = text.content.replace(text.newline, "\n")
    document, records, line_each = _load(content, name)
    keys, body = _keys(map(_flatten, records)), iter(lines)
    heading = next(body)
    columns = heading.cells if heading.cells is not None else list(range(len(keys)))
    targets = [(column.text,) if isinstance(column, New) else keys[column] for column in columns]
    records[:] = [
        _record(line, {} if line.origin is None else records[line.origin - 1], keys, targets) for line in body
    ]
    style = _Style(content)
    if line_each:
        content = "\n".join(style.dump(record, None) for record in records) + content[len(content.rstrip()) :]
    else:
        content = style.dump(document, "" if style.indent else None) + content[len(content.rstrip()) :]
    return content.replace("\n", text.newline)


def created(keys: list[Key], rows: Iterable[Iterable[New]], line_each: bool) -> str:
    style, dumped = _Style('[\n  "": '), []
    for row in rows:
        record: dict[str, Any] = {}
        for key, cell in zip(keys, row, strict=True):
            _parent(record, key)[key[-1]] = _value(cell)
        dumped.append(style.dump(record, None) + "\n" if line_each else "\n  " + style.dump(record, "  "))
    return "".join(dumped) if line_each else "[" + ",".join(dumped) + "\n" * bool(dumped) + "]\n"


def _load(content: str, name: str) -> tuple[Any, list[dict[str, Any]], bool]:
    """The document, its list of records, and whether each record is a document of its own."""
    decoder, space = json.JSONDecoder(parse_float=_spelled, strict=False), re.compile(r"[\s\ufeff]*")
    documents = []
    position = 0
    try:
        while (position := space.match(content, position).end()) < len(content):  # type: ignore[union-attr]
            document, position = decoder.raw_decode(content, position)
            documents.append(document)
    except (ValueError, RecursionError) as error:
        raise TableError(f"{name} is not valid JSON: {error}.") from error
    line_each = len(documents) != 1 or (isinstance(documents[0], dict) and name.lower().endswith((".jsonl", ".ndjson")))
    document = documents if line_each else documents[0]
    if (records := _find_records(document)) is None:
        raise TableError(f"{name} holds no list of records: read it with json.load.")
    return document, records, line_each


def _find_records(value: Any) -> list[dict[str, Any]] | None:
    """The longest list of objects, which an API's answer wraps in something like {"data": [...]}."""
    if isinstance(value, list):
        return value if all(isinstance(item, dict) for item in value) else None
    inner = map(_find_records, value.values()) if isinstance(value, dict) else ()
    return max(filter(None, inner), key=len, default=None)


def _flatten(record: dict[str, Any], prefix: Key = ()) -> dict[Key, Any]:
    flat: dict[Key, Any] = {}
    for key, value in record.items():
        flat |= _flatten(value, (*prefix, key)) if isinstance(value, dict) else {(*prefix, key): value}
    return flat


def _keys(flat: Iterable[dict[Key, Any]]) -> list[Key]:
    return list(dict.fromkeys(key for row in flat for key in row))


def _record(line: Line, origin: dict[str, Any], keys: list[Key], targets: list[Key]) -> dict[str, Any]:
    if line.cells is None:
        return origin
    record, flat = _copied(origin), _flatten(origin)
    for key in flat.keys() - set(targets):
        del _parent(record, key)[key[-1]]
    for target, cell in zip(targets, line.cells, strict=True):
        if isinstance(cell, New):
            if cell.value is not None or len(target) == 1 or target in flat:
                _parent(record, target)[target[-1]] = _value(cell, flat.get(target))
        elif keys[cell] in flat:
            _parent(record, target)[target[-1]] = flat[keys[cell]]
    return record


def _copied(record: dict[str, Any]) -> dict[str, Any]:
    return {key: _copied(value) if isinstance(value, dict) else value for key, value in record.items()}


def _parent(record: dict[str, Any], key: Key) -> dict[str, Any]:
    for part in key[:-1]:
        if not isinstance(record.get(part), dict):
            record[part] = {}
        record = record[part]
    return record


def _value(cell: New, old: Any = None) -> Any:
    as_text = isinstance(cell.value, datetime) or (isinstance(old, str) and cell.value is not None)
    if not as_text and isinstance(cell.value, float) and _NUMBER.fullmatch(cell.text):
        return json.loads(cell.text, parse_float=_spelled)
    return cell.text if as_text else cell.value


class _Style:
    """Writes JSON with the indent, spacing and escapes of an existing file."""

    def __init__(self, content: str) -> None:
        indented = re.search(r"[\[{]\n([ \t]+)", content)
        self.indent = indented[1] if indented else ""
        self.inline_records = bool(re.search(r"\[\n[ \t]*\{.*\},?\n", content))
        self.space = " " if '": ' in content else ""
        self.ascii = content.isascii() and "\\u" in content

    def dump(self, value: Any, margin: str | None) -> str:
        """With no margin, on one line."""
        if isinstance(value, _Spelled):
            return value.text
        if not isinstance(value, dict | list) or not value:
            return json.dumps(value, ensure_ascii=self.ascii, default=str)
        inner = None if margin is None else margin + self.indent
        if isinstance(value, dict):
            items = [f"{self.dump(str(k), None)}:{self.space}{self.dump(v, inner)}" for k, v in value.items()]
        else:
            items = [self.dump(item, None if self.inline_records else inner) for item in value]
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        if margin is None:
            return opening + f",{self.space}".join(items) + closing
        return f"{opening}\n{inner}" + f",\n{inner}".join(items) + f"\n{margin}{closing}"
