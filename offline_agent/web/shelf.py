"""Records that outlast the server, a JSON file each. A lock tells which belong to a server that is still running."""

import fcntl
import json
import logging
import secrets
import time
from pathlib import Path
from typing import IO, Generic, TypeVar

from pydantic import BaseModel

VERSION = 1
R = TypeVar("R", bound=BaseModel)


class Shelf(Generic[R]):
    def __init__(self, folder: Path, kind: type[R]) -> None:
        self._folder, self._kind = folder, kind
        self._held: dict[str, IO[str]] = {}

    def put(self, record: R) -> str:
        """Its id. Ids sort by age."""
        self._folder.mkdir(parents=True, exist_ok=True)
        id = f"{time.time_ns():016x}{secrets.token_hex(2)}"
        partial = self._folder / f"{id}.partial"
        file = self._held[id] = partial.open("w")
        fcntl.flock(file, fcntl.LOCK_EX)
        json.dump({"version": VERSION, **record.model_dump()}, file)
        file.flush()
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
        return {id: record for id, record in self.read().items() if self._take(id)}

    def remove(self, id: str) -> None:
        (self._folder / f"{id}.json").unlink(missing_ok=True)
        if file := self._held.pop(id, None):
            file.close()

    def close(self) -> None:
        while self._held:
            self._held.popitem()[1].close()

    def _take(self, id: str) -> bool:
        try:
            file = (self._folder / f"{id}.json").open()
        except FileNotFoundError:
            return False
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            return False
        self._held[id] = file
        return True
