"""Export and import: a header, then a JSON object a line. Vectors are left out, so any embedder can take it."""

import json
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from offline_agent.decoding import NotTextError, decode
from offline_agent.errors import UserError
from offline_agent.memory.entries import KINDS, Entry, Kind
from offline_agent.memory.store import Store

VERSION = 1
_FORMAT = "offline-agent-memory"


class _Line(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    kind: Kind = "fact"
    text: str = Field(pattern=r"\S", max_length=100_000)
    source: str = "user"
    detail: str = ""
    created: float = Field(default=0.0, ge=0, lt=1e11)


def export_lines(store: Store) -> Iterator[str]:
    """Of the store's own scope only, so that a global entry does not come back as one workspace's."""
    yield json.dumps({"format": _FORMAT, "version": VERSION})
    for kind in KINDS:
        for entry in store.entries(kind):
            if entry.scope == store.scope:
                yield json.dumps({name: getattr(entry, name) for name in _Line.model_fields})


def json_lines(path: Path) -> Iterator[tuple[int, dict[str, object]]]:
    try:
        text = decode(path.read_bytes()).text
    except OSError as error:
        raise UserError(f"Cannot read {path} ({error.strerror}): check the name.") from error
    except NotTextError as error:
        raise UserError(f"{path} is not text: give a file with a JSON object on each line.") from error
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if line.strip():
            try:
                yield number, {**json.loads(line)}
            except (ValueError, TypeError, RecursionError) as error:
                raise UserError(f"Line {number} of {path} is not a JSON object: mend or remove it.") from error


def read_export(path: Path) -> list[Entry]:
    entries = []
    for number, record in json_lines(path):
        if record.get("format") == _FORMAT:
            if record.get("version") != VERSION:
                raise UserError(f"{path} is from a newer offline-agent: upgrade to import it.")
            continue
        try:
            entries.append(Entry(**_Line.model_validate(record).model_dump()))
        except ValidationError as error:
            problem = error.errors()[0]
            raise UserError(
                f"Line {number} of {path} is not an entry ({problem['loc'][0]}: {problem['msg'].lower()}), so nothing "
                "was imported: mend or remove it."
            ) from error
    return entries


def import_entries(store: Store, entries: list[Entry]) -> int:
    """All or none. Returns how many were new."""
    with store.changing():
        # Known as documents, so that indexing their folder replaces or forgets them.
        for path in {entry.source for entry in entries if entry.kind == "passage"} - store.documents().keys():
            store.set_document(path, "")
        return sum(store.add(entry)[1] for entry in entries)
