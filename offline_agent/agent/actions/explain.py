"""An explanation of code. Each step points at a definition that exists, so its file and line are the harness's."""

import re

from offline_agent.agent import prompts
from offline_agent.agent.actions._base import Action, Attempt, Suitability
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.agent.edits.lines import View
from offline_agent.commands import Form, Offer

_MAX_TOKENS, _FILES, _STEPS = 500, 6, 8
_DEFINITION = re.compile(r"\s*(?:export |pub |async )*(?:def|class|function|func|fn) +(\w+)")


class Explanation(Form):
    steps: list[dict[str, str]]


def _places(context: Context, brief: Brief) -> dict[str, str]:
    """The file and line of each definition, by the name that the model picks it by."""
    texts = {source.path: context.text_of(source.path) or "" for source in brief.survey.of({"code"})[:_FILES]}
    return {
        f"{found[1]} in {path}": f"{path}:{number} {found[1]}"
        for path, text in texts.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (found := _DEFINITION.match(line))
    }


class Explain(Action):
    is_repeatable = False

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        part, is_code = brief.part, [source.kind for source in brief.survey.sources[:1]] == ["code"]
        suits = part.answer in ("summary", "text") and not part.has_effect and is_code and _places(context, brief)
        return Suitability.MADE_FOR_IT if suits else Suitability.NO

    def opening(self, variant: int, lesson: str) -> Messages:
        sources = self.brief.survey.of({"code"})[:_FILES]

        def views(room: int) -> dict[str, View]:
            share = 3 * room // 2 // len(sources)
            return {s.path: View.of(s.path, self.context.text_of(s.path) or "", s.matches, share) for s in sources}

        return self.context.opening("explain", _MAX_TOKENS, system="fix", brief=self.brief, views=views)

    def play(self, messages: Messages, variant: int) -> Attempt:
        places = _places(self.context, self.brief)
        keys = {"at": {"enum": list(places)}, "says": {"type": "string", "minLength": 1, "maxLength": 800}}
        step = {"type": "object", "properties": keys, "required": list(keys), "additionalProperties": False}
        offer = Offer(Explanation, {"steps": {"items": step, "minItems": 1, "maxItems": _STEPS}})
        reply = self.context.decider.ask(
            "explain", messages, [offer], max_tokens=self.tokens(_MAX_TOKENS), sample=variant
        )
        if reply.decision is None:
            return Attempt(fault=prompts.render("cut_off"))
        return Attempt(answer="\n".join(dict.fromkeys(f"{places[s['at']]}: {s['says']}" for s in reply.decision.steps)))
