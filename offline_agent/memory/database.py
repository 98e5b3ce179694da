"""The SQLite file: its schema, its transactions, and what is said when it cannot be used."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.memory.words import TOKENIZER

VERSION = 1
_WAIT = 30.0
_SCHEMA = f"""
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT, scope TEXT NOT NULL, kind TEXT NOT NULL, key BLOB NOT NULL,
    text TEXT NOT NULL, source TEXT NOT NULL, detail TEXT NOT NULL, created REAL NOT NULL, UNIQUE (scope, kind, key));

CREATE INDEX entries_by_source ON entries (scope, kind, source);

CREATE INDEX entries_in_order ON entries (scope, kind);

CREATE TABLE vectors (
    entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE, embedder TEXT NOT NULL, vector BLOB NOT NULL);

CREATE INDEX vectors_by_embedder ON vectors (embedder);

CREATE TABLE links (
    entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE, run TEXT NOT NULL, role TEXT NOT NULL,
    PRIMARY KEY (entry, role, run)) WITHOUT ROWID;

CREATE INDEX links_by_run ON links (run);

CREATE TABLE documents (scope TEXT NOT NULL, path TEXT NOT NULL, stamp TEXT NOT NULL, PRIMARY KEY (scope, path));

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE VIRTUAL TABLE words USING fts5 (
    text, content = entries, content_rowid = id, tokenize = '{TOKENIZER}');

CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
    INSERT INTO words (rowid, text) VALUES (new.id, new.text); END;

CREATE TRIGGER entry_removed AFTER DELETE ON entries BEGIN
    INSERT INTO words (words, rowid, text) VALUES ('delete', old.id, old.text); END;
"""


def database_path() -> Path:
    return home_dir() / "memory.db"


@contextmanager
def connect(path: Path | None) -> Iterator[sqlite3.Connection]:
    """With no path, a database that lasts as long as the connection.

    It keeps SQLite's rollback journal: a write-ahead log fails on the network drives where homes often are.
    """
    try:
        with closing(sqlite3.connect(path or ":memory:", timeout=_WAIT, isolation_level=None)) as db:
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")
            if _version(db) == 0:
                _create(db)
            if _version(db) > VERSION:
                raise UserError(f"The memory in {path} was made by a newer offline-agent: upgrade to open it.")
            try:
                yield db
            except sqlite3.DatabaseError as error:
                if not mend_words(db, error):
                    raise
                raise UserError("The memory's index of words was damaged, and has been rebuilt: try again.") from error
    except sqlite3.DatabaseError as error:
        cause = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if cause in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            fix = "restore it from a backup, or move it away and use `offline-agent memory import`"
        elif cause == sqlite3.SQLITE_BUSY:
            fix = "wait for the other offline-agent to end"
        elif isinstance(error, sqlite3.OperationalError):
            fix = "check the disk's space and the file's permissions"
        else:
            raise
        raise UserError(f"Cannot use the memory in {path} ({error}): {fix}.") from error


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Takes the write lock first, so that two writers wait for each other instead of failing halfway."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def mend_words(db: sqlite3.Connection, error: sqlite3.DatabaseError) -> bool:
    """Rebuild the index of words, if the error is its fault."""
    if damaged := getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_CORRUPT_VTAB:
        db.execute("INSERT INTO words (words) VALUES ('rebuild')")
    return damaged


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _create(db: sqlite3.Connection) -> None:
    with transaction(db):
        if _version(db) == 0:  # unless another process was quicker
            for statement in _SCHEMA.split("\n\n"):
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {VERSION}")
