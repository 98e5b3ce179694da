"""A summary, a review or an explanation of documents. All of them is read, in pieces if need be."""

from offline_agent.agent import prompts
from offline_agent.agent.actions._base import Action, Attempt, Suitability
from offline_agent.agent.actions._pieces import read_whole
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.agent.facts import unsupported_number
from offline_agent.commands import Form, Offer
from offline_agent.engine import Message

_MAX_TOKENS = 400


class SummaryText(Form):
    name, body = "answer", "text"
    text: str


class Summarise(Action):
    is_repeatable = False
    _text = ""

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        sources, part = brief.survey.sources, brief.part
        is_prose = bool(sources) and sources[0].kind in ("text", "document", "config")
        return (
            Suitability.MADE_FOR_IT if part.answer == "summary" and not part.has_effect and is_prose else Suitability.NO
        )

    def opening(self, variant: int, lesson: str) -> Messages:
        self._text = self._text or read_whole(self.context, self.brief)
        return self.context.opening("summary", _MAX_TOKENS, system="brief", brief=self.brief, text=self._text)

    def play(self, messages: Messages, variant: int) -> Attempt:
        offers, most = [Offer(SummaryText, language="text")], self.tokens(_MAX_TOKENS)
        reply = self.context.decider.ask("summary", messages, offers, max_tokens=most, sample=variant)
        if not (answer := reply.decision.text.strip() if reply.decision else reply.whole_lines):
            return Attempt(fault=prompts.render("cut_off"))
        if invented := unsupported_number(answer, messages[1].text):
            return Attempt(
                (*messages, Message("assistant", reply.text)), prompts.render("unsupported", invented=invented)
            )
        if reply.decision is None:
            self.context.remarks.append(prompts.render("answer_cut"))
        return Attempt(answer=answer)
