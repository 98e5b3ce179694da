"""One name or phrase for another, in every file. The task's words say it all, so no model is asked."""

import re
from dataclasses import dataclass

from offline_agent.agent import prompts
from offline_agent.agent.effects import harm, shortfall
from offline_agent.agent.methods.base import Messages, Method, Trial
from offline_agent.agent.methods.targets import text_of
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import EDITABLE
from offline_agent.agent.wording import CHANGE_VERBS, file_names, says
from offline_agent.commands import Python

_TERM = r"""("[^"]+"|'[^']+'|`[^`]+`|[\w.@:/-]*\w(?:\(\))?)"""
_WHAT = (
    "(?:(?:all|every|each|the|our|old|function|method|class|variable|constant|word|name|helper|occurrences?"
    "|mentions?|of) )*"
)
_WHERE = r"(?:,? (?:everywhere|throughout|across|in|including)\b(?:(?! but | only | except )[^.;]|\.\w)*)?"
_USES = (
    r"(?:[,.]? (?:and )?(?:update|fix|change) (?:all )?(?:the |its |every )?(?:callers?|calls?|uses|imports)[\w ]*)?"
)
_ORDER = re.compile(
    rf"(?:please )?(?:rename|replace) {_WHAT}{_TERM}(?: function| method| class)?{_WHERE}? (?:to|with|by) {_TERM}"
    rf"{_WHERE}{_USES}\.?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Replacement:
    old: str
    new: str
    paths: list[str]


def replacement_in(agent: Agent, brief: Brief) -> Replacement | None:
    """None unless the whole task is such an order, and the old text is inside some file."""
    if not (order := _ORDER.fullmatch(brief.task.text.strip())) or file_names(order[1]):
        return None
    if says(re.sub(_USES, "", order.string[order.end(2) :]), f"and (?:then |also )?(?:{CHANGE_VERBS})"):
        return None
    old, new = (term.strip("\"'`").removesuffix("()") for term in order.groups())
    files = agent.steps.workspace.files()
    if any(old in path.split("/") for path in files):
        return None
    if not any(
        source.kind in EDITABLE and old in (text_of(agent, source.path) or "") for source in brief.survey.sources
    ):
        return None
    named = [source.path for source in brief.survey.sources if source.named]
    renames = brief.task.text.lower().startswith("rename")
    scope = (not renames and (named or list(brief.wording.folders))) or ["."]
    return Replacement(old, new, scope)


class Replace(Method):
    repeatable = False

    def __init__(self, agent: Agent, brief: Brief, replacement: Replacement) -> None:
        super().__init__(agent, brief)
        self._replacement = replacement

    def opening(self, variant: int, lesson: str) -> Messages:
        return ()

    def play(self, messages: Messages, variant: int, repair: bool) -> Trial:
        agent, brief = self.agent, self.brief
        code = prompts.render("replace", it=self._replacement, skipped=list(brief.wording.ruled_out))
        step = self.step(
            Python(code=code), lambda effect: harm(agent, brief, effect) or shortfall(agent, brief, effect)
        )
        return Trial(fault=None if step.ok else step.output)
