"""Facts and indexed documents. No folder stands for those that every folder sees."""

import os
from collections import Counter
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Literal

from pydantic import NonNegativeInt

from offline_agent.errors import UserError
from offline_agent.memory import GLOBAL, Entry, Store, fact, index_documents, is_stale, open_store, scope_of, select
from offline_agent.web.desk import Desk
from offline_agent.web.errands import Errand
from offline_agent.web.paging import page_of

_PAGE, _MOST_HITS, _MOST_SKIPPED = 25, 8, 20


def entries(
    desk: Desk, folder: str | None, kind: Literal["fact", "experience", "passage"], page: NonNegativeInt = 0
) -> dict[str, Any]:
    """Passages are counted by their document."""
    with _opened(desk, folder) as store:
        found = store.entries(kind)[::-1]
    if kind == "passage":
        counts = Counter((entry.source, not entry.scope) for entry in found)
        items = [{"source": source, "everywhere": shared, "passages": n} for (source, shared), n in counts.items()]
    else:
        items = [_shown(entry) for entry in found]
    return page_of(items, page, _PAGE)


def add(desk: Desk, folder: str | None, text: str) -> bool:
    """Whether it is new."""
    entry = fact(text, "user")
    with _opened(desk, folder, create=True) as store:
        return store.add(entry)[1]


def search(desk: Desk, folder: str | None, query: str) -> list[dict[str, Any]]:
    from offline_agent.memory.search import open_searcher

    with _opened(desk, folder) as store, open_searcher(store) as searcher:
        searcher.index.fill(lambda *_: None)
        hits = [hit for hit in select(searcher.judge(query), _MOST_HITS) if hit.kept]
        return [_shown(hit.entry) | {"stale": is_stale(store, hit.entry)} for hit in hits]


def index(desk: Desk, folder: str | None, documents: str) -> None:
    root = desk.chosen(documents)

    def work(errand: Errand) -> None:
        from offline_agent.memory.search import open_searcher

        with _opened(desk, folder, create=True) as store, open_searcher(store) as searcher:
            done = index_documents(store, root, errand.progress, desk.settings.sandbox.kind)
            searcher.index.fill(errand.progress)
        counts = {"read": done.read, "unchanged": done.unchanged, "skipped": len(done.skipped)}
        found = ", ".join(f"{number:,} {what}" for what, number in counts.items() if number)
        errand.results.append(f"Documents in {root.name}: {found or 'none. Choose another folder'}.")
        for path, why in done.skipped[:_MOST_SKIPPED]:
            errand.results.append(f"Skipped {os.path.relpath(path, root)}: {why}.")

    desk.errands.start("index", work)


def forget(desk: Desk, folder: str | None, id: int | None = None, document: str | None = None) -> None:
    with _opened(desk, folder) as store:
        if document in store.documents():
            store.set_document(str(document), None)
        elif id and 0 < id < 2**63 and store.get([id]):
            store.forget([id])
        else:
            raise UserError("That is forgotten already: reload the page.")


def _opened(desk: Desk, folder: str | None, *, create: bool = False) -> AbstractContextManager[Store]:
    return open_store(GLOBAL if folder is None else scope_of(Path(desk.chosen(folder))), create=create)


def _shown(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "kind": entry.kind,
        "text": entry.text,
        "source": entry.located(entry.source),
        "everywhere": not entry.scope,
    }
