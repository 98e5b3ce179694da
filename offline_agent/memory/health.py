"""Whether the memory works here."""

from offline_agent.memory.entries import GLOBAL
from offline_agent.memory.store import open_store


def probe() -> str:
    """One line on what works. The UserError has the cause and the fix."""
    from offline_agent.memory.search import open_searcher

    with open_store(GLOBAL, create=False) as store, open_searcher(store) as searcher:
        size = searcher.encoders.embed(["a probe"]).shape[1]
        searcher.encoders.rerank([("a probe", "a passage")])
        count = store.db.execute("SELECT count(*) FROM entries").fetchone()[0]
        return f"{searcher.encoders.name} ({size} dimensions) and its reranker; {count} entries"
