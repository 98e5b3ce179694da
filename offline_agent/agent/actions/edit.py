"""Changes to text and code, as typed edits: lines, one text for another everywhere, functions, or a move of code."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions._base import Attempt, Suitability
from offline_agent.agent.actions._writing import Functions, TextAction, editable
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.agent.edits.lines import View
from offline_agent.agent.edits.moves import definitions, imports_any, moved
from offline_agent.agent.edits.neighbours import own_modules, with_own_imports
from offline_agent.agent.edits.replacing import lines_with, namesakes
from offline_agent.agent.edits.splice import functions, with_imports
from offline_agent.agent.runtime.job import Ending
from offline_agent.agent.survey import DATA, PROSE
from offline_agent.agent.verify import harm
from offline_agent.commands import Form, Offer, Python, WriteFile
from offline_agent.engine import Message

_MAX_TOKENS = 500
_MOST_EDITS, _MATCHES_SHOWN, _LINE_SHOWN = 12, 12, 100
_LINE_STEP = r"^(sort|sort descending|reverse|drop duplicates|drop empty|trim|lower|upper|(drop|keep) with: .{1,60})$"


class Lines(Form):
    name = "edit_lines"
    path: str
    edits: list[dict[str, str]]


class Replace(Form):
    name = "replace_everywhere"
    old: str
    new: str


class EveryLine(Form):
    name = "all_lines"
    path: str
    steps: list[str]


class MoveCode(Form):
    name = "move_code"
    names: list[str]
    to: str


class NoChange(Form):
    name = "no_change"


class Narrowing(Form):
    lines: dict[str, str]


Edit = Lines | EveryLine | Replace | MoveCode | Functions | WriteFile | NoChange


class TypedEdit(TextAction):
    turn, repairs = 1, 2
    _played = _already_so = 0

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        return Suitability.GENERAL if editable(context, brief) else Suitability.NO

    def opening(self, variant: int, lesson: str) -> Messages:
        read = [
            source for source in self.brief.survey.of(DATA | PROSE | {"code", "config"}) if source not in self.sources
        ]
        values = {"brief": self.brief, "views": self.views, "sources": read[:2], "lesson": lesson}
        return self.context.opening("edit", _MAX_TOKENS, **values)

    def play(self, messages: Messages, variant: int) -> Attempt:
        """One edit at a time, until each file of the contract has had its turn."""
        start, views = self.context.steps.checkpoint, self.views()
        pending, is_first, self._played = [*self.new, *views], True, self._played + 1
        while pending:
            if not is_first:
                messages = (*messages, Message("user", prompts.render("edit_next", path=pending[0])))
            offers = self._offers(views, pending if is_first else pending[:1], is_first=is_first)
            most = self.tokens(_MAX_TOKENS)
            reply = self.context.decider.ask("edit", messages, offers, max_tokens=most, sample=variant)
            if (edit := reply.decision) is None:
                return Attempt(fault=prompts.render("cut_off"))
            messages = (*messages, Message("assistant", reply.text))
            if fault := self._carry_out(edit, views, messages):
                return Attempt(messages if is_first else (), fault=fault)
            if isinstance(edit, Replace | MoveCode) or self._is_mended():
                break
            pending.remove(pending[0] if isinstance(edit, NoChange) else edit.path)
            is_first = False
        fault = self.left_undone(start)
        return Attempt(() if fault else messages, fault=fault, wins_ties=isinstance(edit, EveryLine))

    def unchanged(self, attempts: int) -> Ending:
        """Each attempt named lines and gave them the text that they have, or found the old text gone and the new in."""
        is_so = attempts > 1 and self._already_so >= self._played > 0
        return Ending("done", "") if is_so and not self.brief.failure else super().unchanged(attempts)

    def _is_mended(self) -> bool:
        check = self.brief.check
        return bool(self.brief.failure and check and not self.new and check.run().ok)

    def _offers(self, views: dict[str, View], pending: list[str], *, is_first: bool) -> list[Offer[Edit]]:
        offers: list[Offer[Edit]] = []
        for path in pending:
            if path not in views:
                offers.append(self.whole_file(path))
                continue
            if (labels := list(views[path].labels)) and not self._is_about_a_function(path):
                offers.append(Offer(Lines, {"path": {"const": path}, "edits": _edits_of(labels)}))
            if path.endswith(".py"):
                offers.append(Offer(Functions, {"path": {"const": path}}, "python"))
            elif any(source.path == path and source.kind != "code" for source in self.sources):
                steps = {"items": {"type": "string", "pattern": _LINE_STEP}, "minItems": 1, "maxItems": 3}
                offers.append(Offer(EveryLine, {"path": {"const": path}, "steps": steps}))
        if not is_first:
            return offers + [Offer(NoChange)] * (pending[0] in views)
        names = [name for path, view in views.items() if path.endswith(".py") for name in definitions(view.text())]
        if names and (homes := [path for path in pending if path.endswith(".py")]) and len(pending) > 1:
            listed = {"items": {"enum": list(dict.fromkeys(names))}, "minItems": 1, "maxItems": len(names)}
            offers.append(Offer(MoveCode, {"names": listed, "to": {"enum": homes}}))
        return offers + [Offer(Replace, {"old": {"minLength": 1}})] * (not self.new)

    def _is_about_a_function(self, path: str) -> bool:
        """The model writes a function well as a whole, and badly line by line."""
        named = paths.identifiers(f"{self.brief.task.text} {self.part.task}")
        own = functions(self.context.text_of(path) or "") if path.endswith(".py") else []
        return any(name.rpartition(".")[2].casefold() in named for name in own if name != PurePosixPath(path).stem)

    def _carry_out(self, edit: Edit, views: dict[str, View], messages: Messages) -> str | None:
        match edit:
            case Lines():
                edits = [{"line": one["remove"], "new": ""} if "remove" in one else one for one in edit.edits]
                changes = [(one["line"], how, text) for one in edits for how, text in one.items() if how != "line"]
                text = views[edit.path].edited(changes)
                self._already_so += text == self.context.text_of(edit.path)
                if edit.path.endswith(".py"):
                    text = with_own_imports(self.context, edit.path, with_imports(text))
                fault = self.write(WriteFile(path=edit.path, content=text))
                return f"{fault}\n{prompts.render('edit_left_a_use')}" if fault and "NameError" in fault else fault
            case EveryLine():
                step = self.step(Python(code=prompts.render("tidy_lines", path=edit.path, steps=edit.steps)))
                return None if step.ok else step.output
            case Functions():
                return self.write(self.splice(edit.path, edit.code))
            case WriteFile():
                content = with_own_imports(self.context, edit.path, edit.content)
                return self.write(edit.model_copy(update={"content": content}))
            case Replace():
                return self._replace(edit, messages)
            case MoveCode():
                texts = {path: self.context.text_of(path) or "" for path in own_modules(self.context)}
                if not (after := moved(texts, edit.names, edit.to)):
                    return prompts.render("cannot_move_code")
                return next(filter(None, (self._follow(path, text) for path, text in after.items())), None)
        return None

    def _follow(self, path: str, text: str) -> str | None:
        """Imports must follow moved code, also in a file that the contract did not foresee."""
        if paths.covers(self.part.keeps, path):
            return prompts.render("ruled_out", path=path)
        step = self.step(WriteFile(path=path, content=text), lambda effect: None)
        return None if step.ok else step.output

    def _replace(self, edit: Replace, messages: Messages) -> str | None:
        """The model sees the lines that match before they change, and may leave some out."""
        edits = [*self.part.edits, *self._importers(edit)]
        brief = replace(self.brief, part=self.part.model_copy(update={"edits": edits}))
        files = [p for p in paths.matching(edits, self.context.files()) if not paths.covers(self.part.keeps, p)]
        texts = {path: text for path in files if (text := self.context.text_of(path)) is not None}
        spared = namesakes(edit.old, texts, self.context.files())
        found = [line for line in lines_with(edit.old, texts) if line not in spared]
        if not found:
            self._already_so += bool(edit.new and lines_with(edit.new, texts))
            return None
        if 1 < len(found) <= _MATCHES_SHOWN:
            spared += self._not_meant(found, messages)
        within = [path for path, text in texts.items() if edit.old in text]
        code = prompts.render("replace", old=edit.old, new=edit.new, within=within, spared=spared)
        # A test that calls a function must follow when that gets another name.
        renames = edit.old.isidentifier() and edit.new.isidentifier() and not self.brief.failure
        step = self.step(Python(code=code), lambda done: harm(self.context, brief, done, may_reword_tests=renames))
        return None if step.ok else step.output

    def _importers(self, edit: Replace) -> list[str]:
        """The modules that would break if a function or class got another name without them."""
        code = paths.matching(["*.py"], self.context.files()) if edit.new.isidentifier() else []
        texts = {path: text for path in code if edit.old in (text := self.context.text_of(path) or "")}
        homes = [path for path in paths.matching(self.part.edits, texts) if edit.old in definitions(texts[path])]
        return [path for path, text in texts.items() if homes and imports_any(text, homes)]

    def _not_meant(self, found: list[str], messages: Messages) -> list[str]:
        """Each line stands right before its verdict. Asked for a list of exceptions, the model always finds one."""
        labels = {f"{number}. {line[:_LINE_SHOWN]}": line for number, line in enumerate(found, 1)}
        verdicts = dict.fromkeys(labels, {"enum": ["change", "keep"]})  # noqa: RUF024 (never altered)
        each = {"properties": verdicts, "required": list(labels), "additionalProperties": False}
        asked, most = (
            (*messages, Message("user", prompts.render("edit_matches", task=self.part.task))),
            len(labels) * (_LINE_SHOWN + 20),
        )
        said = self.context.decider.ask("matches", asked, [Offer(Narrowing, {"lines": each})], max_tokens=most).decision
        kept = [line for label, line in labels.items() if said and said.lines[label] == "keep"]
        return kept if len(kept) < len(found) else []


def _edits_of(labels: list[str]) -> dict[str, Any]:
    line = {"line": {"enum": labels}}
    ways = [
        {"properties": line | {how: {"type": "string"}}, "required": ["line", how], "additionalProperties": False}
        for how in ("new", "after", "before")
    ]
    ways.append({"properties": {"remove": line["line"]}, "required": ["remove"], "additionalProperties": False})
    return {"items": {"type": "object", "anyOf": ways}, "minItems": 1, "maxItems": _MOST_EDITS}
