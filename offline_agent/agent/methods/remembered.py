"""Answering from facts and indexed documents, and saying which."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from offline_agent.agent import prompts
from offline_agent.agent.facts import facts
from offline_agent.agent.methods.base import Messages, Method, Trial
from offline_agent.agent.methods.lookup import Lookup
from offline_agent.agent.methods.script import Script
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import EDITABLE, PROSE
from offline_agent.agent.wording import says
from offline_agent.memory import coverage

_OF_THE_FOLDER = r"(?:many|which|list|\w+est) (?:\S+ )?(?:files?|folders?)|here|this folder"


class Remembered(Lookup):
    """`texts` has what was recalled, by its citation. The harness cites, since a model would invent a source."""

    def __init__(self, agent: Agent, brief: Brief, texts: Mapping[str, str]) -> None:
        super().__init__(agent, brief)
        shown = brief.survey.focus(PROSE | EDITABLE, closeness=0.5)
        self._texts = {**texts, **{source.path: source.passages for source in shown}}

    def play(self, messages: Messages, variant: int) -> Trial:
        trial = super().play(messages, variant)
        support = {source: len(trial.facts & facts(text, besides="")) for source, text in self._texts.items()}
        source = max(support, key=lambda name: support[name])
        if trial.fault or trial.gave_up:
            return trial
        if not support[source]:
            return replace(trial, doubt=prompts.render("says_nothing"))
        return replace(trial, answer=prompts.render("cited", answer=trial.answer.strip(), source=source))


def may_answer(brief: Brief, chosen: Sequence[Method]) -> bool:
    """Whether what was recalled may hold the answer, and not merely say how to work it out from the files."""
    if not brief.wording.asks or brief.wording.changes:
        return False
    if not isinstance(method := chosen[0], Script):
        return True
    columns = [column for source in method.sources for column in source.columns]
    # "Net revenue is the amount less the refund" explains the table.
    explains = any(coverage(column, brief.recalled) == 1 > coverage(column, brief.task.text) for column in columns)
    if explains or any(source.named for source in method.sources) or says(brief.task.text, _OF_THE_FOLDER):
        return False
    return coverage(brief.task.text, brief.recalled) > (brief.survey.coverage if method.sources else 0)
