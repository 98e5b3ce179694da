"""The memory as one run sees it. Nothing stays loaded between two calls, and an empty memory loads nothing."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from offline_agent import memory
from offline_agent.agent import prompts
from offline_agent.agent.remembering.experience import procedure_of
from offline_agent.agent.runtime.job import Job
from offline_agent.errors import UserError
from offline_agent.memory import Entry, Hit, Kind, Store
from offline_agent.runs.events import Considered, Event, Noted, Recalled
from offline_agent.workspace import OutsideWorkspace, Workspace

# Reading a token costs tens of milliseconds, and a tenth of a one-minute run buys about this many.
_UNASKED_TOKENS, _ASKED_TOKENS = 160, 400
_MOST = 3
_EMBEDDED_IN_A_RUN = 64


@dataclass(frozen=True)
class _Note:
    kind: Kind
    text: str
    name: str
    commands: Sequence[str]
    lesson: str


class RunMemory:
    def __init__(self, job: Job, run_id: str, workspace: Workspace, emit: Callable[[Event], None]) -> None:
        self.on, self._sandbox = job.memory, job.sandbox.kind
        self._run_id, self._workspace, self._emit = run_id, workspace, emit
        self._scope = memory.scope_of(workspace.source)
        self._warned: set[str] = set()
        self.documents_seen: set[str] = set()

    def bearing_on(self, task: str, kinds: Sequence[Kind], tokens: int = _UNASKED_TOKENS) -> list[Hit]:
        with self._or_without():
            return self._search(task, kinds, tokens)
        return []

    def experience(self) -> list[Entry]:
        with self._or_without(), self._store() as store:
            return store.entries("experience")
        return []

    def remember(self, text: str) -> str:
        """At once, so that this run can recall it. It is withdrawn if the run is not kept."""
        if not self.on:
            raise UserError(prompts.render("memory_off"))
        with memory.open_store(self._scope) as store:
            store.add(memory.fact(text, f"run {self._run_id}"), self._run_id)
        return prompts.render("remembered", text=text)

    def recall(self, query: str) -> str:
        return self.told(self._search(query, ("fact", "experience"), _ASKED_TOKENS))

    def search(self, query: str) -> str:
        from offline_agent.memory.files import search_files

        started, files = time.monotonic(), {}
        for name in self._workspace.files():
            with suppress(OutsideWorkspace):
                files[name] = self._workspace.resolve(name)
        indexed = self.bearing_on(query, ["passage"], _ASKED_TOKENS)
        hits = memory.select([*indexed, *search_files(files, query, self._sandbox)], _MOST, _ASKED_TOKENS)
        if unlogged := [hit for hit in hits if hit not in indexed]:
            self.log(query, unlogged, started)
        return self.told([hit for hit in hits if hit.kept])

    def told(self, hits: Sequence[Hit]) -> str:
        """A model favours what it read last, so of two facts that contradict each other that is the newer."""
        notes = []
        for entry in sorted(
            (hit.entry for hit in hits), key=lambda entry: entry.created if entry.kind == "fact" else 0
        ):
            procedure = procedure_of(entry)
            worked = (procedure.summary(), procedure.lesson) if procedure else ((), "")
            notes.append(_Note(entry.kind, entry.text, entry.located(self.name_of(entry)), *worked))
        return prompts.render("memory_notes", notes=notes)

    def name_of(self, entry: Entry) -> str:
        """A document in the workspace by its path there. Another by its name, since its path cannot be opened."""
        inside = Path(self._scope, entry.source)
        return str(inside.relative_to(self._scope)) if inside.is_relative_to(self._scope) else inside.name

    def documents(self, hits: Sequence[Hit]) -> list[str]:
        """The names of the indexed documents among these, which a contract may then read."""
        names = list(dict.fromkeys(self.name_of(hit.entry) for hit in hits if hit.entry.kind == "passage"))
        self.documents_seen.update(names)
        return names

    def citation(self, entry: Entry) -> str:
        is_file = entry.kind == "passage"
        name = entry.source.removeprefix(self._scope + os.sep)
        return entry.located(name) if is_file else f"memory entry {entry.id}"

    def log(self, query: str, hits: Sequence[Hit], started: float) -> None:
        candidates = [
            Considered(
                id=hit.entry.id,
                kind=hit.entry.kind,
                source=hit.entry.source,
                text=prompts.clip(hit.entry.text, 300),
                score=round(hit.score, 3),
                kept=hit.kept,
                why=hit.why,
            )
            for hit in hits
        ]
        self._emit(Recalled(query=query, candidates=candidates, seconds=time.monotonic() - started))

    def _search(self, query: str, kinds: Sequence[Kind], tokens: int) -> list[Hit]:
        """Those that are kept."""
        started = time.monotonic()
        with self._store() as store:
            if not any(map(store.has, kinds)):
                return []
            from offline_agent.memory.search import open_searcher

            with open_searcher(store) as searcher:
                if left := searcher.index.fill(lambda *_: None, _EMBEDDED_IN_A_RUN):
                    self._warn(f"{left} entries can only be found by their words: run `offline-agent memory index`.")
                hits = memory.select(searcher.judge(query, kinds), _MOST, tokens)
            for hit in hits:
                if hit.kept and memory.is_stale(store, hit.entry):
                    self._warn(f"{hit.entry.source} has changed since it was read: run `offline-agent memory index`.")
        self.log(query, hits, started)
        return [hit for hit in hits if hit.kept]

    @contextmanager
    def _store(self) -> Iterator[Store]:
        with memory.open_store(self._scope, create=False) if self.on else memory.scratch_store() as store:
            yield store

    @contextmanager
    def _or_without(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self._warn(f"Going on without memory. {error}")

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self._emit(Noted(text=text))
