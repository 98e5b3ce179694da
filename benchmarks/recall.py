"""How well the memory finds and stays silent, and what a search costs.

    python benchmarks/recall.py quality DATA [--keep FILE] [--embedder NAME]
    python benchmarks/recall.py languages XQUAD [--embedder NAME]
    python benchmarks/recall.py speed DATA

DATA is a folder with pages.jsonl, pages-all.jsonl, queries.jsonl and off-topic.txt. The even lines of the last two
calibrate, and the odd lines are reported. XQUAD has a folder for each language, with documents/ and questions.jsonl.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import faiss
import numpy as np

from offline_agent.evals import Share
from offline_agent.memory import GLOBAL, Entry, Hit, Store, index_documents, select
from offline_agent.memory.calibration import Example, calibrate, read_examples
from offline_agent.memory.database import connect
from offline_agent.memory.passages import passages
from offline_agent.memory.search import THRESHOLDS, Searcher, open_searcher

LOWEST = 0.3
Judge = Callable[[str], list[Hit]]


def quality(data: Path, database: Path) -> None:
    requests = read_examples(data / "queries.jsonl")
    off_topic = [Example(line) for line in (data / "off-topic.txt").read_text().splitlines()]
    with connect(database) as db, open_searcher(store := Store(db, GLOBAL), hold=True, threads=1) as held:
        searcher = Searcher(store, held.encoders)  # held vectors would not see a rollback
        pages = database.with_suffix(".pages")
        pages.mkdir(exist_ok=True)
        for page in _pages(data / "pages.jsonl"):
            (pages / f"{page['name']}.md").write_text(page["text"])
        index_documents(store, pages, _quiet)
        searcher.index.fill(_quiet)
        searcher.set_threshold("passage", LOWEST)
        calibrated = calibrate(searcher, "passage", [*requests[::2], *off_topic[::2]])
        print(f"Calibrated on the even lines: {calibrated}. The default is {THRESHOLDS['passage']}.")
        print("On the odd lines: threshold, recall@3, off-topic silence, near-miss silence")
        judges: dict[str, Judge] = {"cosine alone": lambda query: _cosines(searcher, query), "ours": searcher.judge}
        for name, judge in judges.items():
            found = [(example, judge(example.query)) for example in requests[1::2]]
            noise = [judge(example.query) for example in off_topic[1::2]]
            near = []
            for example in requests[1::2]:
                with _without(store, example):
                    near.append(judge(example.query))
            for threshold in sorted({0.4, 0.45, 0.5, 0.55, 0.6, calibrated or LOWEST, THRESHOLDS["passage"]}):
                measures = (
                    [_recalls(example, _returned(hits, threshold)) for example, hits in found],
                    [not _returned(hits, threshold) for hits in noise],
                    [not _returned(hits, threshold) for hits in near],
                )
                print(f"{name:<14}{threshold:.2f}", *map(_share, measures), sep="   ", flush=True)


def languages(data: Path, database: Path) -> None:
    """How often a passage with the answer is among the best three, by vectors and words, with no threshold."""
    for folder in sorted(path for path in data.iterdir() if path.is_dir()):
        with connect(database) as db, open_searcher(store := Store(db, folder.name), hold=True, threads=1) as held:
            index_documents(store, folder / "documents", _quiet)
            searcher = Searcher(store, held.encoders, reranked=0)
            searcher.index.fill(_quiet)
            found = [
                any(asked["answer"] in hit.entry.text for hit in searcher.judge(asked["question"]))
                for asked in _pages(folder / "questions.jsonl")
                if asked["answer"]
            ]
            print(folder.name, f"{sum(found)} of {len(found)}", _share(found), sep="   ", flush=True)


def speed(data: Path, database: Path, size: int = 100_000) -> None:
    """In CPU time on one thread. The texts are real; embedding them all would take an hour, so the vectors are not."""
    queries = [example.query for example in read_examples(data / "queries.jsonl")[1::8]]
    texts = [text for page in _pages(data / "pages-all.jsonl") for text in passages(page["text"], prose=True)]
    with connect(database) as db, open_searcher(store := Store(db, GLOBAL), hold=True, threads=1) as searcher:
        encoders, vectors = searcher.encoders, np.random.default_rng(0).standard_normal((size, 384), np.float32)
        faiss.normalize_L2(vectors)
        with store.changing():
            for place, vector in enumerate(vectors):
                number, _ = store.add(Entry("passage", texts[place % len(texts)], f"{place // 6}.md"))
                db.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", (number, encoders.identity, vector.data))
        searcher.set_threshold("passage", 0.0)  # so that the reranker has its full work
        bare = faiss.IndexFlatIP(vectors.shape[1])
        bare.add(vectors)
        pairs: list[tuple[str, str]] = []
        rerank = encoders.rerank
        encoders.rerank = lambda given: pairs.extend(given) or rerank(given)
        searcher.judge(queries[0])
        ratios, cold, parts = [], [], []
        for query in queries:
            pairs.clear()
            ours = _seconds(lambda: select(searcher.judge(query), 5))  # noqa: B023
            flat = _seconds(lambda: bare.search(encoders.embed([query]), 24))  # noqa: B023
            reranking = _seconds(lambda: rerank(pairs))
            ratios.append(ours / (flat + reranking))
            cold.append(_seconds(lambda: Searcher(store, encoders).judge(query)) / (flat + reranking))  # noqa: B023
            parts.append((ours, flat, reranking))
        medians = (1000 * statistics.median(column) for column in zip(*parts, strict=True))
        print(
            f"{size:,} entries. Medians in ms: ours %.0f, embedding and flat search %.0f, reranking %.0f" % (*medians,)
        )
        print(f"Ours over bare: {statistics.median(ratios):.2f}")
        print(f"Reading the vectors from SQLite for this one query, over bare: {statistics.median(cold):.2f}")


def _pages(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text().split("\n") if line]


def _cosines(searcher: Searcher, query: str) -> list[Hit]:
    vector = searcher.encoders.embed([query])
    entries = searcher.store.get(searcher.index.nearest(vector, "passage", 40))
    cosines = searcher.index.vectors(entries) @ vector[0]
    return [Hit(entry, float(cosine), True, "") for entry, cosine in zip(entries, cosines, strict=True)]


def _returned(hits: Sequence[Hit], threshold: float) -> list[Entry]:
    """What `memory search` prints."""
    return [hit.entry for hit in select([replace(hit, kept=hit.score >= threshold) for hit in hits], 5) if hit.kept]


def _recalls(example: Example, entries: Sequence[Entry]) -> bool:
    return any(map(example.accepts, list({entry.source: entry for entry in entries}.values())[:3]))


@contextmanager
def _without(store: Store, example: Example) -> Iterator[None]:
    store.db.execute("BEGIN")
    for path in store.documents():
        if Path(path).stem in example.accept:
            store.set_document(path, None)
    yield
    store.db.rollback()


def _share(outcomes: Sequence[bool]) -> str:
    low, high = Share(count=sum(outcomes), of=len(outcomes)).interval
    return f"{sum(outcomes) / len(outcomes):.2f} ({low:.2f} to {high:.2f})"


def _seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _quiet(stage: str, done: int, total: int) -> None:
    pass


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    measures = {"quality": quality, "languages": languages, "speed": speed}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, help="a database file, so that the pages are embedded only once")
    parser.add_argument("--embedder", help="one that `setup --embedder` fetched, or an absolute path")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        database = given.keep or Path(scratch, "memory.db")
        if given.embedder:
            with connect(database) as db:
                Store(db, GLOBAL).set_setting("embedder", given.embedder)
        measures[given.measure](given.data, database)
