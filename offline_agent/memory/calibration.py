"""Finding the thresholds from labelled queries."""

import math
import os
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.memory.embedder import Encoders
from offline_agent.memory.entries import KINDS, Entry, Kind
from offline_agent.memory.search import Searcher
from offline_agent.memory.selection import select
from offline_agent.memory.store import scratch_store
from offline_agent.memory.transfer import json_lines

_LOST, _SILENT = 0.05, 0.97
_ENOUGH = 10
_NOTHING = -1.0


@dataclass(frozen=True)
class Example:
    query: str
    accept: frozenset[str] = frozenset()  # ids, paths or names of files; with none, silence is right

    def accepts(self, entry: Entry) -> bool:
        name = os.path.basename(entry.source)
        return bool(self.accept & {str(entry.id), entry.source, name, os.path.splitext(name)[0]})


def read_examples(path: Path) -> list[Example]:
    examples = []
    for number, record in json_lines(path):
        query, accept = record.get("query"), record.get("accept", [])
        if not isinstance(query, str) or not query.strip() or not isinstance(accept, list):
            raise UserError(f'Line {number} of {path} is not like {{"query": "...", "accept": ["a.md", 12]}}: mend it.')
        examples.append(Example(query, frozenset(map(str, accept))))
    return examples


def calibrate(
    searcher: Searcher, kind: Kind, examples: Sequence[Example], tick: Callable[[], None] = lambda: None
) -> float | None:
    """The highest threshold that keeps 95% of the answers found, or that silences 97% of the unanswerable if higher.

    None if too few of the answers are of this kind.
    """
    answers, noise = [], []
    for example in examples if searcher.store.has(kind) else ():
        tick()
        wordings = searcher.wordings(example.query)
        vectors = searcher.encoders.embed(wordings)
        hits = searcher.scored(wordings, vectors, searcher.candidates(wordings, vectors, kind), _NOTHING)
        kept = [hit for hit in select(hits, 5) if hit.kept]
        if not example.accept:
            noise.append(max((hit.score for hit in kept), default=_NOTHING))
        elif right := [hit.score for hit in kept if example.accepts(hit.entry)]:
            answers.append(max(right))
    if len(answers) < _ENOUGH:
        return None
    silent = sorted(noise)[math.ceil(_SILENT * len(noise)) - 1] + 0.01 if noise else _NOTHING
    return round(max(sorted(answers)[int(_LOST * len(answers))], silent), 2)


def built_in_thresholds(encoders: Encoders) -> dict[Kind, float]:
    """From the examples that come with the program."""
    labelled = tomllib.loads((resources.files(__package__) / "examples.toml").read_text(encoding="utf-8"))
    thresholds = {}
    with scratch_store() as store:
        searcher = Searcher(store, encoders, hold=True, reranked=3)  # few examples are near any one query
        for kind in KINDS:
            examples = [Example(query) for query in labelled["unrelated"]]
            for place, (text, *queries) in enumerate(labelled[kind]):
                number, _ = store.add(Entry(kind, text, f"example {place}"))
                examples += [Example(query, frozenset([str(number)])) for query in queries]
            searcher.index.fill(lambda *_: None)
            if (threshold := calibrate(searcher, kind, examples)) is None:
                raise UserError(f"{encoders.name} finds too few of the examples' answers: choose another embedder.")
            thresholds[kind] = threshold
    return thresholds
