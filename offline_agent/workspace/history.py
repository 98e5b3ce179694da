"""Checkpoints. Each is a difference from the base, and is stored as the step from the one before it."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.workspace import disk
from offline_agent.workspace.entries import Delta, TreeEntry, between, differing, identity, pairs_from

ID_LENGTH = 32
CACHED = 8


class CheckpointHistory:
    def __init__(self, state: Path, base: str) -> None:
        self.folder = state / "checkpoints"
        self.base = base
        self._cache: dict[str, Delta] = {}

    def add(self, delta: Delta, parent: str) -> str:
        """The id ignores times, and a tree that is seen again keeps the times it first had."""
        changed = [(path, identity(after)) for path, (_, after) in sorted(differing(delta).items())]
        if not changed:
            return self.base
        checkpoint = hashlib.sha256(json.dumps([self.base, changed]).encode()).hexdigest()[:ID_LENGTH]
        if not (self.folder / checkpoint).exists():
            step = {path: pair for path, pair in between(self.delta(parent), delta).items() if pair[0] != pair[1]}
            disk.write_record(self.folder / checkpoint, {"parent": parent, "step": step})
            self._remember(checkpoint, dict(delta))
        return checkpoint

    def delta(self, checkpoint: str) -> Delta:
        """(base, checkpoint) for each path where the two differ, if only in time. Not to be modified."""
        steps, at = [], checkpoint
        while at != self.base and at not in self._cache:
            if not _is_id(at) or (at == checkpoint and not (self.folder / at).exists()):
                raise UserError(f"This run has no checkpoint {at!r}: pick one of the steps that `show` lists.")
            record = disk.read_record(self.folder / at)
            steps.append(pairs_from(record["step"]))
            at = record["parent"]
        if not steps:
            return self._cache.get(at, {})
        delta = dict(self._cache.get(at, {}))
        for step in reversed(steps):
            advance(delta, step)
        self._remember(checkpoint, delta)
        return delta

    def records(self) -> list[Path]:
        return [self.folder / name for name in os.listdir(self.folder) if _is_id(name)]

    def steps(self) -> Iterator[Delta]:
        for path in self.records():
            yield pairs_from(disk.read_record(path)["step"])

    def _remember(self, checkpoint: str, delta: Delta) -> None:
        self._cache[checkpoint] = delta
        if len(self._cache) > CACHED:
            del self._cache[next(iter(self._cache))]


def base_id(tree: Mapping[str, TreeEntry]) -> str:
    digest = hashlib.sha256()
    for path in sorted(tree):
        kind, mode, data, size, mtime = tree[path][:5]
        if size and not data:  # a large file, not hashed yet
            data = f"{size} {mtime}"
        digest.update(f"{path}\0{kind} {mode} {data}\0".encode(errors="surrogateescape"))
    return digest.hexdigest()[:ID_LENGTH]


def advance(delta: Delta, step: Delta) -> None:
    """Extend a difference from the base by one more step."""
    for path, (before, after) in step.items():
        base = delta.pop(path)[0] if path in delta else before
        if base != after:
            delta[path] = (base, after)


def _is_id(text: str) -> bool:
    return re.fullmatch(f"[0-9a-f]{{{ID_LENGTH}}}", text) is not None
