"""Reading a goal: the model states its Contract, and is asked again if that cannot be right."""

import json
from collections.abc import Sequence
from functools import partial

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions.tools.pictures import PICTURES
from offline_agent.agent.context import Context, Subtask
from offline_agent.agent.contract import Contract, Part
from offline_agent.agent.outside import on_offer
from offline_agent.agent.reading.asking import Asking
from offline_agent.agent.reading.grammar import offer
from offline_agent.agent.reading.ground import Ground
from offline_agent.agent.reading.joining import joined
from offline_agent.agent.reading.mending import CODE, TABLES, mended, tidied
from offline_agent.agent.reading.questions import OUTSIDE, reconsidered
from offline_agent.agent.reading.wishes import with_wishes
from offline_agent.agent.survey import overview
from offline_agent.engine import Message
from offline_agent.runs.events import Understood

_SPARE_TOKENS, _MOST_FAULTS = 200, 2
_DATA = ".csv .tsv .xlsx .xlsm .xls .ods .json .jsonl .db .sqlite .sqlite3 .log .zip".split()  # noqa: SIM905


def read(context: Context, task: Subtask, done: Sequence[str]) -> list[Subtask]:
    """The task as parts that are ready to be worked. Empty if the model could not state them."""
    reading = _Reading(context, task, done)
    contract = reading.ask(sample=0) or reading.ask(sample=1)
    if contract is None:
        return []
    context.emit(Understood(text=contract.text, contract=contract.model_dump(exclude_defaults=True)))
    if question := reading.doubt(contract):
        answer = context.steps.consult(lambda person: person.answers(question)).strip()
        if answer:
            return read(context, task.corrected(answer, sure=True), done)
    parts = [piece for part in contract.parts for piece in part.apart()]
    return [Subtask(task.text if len(contract.parts) == 1 else part.task, part, contract.language) for part in parts]


class _Reading:
    def __init__(self, context: Context, task: Subtask, done: Sequence[str]) -> None:
        self._context, self._task, self._goal = context, task, task.text
        recalled, files = context.recall(task.text, ["fact", "passage"]), context.files()
        self._failing = context.check if context.check and not context.check.run().ok else None
        commands = on_offer(context.job.commands, task.text)
        told = " ".join([task.text, *done, *(turn.goal for turn in context.job.earlier[-1:])])
        lines = overview(context, told, paths.spelled_out(told, files))
        lines += [f"{entry} (all {count} of that name)" for entry, count in paths.namesakes(task.text, files).items()]
        indexed = context.memory.documents(recalled) if context.memory else []
        self._ground = ground = Ground(task.text, files, indexed, lines)
        values = {
            "goal": task.text,
            "done": done,
            "lines": lines,
            "commands": commands,
            "indexed": ground.indexed,
            "facts": [hit.entry.text for hit in recalled if hit.entry.kind == "fact"],
            "check": self._failing,
        }
        self._max_tokens = _SPARE_TOKENS + len(task.text) // 2
        system = "reading_code" if context.check else _examples_for([*ground.named, *ground.unknown] or files)
        self._messages = context.opening("reading", self._max_tokens, system=system, **values)
        self._offer = partial(offer, context, ground, [str(command.name) for command in commands], self._failing)

    def ask(self, sample: int) -> Contract | None:
        """The first reading without a fault, or else the very first."""
        messages, faults, first = self._messages, list[str](), None
        offers = [self._offer(reads_scans=False)]
        while True:
            reply = self._context.decider.ask("reading", messages, offers, max_tokens=self._max_tokens, sample=sample)
            if reply.decision is None:
                break
            if self._overlooks_a_scan(reply.decision):
                offers = [self._offer(reads_scans=True)]
                continue
            contract = reply.decision.model_copy(update={"parts": joined(reply.decision.parts, self._ground)})
            if not (fault := self._fault(contract)):
                return self._settled(contract)
            if [bool(part.deletes) for part in contract.parts] == [True]:
                settled = self._settled(contract)
                if settled.parts[0].edits and settled.text == self._goal:
                    return settled  # it turns out to be about their inside, and is worked from the user's own words
            first = first or contract
            if fault in faults or len(faults) == _MOST_FAULTS:
                break
            faults.append(fault)
            messages = (*messages, Message("assistant", reply.text), Message("user", fault))
        return first and self._settled(first)

    def doubt(self, contract: Contract) -> str:
        """A question for whoever is there, if a second reading would delete other files than this one."""
        doomed = self._doomed(contract)
        if not doomed or self._task.is_sure or not self._context.steps.may_ask:
            return ""
        other = self.ask(sample=1)
        if other is None or self._doomed(other) == doomed:
            return ""
        return prompts.render("which_reading", first=contract.text, second=other.text)

    def _settled(self, contract: Contract) -> Contract:
        parts = [tidied(part, self._ground) for part in contract.parts]
        parts = reconsidered(self._context, self._ground, parts, is_failing=bool(self._failing))
        parts = [mended(part, self._ground) for part in parts]
        if len(parts) == 1 and (self._values_left_out(contract) or self._strays(parts[0])):
            # Shown a restatement that has lost a value or gained a place, the model follows it and not the user.
            parts = [parts[0].model_copy(update={"task": self._goal})]
        if not (self._failing or self._context.job.earlier):
            parts = with_wishes(parts, Asking(self._context, self._ground))
        return contract.model_copy(update={"parts": parts})

    def _strays(self, part: Part) -> bool:
        """A question is restated with another file, or a deletion with a folder that neither goal nor part has."""
        if not part.has_effect:
            return self._ground.swaps_a_name(part.task)
        given = [*self._ground.spoken_of(self._goal), *part.inputs]
        folders = [one for one in self._ground.spoken_of(part.task) if one.endswith("/") and one in part.task]
        return bool(part.deletes) and any(not any(one in entry for entry in given) for one in folders)

    def _doomed(self, contract: Contract) -> set[str]:
        return {path for part in contract.parts for path in self._ground.doomed(part.deletes, part.keeps)}

    def _fault(self, contract: Contract) -> str:
        """Why this reading cannot be right, whatever the goal means."""
        deleted = [entry for part in contract.parts for entry in part.deletes]
        if paths.matching(deleted, self._ground.files) and not self._doomed(contract):
            return prompts.render("reading_at_odds", entries=deleted)
        if all(part.only_makes_folders for part in contract.parts) and self._ground.spoken_of(self._goal):
            return prompts.render("reading_empty_folders", folders=contract.parts[0].makes)
        if new := self._edited_from_nothing(contract):
            return prompts.render("reading_no_such_file", name=new)
        if name := self._without_a_key(contract):
            return prompts.render("reading_no_key", name=name)
        left_out = self._left_out(contract)
        return prompts.render("reading_left_out", left_out=left_out) if left_out else ""

    def _overlooks_a_scan(self, contract: Contract) -> bool:
        """It gives up on a folder of pictures and PDFs, of which it has seen only the names, and needs no device."""
        files, ask = self._ground.files, Asking(self._context, self._ground)
        if not (contract.parts[0].impossible and files):
            return False
        are_scans = all(paths.suffix(path) in (".pdf", *PICTURES) for path in files)
        return are_scans and ask.choice("reach", ("file", *OUTSIDE)) == "file"

    def _edited_from_nothing(self, contract: Contract) -> str:
        """A table that is not there, in a folder with no file of its sort, is no slip of the pen."""
        endings = set(map(paths.suffix, self._ground.files))
        alone = [part.edits[0] for part in contract.parts if len(part.inputs) == len(part.edits) == 1]
        return next((name for name in alone if endings and paths.suffix(name) in set(TABLES) - endings), "")

    def _without_a_key(self, contract: Contract) -> str:
        """A file name that is new to the folder, in what is read as a mere question about other files."""
        if any(part.has_effect or part.renames or not part.inputs for part in contract.parts):
            return ""
        listed = [entry for part in contract.parts for entry in part.inputs]
        return next((name for name in self._ground.unknown if name in contract.text and name not in listed), "")

    def _left_out(self, contract: Contract) -> list[str]:
        """Each of several parts is worked from its restatement alone, so between them they must have every figure.

        So must a part that deletes: "0117 is dead, use 0800" must not shrink to "remove 0117".
        """
        if len(contract.parts) == 1 and not contract.parts[0].deletes:
            return []
        names = [*(path.rpartition("/")[2] for path in self._ground.named), *self._ground.unknown]
        return list(dict.fromkeys([*_missing(names, contract), *self._values_left_out(contract)]))

    def _values_left_out(self, contract: Contract) -> list[str]:
        """The goal's figures, and what it has in quotation marks."""
        figures = [word for word in paths.tokens(self._goal) if len(word) > 1 and word[0].isdigit()]
        quoted = [text for text in self._goal.split('"')[1:-1:2] if text.isprintable() and "\\" not in text]
        return _missing([*figures, *quoted], contract)


def _missing(words: Sequence[str], contract: Contract) -> list[str]:
    stated = paths.folded(json.dumps(contract.model_dump(), ensure_ascii=False))
    return [word for word in words if paths.folded(word) not in stated]


def _examples_for(files: Sequence[str]) -> str:
    """Those about code if a third of the files are code or settings, and likewise for data."""
    for name, endings in (("reading_code", CODE), ("reading_data", _DATA)):
        if 3 * sum(paths.suffix(path) in endings for path in files) >= len(files) > 0:
            return name
    return "reading"
