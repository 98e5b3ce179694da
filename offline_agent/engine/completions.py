"""A cache of whole completions, which makes a repeated evaluation cheap. Runs of a user never use it."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from offline_agent.engine.model import Completion, Message, Model, Request, Watcher


class CachedModel(Model):
    def __init__(self, model: Model, fingerprint: str, path: Path) -> None:
        self.name, self.context, self.profile, self.memory = model.name, model.context, model.profile, model.memory
        self._model, self.takes_schema = model, model.takes_schema
        self._identity = (fingerprint, model.context, model.profile.system_suffix)
        self._database = sqlite3.connect(path, isolation_level=None, timeout=30)
        # The format's version is in the table's name, so another release's entries are only misses.
        self._database.execute("CREATE TABLE IF NOT EXISTS completions_1 (key TEXT PRIMARY KEY, value TEXT)")

    def close(self) -> None:
        self._database.close()

    def wait(self, watch: Watcher) -> None:
        self._model.wait(watch)

    def count_tokens(self, messages: Sequence[Message]) -> int:
        return self._model.count_tokens(messages)

    def complete(self, request: Request, watch: Watcher) -> Completion:
        # Greedy decoding does not depend on the seed.
        asked = request if request.temperature else replace(request, seed=0)
        key = hashlib.sha256(json.dumps([self._identity, asdict(asked)]).encode()).hexdigest()
        if row := self._database.execute("SELECT value FROM completions_1 WHERE key = ?", (key,)).fetchone():
            return replace(Completion(**json.loads(row[0])), reused=True)
        completion = self._model.complete(request, watch)
        stored = {name: value for name, value in asdict(completion).items() if name != "reused"}
        self._database.execute("REPLACE INTO completions_1 VALUES (?, ?)", (key, json.dumps(stored)))
        return completion
