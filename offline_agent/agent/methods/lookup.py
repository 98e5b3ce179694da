"""Reading an answer off the passages that match the question."""

import re

from offline_agent.agent import prompts
from offline_agent.agent.facts import facts, stranger, unsupported
from offline_agent.agent.methods.base import Messages, Method, Trial
from offline_agent.agent.survey import EDITABLE, PROSE
from offline_agent.commands import Finish, Offer
from offline_agent.engine import Message

_MAX_TOKENS = 120
_FILLER = "the is are was were it its in on at of for to and by be has have will an as with according that this"
_NOT_THERE = re.compile(
    r"\b(?:not|n't) (?:\w+ ){0,2}(?:mention|provid|specif|stat|found|find|contain|includ|say|given|available|listed)"
    r"|\bno (?:\w+ )?(?:information|mention|record)|\bunknown\b|\bcannot be determined"
    r"|\bplease (?:check|refer|provide|contact)|\binformation provided|\bunable to|\bunclear\b",
    re.IGNORECASE,
)


class Lookup(Method):
    def opening(self, variant: int, lesson: str) -> Messages:
        best = self.brief.survey.focus(PROSE | EDITABLE, closeness=0.5)
        # A model favours what it read last, so an answer that survives the other order is worth more.
        sources = best if variant % 2 else best[::-1]

        def ask(room: int) -> Messages:
            text = prompts.render("lookup", brief=self.brief, sources=sources, room=room, variant=variant)
            return self.agent.system("lookup_system"), Message("user", text)

        return self.agent.decider.fitted(ask, _MAX_TOKENS)

    def play(self, messages: Messages, variant: int) -> Trial:
        brief = self.brief
        found = [f"{source.path} {source.about} {source.passages}" for source in brief.survey.sources]
        # Asked about one thing and shown another like it, the model answers for that.
        if name := stranger(brief.task.text, " ".join([*found, brief.recalled, brief.task.background])):
            return Trial(answer=prompts.render("not_mentioned", name=name), gave_up=True)
        # Offered give_up, the model takes it even when the answer is there. It is left to say so in words.
        offers = [Offer(Finish, {"answer": {"minLength": 1}})]
        reply = self.agent.decider.ask("lookup", messages, offers, max_tokens=_MAX_TOKENS, sample=variant // 2)
        if reply.decision is None:
            return Trial(fault=prompts.render("cut_off"))
        shown, messages = messages[1].text, (*messages, Message("assistant", reply.text))
        answer = reply.decision.answer
        if _NOT_THERE.search(answer):
            return Trial(answer=answer, gave_up=True)
        if invented := unsupported(answer, shown):
            return Trial(messages, fault=prompts.render("unsupported", invented=invented))
        said = facts(answer, besides=f"{self.brief.task.text} {_FILLER}")
        return Trial(messages, answer=answer, facts=said, doubt="" if said else prompts.render("says_nothing"))
