"""An answer that is read off a small table's own text. It decides when a query and a script differ, or both fail."""

from offline_agent.agent import prompts
from offline_agent.agent.actions._base import Action, Attempt, Suitability
from offline_agent.agent.actions.script import data_of, works_on_data
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.agent.facts import facts
from offline_agent.agent.survey import pages
from offline_agent.commands import Form, Offer

_MAX_TOKENS, _LONGEST = 120, 2600  # the table's characters


class Seen(Form):
    """Saying what the rows show comes first, so that the answer can lean on it."""

    seen: str
    answer: str | None


class ReadOff(Action):
    turn, repairs, is_compared = 2, 0, True

    def __init__(self, context: Context, brief: Brief) -> None:
        super().__init__(context, brief)
        self._text = ""

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        sources = data_of(brief)
        is_small = len(sources) == 1 and sources[0].count == 1 and 0 < sources[0].size <= _LONGEST
        suits = is_small and works_on_data(brief) and not brief.part.has_effect and context.job.uses("tables")
        return Suitability.GENERAL if suits else Suitability.NO

    def opening(self, variant: int, lesson: str) -> Messages:
        self._text = "\n".join(page.text for page in pages(self.context.steps, data_of(self.brief)[0].paths))
        return self.context.opening("read_off", _MAX_TOKENS, brief=self.brief, text=self._text[:_LONGEST].strip())

    def play(self, messages: Messages, variant: int) -> Attempt:
        if variant or len(self._text) > _LONGEST:
            return Attempt(is_skipped=True)
        offer = Offer(Seen, {"seen": {"maxLength": 240}})
        seen = self.context.decider.ask("read_off", messages, [offer], max_tokens=self.tokens(_MAX_TOKENS)).decision
        if not (seen and (seen.seen or seen.answer)):
            return Attempt(is_skipped=True)
        if not (answer := (seen.answer or "").strip()):
            return Attempt(answer=prompts.render("table_does_not_say", seen=seen.seen), gave_up=True)
        # A small model cannot be trusted to count or add up, so such an answer only backs another.
        is_quoted = any(map(str.isalpha, answer)) and answer.casefold() in self._text.casefold()
        said = facts(answer, besides=self.brief.task.text) or frozenset([answer.lower()])
        doubt = "" if is_quoted else prompts.render("not_computed")
        return Attempt(answer=answer, facts=said, doubt=doubt, wins_ties=is_quoted)
