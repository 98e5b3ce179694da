"""A fix to one Python function, where a check or a test fails."""

import re

from offline_agent.agent import prompts
from offline_agent.agent.actions._base import Attempt, Suitability
from offline_agent.agent.actions._writing import TextAction, editable
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.agent.edits.docstrings import restored, short_heads
from offline_agent.agent.edits.lines import View
from offline_agent.agent.edits.splice import functions, without_bodies
from offline_agent.agent.runtime.check import is_test_file
from offline_agent.commands import Form, Offer
from offline_agent.engine import Message

_MAX_TOKENS = 500
_ASSERTIONS, _TEST_FILES = 5, 20


class Diagnosis(Form):
    """Naming the mistake first is what keeps the model from writing it again."""

    body = "code"
    path: str
    function: str
    mistake: str
    code: str


class NewBody(Form):
    body = "code"
    path: str
    code: str


def _functions(context: Context, brief: Brief) -> list[tuple[str, str]]:
    """Each with its file, in a part that makes nothing new. Those that the failure or the task names come first."""
    if not brief.failure or brief.part.makes:
        return []
    code = [source.path for source in editable(context, brief) if source.path.endswith(".py")]
    found = [(path, name) for path in code for name in functions(context.text_of(path) or "")]
    return sorted(found, key=lambda one: not _is_suspect(brief, one[1]))


def _is_suspect(brief: Brief, name: str) -> bool:
    name = name.rpartition(".")[2]
    return name in re.findall(r"\w+", brief.failure) or name in brief.part.task


def _assertions(context: Context, name: str) -> list[str]:
    tests = [path for path in context.files() if is_test_file(path) and path.endswith(".py")][:_TEST_FILES]
    call = re.compile(rf"^[ \t]*((?:self\.)?assert.*\b{name.rpartition('.')[2]}\(.*)", re.MULTILINE)
    return [line for path in tests for line in call.findall(context.text_of(path) or "")][:_ASSERTIONS]


class Fix(TextAction):
    turn, repairs = -2, 2  # a function often gets nearer with each fault that it is shown

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        return Suitability.GENERAL if _functions(context, brief) else Suitability.NO

    def opening(self, variant: int, lesson: str) -> Messages:
        return self.context.opening("fix", _MAX_TOKENS, brief=self.brief, views=self.views, lesson=lesson)

    def play(self, messages: Messages, variant: int) -> Attempt:
        start, most = self.context.steps.checkpoint, self.tokens(_MAX_TOKENS)
        reply = self.context.decider.ask("fix", messages, self.offers(variant), max_tokens=most, sample=variant)
        if reply.decision is None:
            return Attempt(fault=prompts.render("cut_off"))
        messages = (*messages, Message("assistant", reply.text))
        path = reply.decision.path
        if fault := self.write(self.splice(path, restored(self.context.text_of(path) or "", reply.decision.code))):
            return Attempt(messages, fault=fault)
        fault = self.left_undone(start)
        return Attempt(() if fault else messages, fault=fault)

    def offers(self, variant: int) -> list[Offer[Diagnosis | NewBody]]:
        found = _functions(self.context, self.brief)
        # Later attempts look further than the functions that the failure names.
        suspects = [one for one in found if _is_suspect(self.brief, one[1]) and not variant] or found
        leads = {path: short_heads(self.context.text_of(path) or "") for path in dict(suspects)}
        groups: dict[tuple[str, str], list[str]] = {}
        for path, name in suspects:
            groups.setdefault((path, leads[path].get(name, "")), []).append(name)
        mistake = {"maxLength": 240}
        return [
            Offer(Diagnosis, {"path": {"const": path}, "function": {"enum": names}, "mistake": mistake}, "python", lead)
            for (path, lead), names in groups.items()
        ]


class Afresh(Fix):
    """A tested function written anew, with its old body out of sight. Shown a wrong one, the model tends to copy it."""

    turn = -1

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        return (
            Suitability.GENERAL
            if any(_assertions(context, name) for _, name in _functions(context, brief)[:3])
            else Suitability.NO
        )

    @property
    def _target(self) -> tuple[str, str]:
        return next(one for one in _functions(self.context, self.brief) if _assertions(self.context, one[1]))

    def opening(self, variant: int, lesson: str) -> Messages:
        path, name = self._target
        text = without_bodies(self.context.text_of(path) or "", [name])
        at = [at for at, line in enumerate(text.split("\n")) if f"def {name.rpartition('.')[2]}(" in line]
        values = {"brief": self.brief, "function": name, "assertions": _assertions(self.context, name)}
        return self.context.opening(
            "afresh", _MAX_TOKENS, system="fix", views=lambda room: {path: View.of(path, text, at, room)}, **values
        )

    def offers(self, variant: int) -> list[Offer[Diagnosis | NewBody]]:
        path, name = self._target
        lead = short_heads(self.context.text_of(path) or "").get(name, "")
        return [Offer(NewBody, {"path": {"const": path}}, "python", lead)]
