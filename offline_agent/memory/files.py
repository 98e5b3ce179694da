"""Searching files that are not indexed. Their words pick a few passages, and only those are embedded."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.memory.documents import is_document, read_all
from offline_agent.memory.entries import Entry, storable
from offline_agent.memory.index import matching
from offline_agent.memory.search import open_searcher
from offline_agent.memory.selection import Hit
from offline_agent.memory.store import scratch_store
from offline_agent.memory.words import coverage, stems
from offline_agent.sandbox import Kind

_SECONDS = 15.0
_CANDIDATES = 24
_ENOUGH_WORDS = 0.5


def search_files(files: Mapping[str, Path], query: str, sandbox: Kind = "auto") -> list[Hit]:
    """`files` by the names to cite. Those named like the query are read first, in case the time runs out."""
    ranked = sorted(filter(is_document, files), key=lambda name: -coverage(query, name))
    names, wanted = {files[name]: name for name in ranked}, stems(query)
    with scratch_store() as store:
        # One scan would use up the time.
        for contents in read_all(list(names), sandbox, ocr=False, seconds=_SECONDS):
            passages = {text: page for text, page in contents.passages.items() if wanted & stems(text)}
            store.set_document(storable(names[contents.path]), "", passages)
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
