"""Searching files that are not indexed. Their words pick a few passages, and only those are embedded."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.memory.documents import UnreadableError, is_document, read_passages
from offline_agent.memory.entries import Entry, storable
from offline_agent.memory.index import matching
from offline_agent.memory.search import open_searcher
from offline_agent.memory.selection import Hit
from offline_agent.memory.store import scratch_store
from offline_agent.memory.words import coverage, stems

_SECONDS = 15.0
_CANDIDATES = 24
_ENOUGH_WORDS = 0.5


def search_files(files: Mapping[str, Path], query: str) -> list[Hit]:
    """`files` by the names to cite. Those named like the query are read first, in case the time runs out."""
    deadline, wanted = time.monotonic() + _SECONDS, stems(query)
    with scratch_store() as store:
        for name in sorted(filter(is_document, files), key=lambda name: -coverage(query, name)):
            if (left := deadline - time.monotonic()) <= 0:
                break
            with suppress(UnreadableError):
                passages = [text for text in read_passages(files[name], left) if wanted & stems(text)]
                store.set_document(storable(name), "", passages)
        entries = store.get(matching(store, query, "passage", _CANDIDATES))
        try:
            with open_searcher(store) as searcher:
                hits = searcher.among(query, entries)
        except UserError:
            hits = [_by_words(query, entry) for entry in entries]
    # Their ids are not the memory's.
    return [replace(hit, entry=replace(hit.entry, id=0)) for hit in hits]


def _by_words(query: str, entry: Entry) -> Hit:
    share = round(coverage(query, entry.text), 2)
    return Hit(entry, share, share >= _ENOUGH_WORDS, "the share of the query's words, as there is no embedder")
