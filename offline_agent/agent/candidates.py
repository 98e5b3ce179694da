"""The results of attempts, and when they count as the same."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from offline_agent.agent.effects import content
from offline_agent.agent.methods import Method, Trial
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.agent.wording import says

_RESULT_TYPES = (".txt", ".csv", ".tsv", ".json")
_FEW = 3


@dataclass(frozen=True)
class Candidate:
    step: int
    files: object
    trial: Trial
    method: Method

    @classmethod
    def of(cls, steps: Stepper, start: str, trial: Trial, method: Method) -> "Candidate":
        """From the files as they are now. New data files are alike if they differ only in layout or rounding noise."""
        changes = steps.workspace.changes(steps.checkpoint, start)
        files: object = steps.checkpoint
        if len(changes) <= _FEW and all(c.change == "added" and c.path.endswith(_RESULT_TYPES) for c in changes):
            contents = {change.path: content(steps.workspace, steps.checkpoint, change.path) for change in changes}
            named = says(method.brief.task.text, "columns?|headers?|headings?")
            files = {path: _evened(path, data, named) if data else steps.checkpoint for path, data in contents.items()}
        return cls(steps.head, files, trial, method)

    def backers(self, found: Sequence["Candidate"]) -> list["Candidate"]:
        """Those with the same effect, itself included."""
        return [other for other in found if self._agrees(other)]

    def standing(self, found: Sequence["Candidate"]) -> tuple[bool, int, bool]:
        return not self.trial.doubt, len(self.backers(found)), self.method.wins_ties

    def is_agreed(self, found: Sequence["Candidate"]) -> bool:
        """One method repeats its own mistakes, so against a dissenter it takes a second method, or a third voice."""
        backers = self.backers(found)
        convincing = len(backers) == len(found) or len(backers) > 2 or len({other.method for other in backers}) > 1
        return len(backers) > max(1, len(found) / 2) and convincing and not self.trial.doubt

    def _agrees(self, other: "Candidate") -> bool:
        ours, theirs = self.trial.facts, other.trial.facts
        # "Oslo" agrees with "Oslo, 12", but one name does not agree with a list that holds it.
        within = bool(ours and theirs) and (ours < theirs or theirs < ours) and len(ours ^ theirs) <= _FEW
        return self.files == other.files and self.trial.gave_up == other.trial.gave_up and (ours == theirs or within)


def _evened(path: str, data: bytes, header_matters: bool) -> bytes:
    if path.endswith((".csv", ".tsv")) and not header_matters:
        data = data.partition(b"\n")[2]
    rounded = re.sub(rb"(?<![\d.])\d{1,12}\.\d+(?![\d.])", lambda number: b"%.12g" % round(float(number[0]), 6), data)
    return re.sub(rb"\s*([,:\[\]{}\n])\s*", rb"\1", rounded).strip()
