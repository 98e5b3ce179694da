"""Finding entries by their vectors and by their words. Both indexes are made from the entries, and can be again.

The FAISS index is never written to disk, so it cannot be stale or damaged, or hold what was forgotten.
"""

import sqlite3
from collections.abc import Iterator, Sequence

import faiss
import numpy as np

from offline_agent.catalog import Progress
from offline_agent.memory.bert import Floats
from offline_agent.memory.database import mend_words
from offline_agent.memory.embedder import Encoders
from offline_agent.memory.entries import KINDS, Entry, Kind
from offline_agent.memory.passages import gist
from offline_agent.memory.store import Store
from offline_agent.memory.words import keywords

_SHARD, _BATCH = 4096, 128
_MOST_WORDS, _MOST_MATCHES = 32, 3000


class Index:
    """With `hold`, the vectors stay in memory for the next query. Otherwise only one shard at a time is there."""

    def __init__(self, store: Store, encoders: Encoders, *, hold: bool = False) -> None:
        self._store, self._db, self._encoders, self._hold = store, store.db, encoders, hold
        self._held: dict[Kind, tuple[object, list[faiss.Index]]] = {}

    def fill(self, progress: Progress, most: int | None = None) -> int:
        """Embed the entries that this embedder has not, facts first, and say how many are left."""
        query = """SELECT id FROM entries WHERE scope IN (?, ?) AND kind = ? AND NOT EXISTS (
            SELECT 1 FROM vectors INDEXED BY vectors_by_embedder WHERE embedder = ? AND entry = id)"""
        scopes, identity = self._store.scopes, self._encoders.identity
        lacking = [row[0] for kind in KINDS for row in self._db.execute(query, (*scopes, kind, identity))]
        wanted = lacking[:most]
        for done in range(0, len(wanted), _BATCH):
            progress("Embedding", done, len(wanted))
            if entries := self._store.get(wanted[done : done + _BATCH]):
                self.vectors(entries)
        return len(lacking) - len(wanted)

    def vectors(self, entries: Sequence[Entry]) -> Floats:
        """Any that is missing is made now, and kept."""
        identity = self._encoders.identity
        query = "SELECT entry, vector FROM vectors WHERE entry = ? AND +embedder = ?"
        known = dict(row for entry in entries for row in self._db.execute(query, (entry.id, identity)))
        if new := [entry for entry in entries if entry.id not in known]:
            made = self._encoders.embed([gist(entry.text) for entry in new])
            known |= {entry.id: vector.astype("<f4").tobytes() for entry, vector in zip(new, made, strict=True)}
            with self._store.changing():
                query = "INSERT OR REPLACE INTO vectors SELECT id, ?, ? FROM entries WHERE id = ?"
                self._db.executemany(query, [(identity, known[entry.id], entry.id) for entry in new])
        return _matrix([known[entry.id] for entry in entries])

    def nearest(self, vectors: Floats, kind: Kind, count: int) -> list[int]:
        """To any of these."""
        found: list[tuple[float, int]] = []
        faiss.omp_set_num_threads(1)
        for shard in self._shards(kind):
            scores, ids = shard.search(vectors, min(count, shard.ntotal))
            found += zip(scores.ravel().tolist(), ids.ravel().tolist(), strict=True)
        return list(dict.fromkeys(number for _, number in sorted(found, reverse=True) if number >= 0))[:count]

    def _shards(self, kind: Kind) -> Iterator[faiss.Index]:
        if not self._hold:
            return self._load(kind)
        version = self._db.execute("PRAGMA data_version").fetchone(), self._db.total_changes
        if kind not in self._held or self._held[kind][0] != version:
            self._held[kind] = version, list(self._load(kind))
        return iter(self._held[kind][1])

    def _load(self, kind: Kind) -> Iterator[faiss.Index]:
        query = """SELECT id, vector FROM entries CROSS JOIN vectors ON entry = id
            WHERE scope IN (?, ?) AND kind = ? AND +embedder = ?"""
        rows = self._db.execute(query, (*self._store.scopes, kind, self._encoders.identity))
        while batch := rows.fetchmany(_SHARD):
            ids, blobs = zip(*batch, strict=True)
            vectors = _matrix(blobs)
            shard = faiss.IndexIDMap(faiss.IndexFlatIP(vectors.shape[1]))
            shard.add_with_ids(vectors, np.array(ids, np.int64))
            yield shard


def matching(store: Store, query: str, kind: Kind, count: int) -> list[int]:
    """The entries with the most of the query's rarer words. A damaged index of words is rebuilt."""
    try:
        return _matching(store, query, kind, count)
    except sqlite3.DatabaseError as error:
        if not mend_words(store.db, error):
            raise
    return _matching(store, query, kind, count)


def _matching(store: Store, query: str, kind: Kind, count: int) -> list[int]:
    phrases = [f'"{word}"' for word in keywords(query)[:_MOST_WORDS]]
    # Ranking costs time for each match, and a word that thousands of entries have says little.
    counting = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    rare = [one for one in phrases if store.db.execute(counting, (one, _MOST_MATCHES)).fetchone()[0] < _MOST_MATCHES]
    if not rare:
        return []
    ranking = """SELECT id FROM words CROSS JOIN entries ON id = words.rowid
        WHERE words MATCH ? AND scope IN (?, ?) AND kind = ? ORDER BY bm25(words) LIMIT ?"""
    return [row[0] for row in store.db.execute(ranking, (" OR ".join(rare), *store.scopes, kind, count))]


def _matrix(blobs: Sequence[bytes]) -> Floats:
    return np.frombuffer(b"".join(blobs), "<f4").reshape(len(blobs), -1)
