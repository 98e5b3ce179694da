"""The entries, in SQLite, which is the truth. A store reads its own scope and the global one, and writes its own."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager

from offline_agent.memory.database import connect, database_path, transaction
from offline_agent.memory.entries import GLOBAL, Entry, Kind, storable

_USER = ""  # in the place of a run: the user's own entries outlast every undo
_SELECT = """SELECT kind, text, source, detail, scope, id, created,
    (SELECT count(*) FROM links WHERE entry = id AND role = 'used') FROM entries"""


class Store:
    def __init__(self, db: sqlite3.Connection, scope: str) -> None:
        self.db, self.scope = db, scope
        self.scopes = (scope, GLOBAL)

    def changing(self) -> AbstractContextManager[None]:
        """All that is written inside is kept, or none of it."""
        return transaction(self.db)

    def add(self, entry: Entry, run: str = _USER) -> tuple[int, bool]:
        """The entry's id, and whether it is new. A duplicate makes the one that is there the most recent."""
        identity, created = (self.scope, entry.kind, entry.key), entry.created or time.time()
        with self.changing():
            query = "SELECT id FROM entries WHERE scope = ? AND kind = ? AND key = ?"
            if known := self.db.execute(query, identity).fetchone():
                number = known[0]
                self.db.execute("UPDATE entries SET created = max(created, ?) WHERE id = ?", (created, number))
            else:
                values = (*identity, *map(storable, (entry.text, entry.source, entry.detail)), created)
                number = self.db.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid
            if entry.kind != "passage":
                self.db.execute("INSERT OR IGNORE INTO links VALUES (?, ?, 'taught')", (number, run))
        return number, not known

    def get(self, ids: Iterable[int]) -> list[Entry]:
        query = f"{_SELECT} WHERE id = ? AND +scope IN (?, ?)"
        return [Entry(*row) for number in ids for row in self.db.execute(query, (number, *self.scopes))]

    def entries(self, kind: Kind) -> list[Entry]:
        query = f"{_SELECT} WHERE scope IN (?, ?) AND kind = ? ORDER BY id"
        return [Entry(*row) for row in self.db.execute(query, (*self.scopes, kind))]

    def has(self, kind: Kind) -> bool:
        query = "SELECT 1 FROM entries WHERE scope IN (?, ?) AND kind = ?"
        return self.db.execute(query, (*self.scopes, kind)).fetchone() is not None

    def count(self, kind: Kind) -> int:
        query = "SELECT count(*) FROM entries WHERE scope IN (?, ?) AND kind = ?"
        return int(self.db.execute(query, (*self.scopes, kind)).fetchone()[0])

    def every_scope(self) -> list[str]:
        return [row[0] for row in self.db.execute("SELECT DISTINCT scope FROM entries")]

    def forget(self, ids: Iterable[int]) -> None:
        with self.changing():
            self.db.executemany("DELETE FROM entries WHERE id = ?", [(number,) for number in ids])

    def set_taught(self, run: str, entries: Sequence[Entry], used: Iterable[int] = ()) -> tuple[int, int]:
        """Make these all that a run has taught, and count what came and went. Another teacher keeps an entry."""
        with self.changing():
            before = self.taught_by(run)
            self.db.execute("DELETE FROM links WHERE run = ?", (run,))
            added = sum(self.add(entry, run)[1] for entry in entries)
            query = "INSERT OR IGNORE INTO links SELECT id, ?, 'used' FROM entries WHERE id = ?"
            self.db.executemany(query, [(run, number) for number in used])
            query = "SELECT 1 FROM links WHERE entry = ? AND role = 'taught'"
            orphans = [number for number in before if not self.db.execute(query, (number,)).fetchone()]
            self.forget(orphans)
        return added, len(orphans)

    def taught_by(self, run: str) -> list[int]:
        return [row[0] for row in self.db.execute("SELECT entry FROM links WHERE run = ? AND role = 'taught'", (run,))]

    def documents(self) -> dict[str, str]:
        """The stamp of each file of this scope, as it was when it was read."""
        return dict(self.db.execute("SELECT path, stamp FROM documents WHERE scope = ?", (self.scope,)))

    def stamp(self, passage: Entry) -> str:
        query = "SELECT stamp FROM documents WHERE scope = ? AND path = ?"
        return next((row[0] for row in self.db.execute(query, (passage.scope, passage.source))), "")

    def set_document(self, path: str, stamp: str | None, passages: Mapping[str, str] | None = None) -> bool:
        """Whether its passages changed. Those that did not keep their vectors. No stamp forgets the file.

        `passages` has the page of each text.
        """
        entries = (Entry("passage", text, path, page) for text, page in (passages or {}).items())
        wanted = {entry.key: entry for entry in entries}
        with self.changing():
            query = "SELECT key, id FROM entries WHERE scope = ? AND kind = 'passage' AND source = ?"
            held = dict(self.db.execute(query, (self.scope, path)))
            self.forget(held[key] for key in held.keys() - wanted.keys())
            for key, entry in wanted.items():
                if key in held:
                    self.db.execute("UPDATE entries SET detail = ? WHERE id = ?", (entry.page, held[key]))
                else:
                    self.add(entry)
            self.db.execute("DELETE FROM documents WHERE scope = ? AND path = ?", (self.scope, path))
            if stamp is not None:
                self.db.execute("INSERT INTO documents VALUES (?, ?, ?)", (self.scope, path, stamp))
        return held.keys() != wanted.keys()

    def setting(self, name: str) -> str | None:
        return next((row[0] for row in self.db.execute("SELECT value FROM settings WHERE name = ?", (name,))), None)

    def set_setting(self, name: str, value: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))


@contextmanager
def open_store(scope: str, *, create: bool = True) -> Iterator[Store]:
    """The user's memory. Without `create`, one that is not there yet stays so, and reads as empty."""
    path = database_path()
    with connect(path if create or path.exists() else None) as db:
        yield Store(db, scope)


def taught_by(run: str) -> list[int]:
    with open_store(GLOBAL, create=False) as store:
        return store.taught_by(run)


@contextmanager
def scratch_store() -> Iterator[Store]:
    with connect(None) as db:
        yield Store(db, GLOBAL)
