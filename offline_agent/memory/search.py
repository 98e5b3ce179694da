"""Scoring entries against a query: vectors and words find the candidates, and a cross-encoder reads the best."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from offline_agent.memory.bert import Floats
from offline_agent.memory.embedder import Encoders
from offline_agent.memory.entries import KINDS, Entry, Kind
from offline_agent.memory.index import Index, matching
from offline_agent.memory.models import DEFAULT_EMBEDDER
from offline_agent.memory.passages import gist
from offline_agent.memory.selection import Hit
from offline_agent.memory.store import Store
from offline_agent.memory.words import coverage, in_general

# Calibrated for the default embedder: passages by benchmarks/recall.py, the others on the built-in examples.
THRESHOLDS: Mapping[Kind, float] = {"fact": 0.37, "experience": 0.57, "passage": 0.45}
_NEAREST, _MATCHING, _RERANKED, _SHOWN = 24, 8, 14, 3
# A score is the cosine, plus the share of the query's words and the cross-encoder's logit at these weights.
_WORDS, _RERANKER, _HIGHEST_LOGIT = 0.15, 0.01, 11.0
_LONGEST_QUERY = 500
# Among more facts, the best chance match is better. So each tenfold of them beyond a few costs every fact this much.
_FEW_FACTS, _CROWDING = 25, 0.1


class Searcher:
    def __init__(self, store: Store, encoders: Encoders, *, hold: bool = False, reranked: int = _RERANKED) -> None:
        self.store, self.encoders, self._reranked = store, encoders, reranked
        self.index = Index(store, encoders, hold=hold)

    @property
    def thresholds(self) -> dict[Kind, float]:
        return {kind: json.loads(self.store.setting(self._name(kind)) or str(THRESHOLDS[kind])) for kind in KINDS}

    @property
    def is_calibrated(self) -> bool:
        return self.encoders.name == DEFAULT_EMBEDDER or all(self.store.setting(self._name(kind)) for kind in KINDS)

    def set_threshold(self, kind: Kind, value: float) -> None:
        self.store.set_setting(self._name(kind), json.dumps(value))

    def judge(self, query: str, kinds: Sequence[Kind] = KINDS) -> list[Hit]:
        """The candidates, of which those that clear their kind's threshold are kept."""
        wordings = self.wordings(query)
        if not (kinds := [kind for kind in kinds if wordings and self.store.has(kind)]):
            return []
        vectors, thresholds = self.encoders.embed(wordings), self.thresholds
        return [
            hit
            for kind in kinds
            for hit in self.scored(wordings, vectors, self.candidates(wordings, vectors, kind), thresholds[kind])
        ]

    def among(self, query: str, entries: Sequence[Entry]) -> list[Hit]:
        """As `judge`, of candidates of one kind that were found another way."""
        if not entries:
            return []
        wordings = self.wordings(query)
        return self.scored(wordings, self.encoders.embed(wordings), entries, self.thresholds[entries[0].kind])

    def wordings(self, query: str) -> list[str]:
        query = " ".join(query[:_LONGEST_QUERY].encode(errors="replace").decode().split())
        return list(dict.fromkeys([query, in_general(query)])) if query else []

    def candidates(self, wordings: Sequence[str], vectors: Floats, kind: Kind) -> list[Entry]:
        near = self.index.nearest(vectors, kind, _NEAREST)
        return self.store.get(dict.fromkeys([*near, *matching(self.store, wordings[0], kind, _MATCHING)]))

    def scored(self, wordings: Sequence[str], vectors: Floats, entries: Sequence[Entry], threshold: float) -> list[Hit]:
        if not entries:
            return []
        facts = self.store.count("fact") if entries[0].kind == "fact" else 0
        crowding = _CROWDING * math.log10(max(1, facts / _FEW_FACTS))
        rough = []
        for entry, cosines in zip(entries, (self.index.vectors(entries) @ vectors.T).tolist(), strict=True):
            scores = [
                cosine + _WORDS * coverage(way, entry.text) for cosine, way in zip(cosines, wordings, strict=True)
            ]
            rough.append((max(scores) - crowding, wordings[scores.index(max(scores))], entry))
        rough.sort(key=lambda one: (-round(one[0], 3), -one[2].created))
        # The cross-encoder is most of the cost, so it reads only what it could lift over the threshold.
        hopeful = [one for one in rough[: self._reranked] if one[0] + _RERANKER * _HIGHEST_LOGIT >= threshold]
        logits = self.encoders.rerank([(wording, gist(entry.text)) for _, wording, entry in hopeful])
        hits = []
        for (score, _, entry), logit in zip(hopeful, logits, strict=True):
            score = round(score + _RERANKER * logit, 2) + 0.0  # not -0.0
            why = f"{'at or above' if score >= threshold else 'below'} the threshold of {threshold}"
            hits.append(Hit(entry, score, score >= threshold, why))
        far = f"far below the threshold of {threshold}"
        return hits + [Hit(entry, round(score, 2), False, far) for score, _, entry in rough[len(hopeful) : _SHOWN]]

    def _name(self, kind: Kind) -> str:
        return f"threshold {self.encoders.identity} {kind}"


@contextmanager
def open_searcher(
    store: Store, embedder: str | None = None, *, hold: bool = False, threads: int | None = None
) -> Iterator[Searcher]:
    name = embedder or store.setting("embedder") or DEFAULT_EMBEDDER
    with closing(Encoders(name, threads, hold=hold)) as encoders:
        yield Searcher(store, encoders, hold=hold)
