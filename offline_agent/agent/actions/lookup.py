"""An answer that is read off the passages which match the question, with the place that says so."""

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions._amendments import amendments
from offline_agent.agent.actions._base import Action, Attempt, Suitability
from offline_agent.agent.actions.chore import Chore
from offline_agent.agent.actions.script import DataScript, data_of, works_on_data
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.agent.facts import facts, unsupported, unsupported_number
from offline_agent.agent.survey import PROSE
from offline_agent.commands import Form, Offer
from offline_agent.engine import Message
from offline_agent.runs.events import Noted

_MAX_TOKENS = 160
_PASSAGES, _VERDICT_TOKENS = 3, 12
_FAR = 0.42  # a passage with less of the question's words than this is more often beside the point than not


class QuotedAnswer(Form):
    """Quoting comes first, so that the model has the words before it when it decides whether they answer."""

    quote: str
    answer: str | None  # None: the passages do not say


class Count(Form):
    name = "compute"


class Bearing(Form):
    answers: bool


class Lookup(Action):
    _computing: Action | None = None  # once the model has said that no passage can answer

    def __init__(self, context: Context, brief: Brief) -> None:
        super().__init__(context, brief)
        memory = context.memory
        known = [(memory.citation(hit.entry), hit.entry.text) for hit in brief.hits] if memory else []
        found = [(passage.citation, passage.text) for passage in brief.survey.passages]
        self._passages = [*known, *found[: _PASSAGES - min(len(known), 1)]]

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        part = brief.part
        if not part.asks or part.has_effect or part.wholes:
            return Suitability.NO
        if brief.hits and not part.inputs:
            return Suitability.MADE_FOR_IT
        return Suitability.NO if works_on_data(brief) else Suitability.GENERAL

    def opening(self, variant: int, lesson: str) -> Messages:
        # A model favours what it read last, so an answer that survives the other order is worth more.
        passages = self._passages if variant % 2 else self._passages[::-1]
        return self.context.opening("lookup", _MAX_TOKENS, brief=self.brief, passages=passages)

    def play(self, messages: Messages, variant: int) -> Attempt:
        if self._computing:
            return self._computing.stand_in(variant)
        if not self._passages:
            return self._not_said(is_final=True)
        quotable = "\n".join(_flat(text) for _, text in self._passages)
        offers: list[Offer[QuotedAnswer | Count]] = [Offer(QuotedAnswer, quoting=("quote", quotable))]
        if self._may_compute():
            offers.append(Offer(Count))
        most = self.tokens(_MAX_TOKENS)
        reply = self.context.decider.ask("lookup", messages, offers, max_tokens=most, sample=variant // 2)
        if (finding := reply.decision) is None:
            return Attempt(fault=prompts.render("cut_off"))
        if isinstance(finding, Count):
            # A script on data opens each file by a name of its own, which suits only a few.
            is_many = len(paths.matching(self.part.reads, self.context.files())) > 1 and not data_of(self.brief)
            self._computing = (Chore if is_many else DataScript)(self.context, self.brief)
            return self._computing.stand_in(variant)
        if not (finding.answer or "").strip():
            return self._not_said(is_final=False)
        answer, messages = str(finding.answer).strip(), (*messages, Message("assistant", reply.text))
        # Names are told by their capitals, which in other languages need not mark one.
        check = unsupported if self.brief.task.language == "English" else unsupported_number
        if invented := check(answer, messages[1].text):
            return Attempt(messages, fault=prompts.render("unsupported", invented=invented))
        said = facts(answer, besides=self.brief.task.text)
        # The harness cites, since a model would invent a source.
        source, text = max(self._passages, key=lambda p: (len(said & facts(p[1], "")), finding.quote in _flat(p[1])))
        if self._is_beside_the_point(source, text):
            self.context.emit(Noted(text=prompts.render("nearest", source=source, quote=finding.quote)))
            return self._not_said(is_final=True)
        self.context.remarks.extend(amendments(self.context, self.brief, source, finding.quote, said))
        return Attempt(messages, answer=prompts.render("cited", answer=answer, source=source), facts=said)

    def _is_beside_the_point(self, source: str, text: str) -> bool:
        """Made to quote, the model answers from anything. Shown that passage alone, it can tell."""
        is_far = any(one.text == text and one.share < _FAR for one in self.brief.survey.passages)
        if not (is_far and self.context.job.uses("checks")):
            return False
        messages = self.context.opening("bearing", _VERDICT_TOKENS, brief=self.brief, source=source, text=_flat(text))
        said = self.context.decider.ask("bearing", messages, [Offer(Bearing)], max_tokens=_VERDICT_TOKENS).decision
        return bool(said and not said.answers)

    def _not_said(self, *, is_final: bool) -> Attempt:
        answer = prompts.render("not_said", language=self.brief.task.language)
        return Attempt(answer=answer, gave_up=True, is_final=is_final)

    def _may_compute(self) -> bool:
        """No script finds a text or a name in prose, though the model would try one."""
        sources, wanted = self.brief.survey.sources, self.part.answer
        are_documents = all(source.loader in ("", "document") for source in sources)
        is_told = are_documents or (wanted in ("text", "name") and all(source.kind in PROSE for source in sources))
        return any(source.loader for source in sources) and (wanted == "number" or not is_told)


def _flat(text: str) -> str:
    return " ".join(text.split())
