"""Many documents into one table. The model fills the same fields for each, and every value is traced to its source."""

from collections.abc import Sequence
from itertools import groupby

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions._base import Trial
from offline_agent.agent.actions._pieces import each
from offline_agent.agent.actions._scripts import Scripted
from offline_agent.agent.context import Messages
from offline_agent.agent.facts import numbers
from offline_agent.agent.survey import Page, pages
from offline_agent.commands import Form, Offer
from offline_agent.runs.events import Noted

_MOST_COLUMNS, _TOKENS_FOR_A_VALUE = 12, 30
_FILE = "file"


class Headings(Form):
    columns: list[str]


class Values(Form):
    values: dict[str, str | None]


class Fields(Scripted):
    def opening(self, variant: int, lesson: str) -> Messages:
        return self.context.opening("headings", _MOST_COLUMNS * 8, system="brief", brief=self.brief, file=_FILE)

    def play(self, messages: Messages, variant: int) -> Trial:
        listed = {
            "items": {"type": "string", "minLength": 1, "maxLength": 40},
            "minItems": 1,
            "maxItems": _MOST_COLUMNS,
        }
        offer = Offer(Headings, {"columns": listed})
        reply = self.context.decider.ask("headings", messages, [offer], max_tokens=_MOST_COLUMNS * 8, sample=variant)
        if reply.decision is None:
            return Trial(fault=prompts.render("cut_off"))
        columns, target = list(dict.fromkeys(reply.decision.columns)), self.part.makes[0]
        files = sorted(set(paths.matching(self.part.reads, self.context.files())) - {target}, key=paths.as_people_count)
        documents = (list(own) for _, own in groupby(pages(self.context.steps, files), key=lambda page: page.path))
        found = (self._row(next(documents), columns) for _ in each(self.context, files, lambda _: 0, "document"))
        rows = [row for row in found if row]
        return self.run(prompts.render("save_rows", path=target, columns=columns, rows=rows))

    def _row(self, document: Sequence[Page], columns: Sequence[str]) -> list[str] | None:
        context, path = self.context, document[0].path
        if document[0].problem:
            context.emit(Noted(text=f"{path} is left out. {document[0].problem}"))
            return None
        asked = [name for name in columns if name.lower() != _FILE]
        keys = dict.fromkeys(asked, {"type": ["string", "null"], "maxLength": 120})  # noqa: RUF024
        offer = Offer(Values, {"values": {"properties": keys, "required": asked, "additionalProperties": False}})
        text, most = "\n".join(page.text for page in document), _TOKENS_FOR_A_VALUE * (len(asked) + 1)
        messages = context.opening("fields", most, system="brief", brief=self.brief, text=text)
        reply = context.decider.ask("fields", messages, [offer], max_tokens=most).decision
        values = {name: (reply.values[name] or "").strip() if reply else "" for name in asked}
        for name, value in values.items():
            if not any(_has(page.text, value) for page in document):
                places = ", ".join(filter(None, (page.place for page in document[:3])))
                context.emit(Noted(text=prompts.render("untraced", path=path, places=places, name=name, value=value)))
        return [values.get(name, path) for name in columns]


def _has(text: str, value: str) -> bool:
    """As it is written there, or as the same number."""
    is_number = not any(map(str.isalpha, value)) and len(numbers(value)) == 1
    spelled = "".join(value.casefold().split()) in "".join(text.casefold().split())
    return bool(value) and (spelled or (is_number and numbers(value) <= numbers(text)))
