"""Reading a goal: the model states its Contract, under a grammar that is made from the folder."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from offline_agent.agent import paths, prompts
from offline_agent.agent.context import Context, Subtask
from offline_agent.agent.contract import Contract, Part
from offline_agent.agent.outside import on_offer
from offline_agent.agent.survey import overview
from offline_agent.commands import Form, Offer
from offline_agent.engine import Message
from offline_agent.runs.events import Understood

_ENTRIES_IN_GRAMMAR, _ENTRIES_IN_A_LIST = 400, 4
_SPARE_TOKENS, _WISH_TOKENS = 200, 20
_NOTES = (".txt", ".md", ".pdf", ".docx", ".eml")
_OF_A_PROJECT = ".py .js .ts .go .rs .java .c .cpp .sh .sql .json .yaml .yml .toml .ini .cfg .conf .env .log".split()  # noqa: SIM905
_FILE_KEYS = ("reads", "lists", "edits", "renames", "moves", "copies", "deletes", "keeps")
_DEEDS = (
    "impossible",
    "undo",
    "remembers",
    "follows",
    "calls",
    "edits",
    "renames",
    "moves",
    "copies",
    "deletes",
    "makes",
)


class Wish(Form):
    wants: Literal["tell", "change"]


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
        self._files = context.files()
        told = " ".join([task.text, *done, *(turn.goal for turn in context.job.earlier[-1:])])
        self._named = paths.spelled_out(task.text, self._files)
        self._unknown = paths.unknown_names(task.text, self._files)
        self._failing = context.check if context.check and not context.check.run().ok else None
        self._commands = on_offer(context.job.commands, task.text)
        recalled = context.recall(task.text, ["fact", "passage"])
        self._indexed = context.memory.documents(recalled) if context.memory else []
        self._lines = overview(context, told, paths.spelled_out(told, self._files))
        values = {
            "goal": task.text,
            "done": done,
            "commands": self._commands,
            "indexed": self._indexed,
            "facts": [hit.entry.text for hit in recalled if hit.entry.kind == "fact"],
            "check": self._failing,
        }
        self._max_tokens = _SPARE_TOKENS + len(task.text) // 2
        system = "reading_code" if context.check or _is_a_project(self._named or self._files) else "reading"
        self._messages = context.opening("reading", self._max_tokens, system=system, lines=self._lines, **values)

    def ask(self, sample: int) -> Contract | None:
        offer, decider = self._offer(), self._context.decider
        reply = decider.ask("reading", self._messages, [offer], max_tokens=self._max_tokens, sample=sample)
        again, messages, faults = reply, self._messages, set[str]()
        while again.decision and (fault := self._fault(again.decision)) and fault not in faults and len(faults) < 2:
            faults.add(fault)
            messages = (*messages, Message("assistant", again.text), Message("user", fault))
            again = decider.ask("reading", messages, [offer], max_tokens=self._max_tokens, sample=sample)
        reply = again if again.decision and not self._fault(again.decision) else reply
        return reply.decision and self._settled(reply.decision)

    def _settled(self, contract: Contract) -> Contract:
        parts = _folders_joined(contract.parts)
        if len(parts) == 1 and self._only_asks(only := parts[0]):
            asked = {"reads": only.inputs, "answer": "text" if only.answer == "none" else only.answer}
            parts = [only.model_copy(update={"edits": [], "keeps": [], **asked})]
        parts = [self._tidy(part) for part in parts]
        if len(parts) == 1 and self._figures_left_out(contract):
            # Shown a restatement that has lost a figure, the model follows it and not the user.
            parts = [parts[0].model_copy(update={"task": self._goal})]
        return contract.model_copy(update={"parts": parts})

    def _only_asks(self, part: Part) -> bool:
        """For a question, the model may list the file that it reads as edited. One sign of that needs a second look."""
        if not part.edits or part.wholes or part.renames or part.makes or self._failing or self._context.job.earlier:
            return False
        wants_a_value = part.answer in ("number", "name", "list")
        if wants_a_value and set(part.edits) <= {*part.reads, *part.keeps}:
            return True
        if not wants_a_value and not set(part.edits) <= set(part.reads):
            return False
        messages = self._context.opening("wish", _WISH_TOKENS, goal=self._goal)
        wish = self._context.decider.ask("wish", messages, [Offer(Wish)], max_tokens=_WISH_TOKENS).decision
        return wish is not None and wish.wants == "tell"

    def doubt(self, contract: Contract) -> str:
        """A question for whoever is there, if a second reading would delete other files than this one."""
        doomed = self._doomed(contract)
        if not doomed or self._task.is_sure or not self._context.steps.may_ask:
            return ""
        other = self.ask(sample=1)
        if other is None or self._doomed(other) == doomed:
            return ""
        return prompts.render("which_reading", first=contract.text, second=other.text)

    def _doomed(self, contract: Contract) -> set[str]:
        lists = ((paths.matching(part.deletes, self._files), part.keeps) for part in contract.parts)
        return {path for found, kept in lists for path in found if not paths.covers(kept, path)}

    def _fault(self, contract: Contract) -> str:
        """Why this reading cannot be right, whatever the goal means."""
        deleted = [entry for part in contract.parts for entry in part.deletes]
        if paths.matching(deleted, self._files) and not self._doomed(contract):
            return prompts.render("reading_at_odds", entries=deleted)
        if all(part.only_makes_folders for part in contract.parts) and self._spoken_of(self._goal):
            return prompts.render("reading_empty_folders", folders=contract.parts[0].makes)
        left_out = self._left_out(contract)
        return prompts.render("reading_left_out", left_out=left_out) if left_out else ""

    def _left_out(self, contract: Contract) -> list[str]:
        """Each of several parts is worked from its restatement alone, so between them they must have every figure.

        So must a part that deletes: "0117 is dead, use 0800" must not shrink to "remove 0117".
        """
        if len(contract.parts) == 1 and not contract.parts[0].deletes:
            return []
        names = [*(path.rpartition("/")[2] for path in self._named), *self._unknown]
        return list(dict.fromkeys([*_missing(names, contract), *self._figures_left_out(contract)]))

    def _figures_left_out(self, contract: Contract) -> list[str]:
        return _missing([word for word in paths.tokens(self._goal) if len(word) > 1 and word[0].isdigit()], contract)

    def _tidy(self, part: Part) -> Part:
        """Put right what the facts settle."""
        lists: dict[str, list[str]] = {key: getattr(part, key) for key in (*_FILE_KEYS, "makes")}
        lists |= {"moves": [*part.moves, *part.renames], "renames": []}
        lists |= {key: paths.narrowed(lists[key], self._files) for key in ("lists", "moves", "copies", "deletes")}
        for key in ("moves", "copies"):
            if (given := lists[key]) and given[0] not in self._unknown:
                # The model lists a file's new name beside its old one.
                lists["makes"] = [*lists["makes"], *(entry for entry in given if entry in self._unknown)]
                lists[key] = [entry for entry in given if entry not in self._unknown]
        if not part.has_effect and not part.renames and all(entry in self._named for entry in part.lists):
            # Of a file that the user has named, the name is known already.
            lists |= {"reads": [*part.reads, *part.lists], "lists": []}
        if part.makes and not any(lists[key] for key in _FILE_KEYS if key != "keeps"):
            # Shown none of the files that it speaks of, the model would make their content up.
            lists["reads"] = self._spoken_of(part.task)
        part = part.model_copy(update=lists)
        for key in ("lists", "moves", "copies", "deletes"):
            # Shown a few of many files, the model lists those few. The script picks among their like.
            lists[key] = [paths.its_like(entry) if self._is_guessed(entry) else entry for entry in lists[key]]
        if not part.has_effect and part.answer != "summary":
            lists["reads"] = [self._searched(entry) for entry in part.reads]
        if new := [entry for entry in part.edits if entry in self._unknown and part.inputs != [entry]]:
            lists["makes"] = [*part.makes, *new]
        # A file that is read is also seen, and one that is moved or deleted has no content to change.
        whole = [*part.moves, *part.deletes]
        lists["lists"] = [entry for entry in lists["lists"] if not paths.covers(part.reads, entry)]
        lists["edits"] = [entry for entry in part.edits if entry not in (*new, *whole)]
        if lists["edits"]:  # a new column or setting is no file
            lists["makes"] = [e for e in lists["makes"] if ("." in e or "/" in e) and e not in lists["edits"]]
        touched, edited = [*part.edits, *whole, *part.makes], paths.matching(lists["edits"], self._files)
        lists["keeps"] = [
            entry
            for entry in part.keeps
            if entry != "*" and entry not in touched and not (edited and paths.matching([entry], edited) == edited)
        ]
        return part.model_copy(update={key: list(dict.fromkeys(entries)) for key, entries in lists.items()})

    def _spoken_of(self, task: str) -> list[str]:
        spoken = {paths.folded(word.strip("/")) for word in paths.tokens(task)}
        groups = [entry for entry in paths.entries_for(self._files) if paths.folded(entry.strip("/")) in spoken]
        return [*paths.spelled_out(task, self._files), *groups]

    def _is_guessed(self, entry: str) -> bool:
        return entry in self._files and entry not in self._named

    def _searched(self, entry: str) -> str:
        """Which note has the answer is for the search to find, since the model has seen only their names."""
        is_guess = paths.suffix(entry) in _NOTES and entry not in (*self._named, *self._unknown, *self._indexed)
        return f"*{paths.suffix(entry)}" if is_guess and entry.split("/")[0] not in self._goal else entry

    def _offer(self) -> Offer[Contract]:
        shown = [path for path in self._files if any(line.startswith(path) for line in self._lines)]
        groups = sorted(paths.entries_for(self._files), key=lambda entry: entry.count("/"))
        empty = [f"{name}/" for name in self._context.top_folders()]
        first = [*self._named, *self._unknown, *self._indexed, *shown, *groups[:_ENTRIES_IN_GRAMMAR], *empty]
        entries = [e for e in dict.fromkeys([*first, *self._files[:_ENTRIES_IN_GRAMMAR]]) if e.isprintable()]
        keys = dict(Part.model_json_schema()["properties"])
        longest = max(1, len(self._files) + len(self._unknown) + len(self._indexed) + len(empty))  # or it repeats one
        keys |= {key: _list_of({"$ref": "#/$defs/entry"}, longest) for key in _FILE_KEYS}
        if self._failing:  # a test that fails is there to be passed
            mendable = [entry for entry in entries if entry in self._named or not self._failing.owns(entry)]
            keys["edits"] = _list_of({"enum": mendable})
        keys["makes"] = _list_of({"type": "string", "pattern": _new_name(self._unknown)})
        keys["task"] = {"type": "string", "minLength": 1, "maxLength": 200 + 2 * len(self._goal)}
        keys["impossible"] = {"type": "string", "minLength": 1, "maxLength": 160}
        spoken = {paths.folded(word.strip("/")) for word in paths.tokens(self._goal)}
        kept = [entry for entry in entries if entry in self._named or paths.is_spoken_of(entry, spoken)]
        keys["keeps"] = _list_of({"enum": kept}, len(kept))
        keys["undo"] = {"const": True}
        keys["follows"] = {"enum": [path for path in self._named if paths.suffix(path) in (".txt", ".md")]}
        keys["calls"] = _list_of({"enum": [command.name for command in self._commands]})
        possible = {"undo": self._context.job.earlier, "follows": keys["follows"]["enum"], "calls": self._commands}
        part = _part({key: schema for key, schema in keys.items() if (possible | {"keeps": kept}).get(key, True)})
        most = {} if self._context.job.uses("plan") else {"maxItems": 1}
        return Offer(Contract, {"parts": {"items": part, "$defs": {"entry": {"enum": entries}}, **most}})


def _missing(words: Sequence[str], contract: Contract) -> list[str]:
    stated = paths.folded(json.dumps(contract.model_dump(), ensure_ascii=False))
    return [word for word in words if paths.folded(word) not in stated]


def _folders_joined(parts: Sequence[Part]) -> list[Part]:
    """Making folders and filling them is one job: which folders are needed shows only in the files."""
    joined: list[Part] = []
    for part in parts:
        if joined and joined[-1].only_makes_folders and (part.moves or part.copies):
            first = joined.pop()
            part = part.model_copy(update={"task": f"{first.task} {part.task}", "makes": [*first.makes, *part.makes]})
        joined.append(part)
    return joined


def _is_a_project(files: Sequence[str]) -> bool:
    """Whether a third of them are code, settings or logs. The examples that the model is shown are chosen by this."""
    return 3 * sum(paths.suffix(path) in _OF_A_PROJECT for path in files) >= len(files) > 0


def _part(keys: Mapping[str, Any]) -> dict[str, Any]:
    """A part that wants no answer either says what it does to the files, or says nothing of them."""

    def form(properties: Mapping[str, Any], *required: str) -> dict[str, Any]:
        whole = ["task", "answer", *required]
        return {"type": "object", "properties": properties, "required": whole, "additionalProperties": False}

    silent, asking = {"const": "none"}, {"enum": [one for one in keys["answer"]["enum"] if one != "none"]}
    orders = [form({**keys, "answer": silent}, deed) for deed in _DEEDS if deed in keys]
    return {"anyOf": [form({**keys, "answer": asking}), form({"task": keys["task"], "answer": silent}), *orders]}


def _list_of(item: Mapping[str, Any], longest: int = _ENTRIES_IN_A_LIST) -> dict[str, Any]:
    return {"type": "array", "items": item, "minItems": 1, "maxItems": min(longest, _ENTRIES_IN_A_LIST)}


def _new_name(given: Sequence[str]) -> str:
    """Any folder. A file has a name that the goal gives, if it gives one: left free, the model invents another."""
    piece = r'[^/*"\\\x00-\x1f]{1,80}'
    escaped = ("".join(f"\\{mark}" if mark in ".+?()[]^$\\" else mark for mark in name) for name in given)
    name = f"({piece} )?({'|'.join(escaped)})" if given else piece
    return f"^({piece}/){{0,4}}({piece}/|{name})$"
