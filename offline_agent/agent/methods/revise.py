"""Only the Python functions that change. Asked for a whole file, a small model copies it, bug and all."""

import re

from offline_agent.agent import prompts
from offline_agent.agent.effects import harm, shortfall
from offline_agent.agent.methods.base import Messages, Method, Trial
from offline_agent.agent.methods.examples import example_fault
from offline_agent.agent.methods.excerpts import excerpt
from offline_agent.agent.methods.neighbours import with_own_imports
from offline_agent.agent.methods.splice import functions, spliced
from offline_agent.agent.methods.tryout import persists, symptom
from offline_agent.agent.runtime.steps import Effect
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.wording import says
from offline_agent.commands import Form, Offer, WriteFile
from offline_agent.engine import Message

_MAX_TOKENS = 500


class Revision(Form):
    body = "code"
    path: str
    code: str


class Fix(Form):
    """Naming the mistake first is what keeps the model from writing it again."""

    body = "code"
    path: str
    function: str
    mistake: str
    code: str


class Revise(Method):
    repeatable = False
    repairs = 2  # a function often gets nearer with each fault that it is shown

    def __init__(self, agent: Agent, brief: Brief, texts: dict[str, str]) -> None:
        super().__init__(agent, brief)
        self.texts = texts
        self.fixes = not says(brief.task.text, "add|implement|write|create") and (
            bool(brief.failure) or says(brief.task.text, r"fix|bugs?|crash\w*|wrong|fail\w*|broken|should|instead")
        )

    def opening(self, variant: int, lesson: str) -> Messages:
        brief = self.brief
        excerpts = {path: excerpt(text, f"{brief.task.text} {brief.failure}") for path, text in self.texts.items()}
        request = prompts.render("revise_request", fixes=self.fixes)

        def ask(room: int) -> Messages:
            text = prompts.render("rewrite", brief=brief, excerpts=excerpts, sources=[], room=room, lesson=lesson)
            return self.agent.system("revise_system"), Message("user", f"{text}\n{request}")

        return self.agent.decider.fitted(ask, _MAX_TOKENS)

    def play(self, messages: Messages, variant: int) -> Trial:
        reply = self.agent.decider.ask("revise", messages, self.offers(variant), max_tokens=_MAX_TOKENS, sample=variant)
        if reply.decision is None:
            return Trial(fault=prompts.render("cut_off"))
        path = reply.decision.path
        content = spliced(self.texts[path], reply.decision.code, self.brief.task.text)
        content = with_own_imports(self.agent, path, content)
        if content.strip() == self.texts[path].strip():
            return Trial(fault=prompts.render("nothing_changed"))
        printed = symptom(self.agent, self.brief)
        step = self.step(WriteFile(path=path, content=content), self._inspect)
        fault = example_fault(self.agent, self.brief.task.text, path, functions(content)) if step.ok else step.output
        doubt = "" if fault else persists(self.agent, self.brief, printed)
        return Trial((*messages, Message("assistant", reply.text)), fault=fault, doubt=doubt)

    def offers(self, variant: int) -> list[Offer[Fix | Revision]]:
        return [self._offer(path, variant) for path in self.texts]

    def _inspect(self, effect: Effect) -> str | None:
        return harm(self.agent, self.brief, effect) or shortfall(self.agent, self.brief, effect)

    def _offer(self, path: str, variant: int) -> Offer[Fix | Revision]:
        if not self.fixes:
            return Offer(Revision, {"path": {"const": path}}, "python")
        names = functions(self.texts[path])
        clues = set(re.findall(r"\w+", f"{self.brief.task.text} {self.brief.failure}"))
        suspects = [name for name in names if name.rpartition(".")[2] in clues]
        if not suspects:
            words = {word[:5] for word in re.findall(r"[a-z]{4,}", self.brief.task.text.lower())}
            suspects = [name for name in names if words & {part[:5] for part in re.split(r"[._]", name.lower())}]
        # Later attempts look further than the functions that the failure names.
        choices = suspects if suspects and variant < 2 else names
        mistake = {"maxLength": 240}
        return Offer(Fix, {"path": {"const": path}, "function": {"enum": choices}, "mistake": mistake}, "python")
