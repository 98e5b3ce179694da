"""Records that outlast the server, a JSON file each. A lock tells which belong to a server that is still running."""

import json
import logging
import secrets
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel

from offline_agent.locks import locked

VERSION = 1
R = TypeVar("R", bound=BaseModel)


class Shelf(Generic[R]):
    def __init__(self, folder: Path, kind: type[R]) -> None:
        self._folder, self._kind = folder, kind
        self._held: dict[str, ExitStack] = {}

    def put(self, record: R) -> str:
        """Its id. Ids sort by age."""
        self._folder.mkdir(parents=True, exist_ok=True)
        id = f"{time.time_ns():016x}{secrets.token_hex(2)}"
        partial = self._folder / f"{id}.partial"
        partial.write_text(json.dumps({"version": VERSION, **record.model_dump()}))
        self._take(id, partial)
        partial.replace(self._folder / f"{id}.json")
        return id

    def read(self) -> dict[str, R]:
        """All of them, oldest first. One that is damaged or from a newer release is left where it is."""
        records = {}
        for path in sorted(self._folder.glob("*.json")):
            try:
                stored = json.loads(path.read_text())
                if stored.pop("version") <= VERSION:
                    records[path.stem] = self._kind.model_validate(stored)
            except FileNotFoundError:
                continue
            except (ValueError, LookupError, TypeError, AttributeError):
                logging.getLogger(__name__).warning("%s is damaged, and is passed over: delete it.", path)
        return records

    def adopt(self) -> dict[str, R]:
        """Those that a stopped server left. They are ours from now on."""
        return {id: record for id, record in self.read().items() if self._take(id, self._folder / f"{id}.json")}

    def remove(self, id: str) -> None:
        (self._folder / f"{id}.json").unlink(missing_ok=True)
        if lock := self._held.pop(id, None):
            lock.close()

    def close(self) -> None:
        while self._held:
            self._held.popitem()[1].close()

    def _take(self, id: str, path: Path) -> bool:
        lock = ExitStack()
        try:
            lock.enter_context(locked(path, wait=False, create=False))
        except (FileNotFoundError, BlockingIOError):
            return False
        self._held[id] = lock
        return True
