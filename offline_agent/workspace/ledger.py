"""What a run has put in the user's folder, and what that displaced."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from offline_agent.linux.attributes import Attributes
from offline_agent.workspace import disk
from offline_agent.workspace.entries import SET_ID, Delta, TreeEntry, content, pairs_from
from offline_agent.workspace.journal import LEDGER
from offline_agent.workspace.keeping import Writes
from offline_agent.workspace.paths import lineage
from offline_agent.workspace.plan import IN_USE, Plan


@dataclass(frozen=True)
class Ledger:
    """Path by path, since an apply may be partial."""

    checkpoint: str | None = None
    placed: Delta = field(default_factory=dict)  # (base, what we put there)
    displaced: dict[str, TreeEntry] = field(default_factory=dict)  # originals, with owner and full mode
    attributes: dict[str, Attributes] = field(default_factory=dict)  # of the displaced that had any
    undone: bool = False  # whether something was placed, and all of it was taken back

    @classmethod
    def load(cls, state: Path) -> "Ledger":
        if not (state / LEDGER).exists():
            return cls()
        record = disk.read_record(state / LEDGER)
        displaced = {path: TreeEntry(*fields) for path, fields in record["displaced"].items()}
        placed = pairs_from(record["placed"])
        return cls(record["checkpoint"], placed, displaced, record.get("attributes", {}), undone=not placed)

    def after(
        self, plan: Plan, wanted: Delta, checkpoint: str | None, attributes_of: Callable[[str], Attributes | None]
    ) -> "Ledger":
        placed, displaced, attributes = dict(self.placed), dict(self.displaced), dict(self.attributes)
        # A change that the user happened to make first is theirs, and is not ours to undo.
        for path in plan.steps.keys() | (plan.settled & placed.keys()):
            if path not in wanted:
                del placed[path]
                displaced.pop(path, None)
                attributes.pop(path, None)
                continue
            if path not in placed and (original := plan.steps[path][0]):
                displaced[path] = original
                if found := attributes_of(path):
                    attributes[path] = found
            placed[path] = wanted[path]
        # Nor is a new folder that the user has put files in, or it would keep the run applied for ever.
        in_use = {above for path, why in plan.conflicts.items() if why == IN_USE for above in lineage(path)}
        if all(checkpoint is None and path in in_use and not base for path, (base, _) in placed.items()):
            return Ledger(undone=self.undone or bool(self.placed))
        return Ledger(checkpoint or self.checkpoint, placed, displaced, attributes)

    def bring_back(self, writes: Writes, wanted: Delta) -> None:
        """An original returns with the owner, time, set-id bits and attributes that it had."""
        for path, (found, target) in writes.steps.items():
            original = self.displaced.get(path)
            if not (target and original) or path in wanted or content(original) != content(target):
                continue
            if path in writes.renames:  # it still has them
                continue
            if found and (path in writes.edits or content(found) == content(original)):
                kept = original._replace(mode=target.mode | original.mode & SET_ID, uid=found.uid, gid=found.gid)
                writes.steps[path] = (found, kept)
            else:
                writes.steps[path] = (found, original)
                writes.attributes[path] = self.attributes.get(path, {})
