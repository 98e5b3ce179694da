"""Putting one short question about a goal to the model, with a few answers to choose from."""

from collections.abc import Sequence
from dataclasses import dataclass

from offline_agent.agent import paths
from offline_agent.agent.context import Context, Messages
from offline_agent.agent.reading.ground import Ground
from offline_agent.commands import Form, Offer

_MAX_TOKENS = 20


class Intent(Form):
    wants: str


class Verdict(Form):
    verdict: str


class Place(Form):
    folder: str | None


@dataclass(frozen=True)
class Asking:
    context: Context
    ground: Ground

    def choice(self, question: str, choices: Sequence[str], text: str = "") -> str:
        """About this text, or else about the goal."""
        messages, offer = self.opening(question, text), Offer(Intent, {"wants": {"enum": choices}})
        intent = self.context.decider.ask(question, messages, [offer], max_tokens=_MAX_TOKENS).decision
        return intent.wants if intent else ""

    def wants(self, question: str, first: str, other: str, text: str = "") -> bool:
        """Whether the model takes the first of the two."""
        return self.choice(question, (first, other), text) == first

    def about(self, question: str, thing: str, first: str, other: str) -> bool:
        """Likewise, for what the goal says of this thing, which is shown under the question's name."""
        text = self.ground.goal + f"\n{question.title()}: {thing}" * bool(thing)
        messages, offer = self.opening(question, text), Offer(Verdict, {"verdict": {"enum": [first, other]}})
        said = self.context.decider.ask(question, messages, [offer], max_tokens=_MAX_TOKENS).decision
        return bool(said and said.verdict == first)

    def folder(self) -> str:
        """The word of the goal that names one, if any."""
        words = [word for word in dict.fromkeys(paths.tokens(self.ground.goal)) if word.isprintable()]
        offer = Offer(Place, {"folder": {"enum": [*words, None]}})
        place = self.context.decider.ask("place", self.opening("place"), [offer], max_tokens=_MAX_TOKENS).decision
        return (place.folder or "").strip("/") if place else ""

    def opening(self, question: str, text: str = "") -> Messages:
        return self.context.opening("wish", _MAX_TOKENS, system=question, goal=text or self.ground.goal)
