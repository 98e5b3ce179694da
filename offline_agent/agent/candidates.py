"""The results of attempts: when two are the same, and when that counts as evidence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from offline_agent.agent import paths
from offline_agent.agent.actions import Action, Attempt
from offline_agent.agent.actions._scripts import literals
from offline_agent.agent.edits.aim import closeness
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.agent.survey import EDITABLE
from offline_agent.agent.verify import content, texts_changed

_RESULT_TYPES = (".txt", ".csv", ".tsv", ".json")
_FEW = 3


@dataclass(frozen=True)
class Candidate:
    step: int
    files: object
    trial: Attempt
    action: Action
    closeness: float  # to the user's words: of an edit, or of a new table's headings
    lost: int = 0  # deleted files whose content is in no other

    @classmethod
    def of(cls, start: str, trial: Attempt, action: Action) -> "Candidate":
        """From the files as they are now. New data files are alike if they differ only in headings or layout."""
        steps, brief = action.context.steps, action.brief
        changes = steps.workspace.changes(steps.checkpoint, start)
        if len(changes) > _FEW or not all(c.change == "added" and c.path.endswith(_RESULT_TYPES) for c in changes):
            editable = {source.path for source in brief.survey.of(EDITABLE)}
            texts = texts_changed(action.context, start, editable.__contains__).values()
            close = sum(closeness(old, new, brief.task.text) for old, new in texts)
            return cls(steps.head, steps.checkpoint, trial, action, close, _lost(steps, start))
        files: dict[str, object] = {}
        headings: list[str] = []
        for change in changes:
            data = content(steps.workspace, steps.checkpoint, change.path)
            if data and change.path.endswith((".csv", ".tsv")):
                header, _, data = data.partition(b"\n")
                headings += re.split(r"[,;\t]", header.decode(errors="replace").strip().replace('"', ""))
            files[change.path] = _evened(data) if data else steps.checkpoint
        given = {*paths.tokens(brief.task.text)}
        own = {column for source in brief.survey.sources for column in source.columns}
        marks = [1.0 if set(heading.split()) <= given else 0.9 * (heading in own) for heading in headings]
        return cls(steps.head, files, trial, action, sum(marks) / len(marks) if marks else 1.0)

    def backers(self, found: Sequence["Candidate"]) -> list["Candidate"]:
        """Those with the same effect, itself included. Attempts that came to the same command count once."""
        return list({other.step: other for other in found if self._agrees(other)}.values())

    def standing(self, found: Sequence["Candidate"]) -> tuple[float, ...]:
        votes = sum(map(self._agrees, found))
        return (
            not self.trial.doubt,
            self._is_of_the_sort(),
            len(self.backers(found)),
            self.trial.wins_ties,
            votes,
            self._values_used(),
            -self.lost,
            self.closeness,
        )

    def is_agreed(self, found: Sequence["Candidate"], votes: int = 2) -> bool:
        """One action repeats its own mistakes, so it takes a second action, or one voice more."""
        backers = self.backers(found)
        independent = len({type(other.action) for other in backers}) > 1 or len(backers) > votes
        is_majority = sum(map(self._agrees, found)) > len(found) / 2
        return len(backers) >= votes and independent and is_majority and not self.trial.doubt

    def shares_a_doubt_with(self, other: "Candidate") -> bool:
        """Changes that come out alike again, so that a doubt about them will not go away."""
        is_alike = self.files == other.files or self.trial.doubt == other.trial.doubt
        return is_alike and not self.trial.answer

    def _is_of_the_sort(self) -> bool:
        """A figure is seldom a name, and a truth value is neither. All attempts may agree on one, so it is no doubt."""
        wanted, answer = self.action.brief.part.answer, self.trial.answer
        if answer in ("True", "False"):
            return wanted not in ("name", "number")
        return wanted != "name" or any(map(str.isalpha, answer))

    def _values_used(self) -> int:
        """How many of the task's words and figures its script looks for. A wrong one has often dropped a condition."""
        brief, code = self.action.brief, self.trial.code
        task = f"{brief.task.text} {brief.part.task}"
        # A query stands in its script as one text, which begins with SELECT and is no value.
        values = [text for text in literals(brief, code) if not text.startswith(("select ", "with "))]
        words = {word for word in paths.identifiers(" ".join(values)) if len(word) > _FEW}
        return len((words | {*filter(str.isdigit, paths.identifiers(code))}) & {*paths.identifiers(task)})

    def _agrees(self, other: "Candidate") -> bool:
        ours, theirs = self.trial.facts, other.trial.facts
        # "Oslo" agrees with "Oslo, 12", but one name does not agree with a list that holds it.
        within = bool(ours and theirs) and (ours < theirs or theirs < ours) and len(ours ^ theirs) <= _FEW
        return self.files == other.files and self.trial.gave_up == other.trial.gave_up and (ours == theirs or within)


def _lost(steps: Stepper, start: str) -> int:
    gone = [old for old, new in steps.workspace.delta(steps.checkpoint, start).values() if old and not new]
    sizes = {entry.size for entry in gone if entry.kind == "file"}
    left = steps.workspace.entries(steps.checkpoint, lambda _, size: size in sizes) if sizes else {}
    return len({entry.data for entry in gone if entry.kind == "file"} - {entry.data for entry in left.values()})


def _evened(data: bytes) -> bytes:
    rounded = re.sub(rb"(?<![\d.])\d{1,12}\.\d+(?![\d.])", lambda number: b"%.12g" % round(float(number[0]), 6), data)
    return re.sub(rb"\s*([,:\[\]{}\n])\s*", rb"\1", rounded).strip()
