"""The same few values out of each of many documents. Every value is traced to its source, or flagged."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions._pieces import each
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.facts import numbers
from offline_agent.agent.survey import SurveyedPage, pages
from offline_agent.commands import Form, Offer
from offline_agent.runs.events import Noted

_TOKENS_FOR_A_VALUE = 30
_COPIED = {"type": ["string", "null"], "maxLength": 120}
Asked = Mapping[str, Sequence[str]]  # each value's name, with its choices if it is a class and not a quotation


class Values(Form):
    values: dict[str, str | None]


def values_of(context: Context, brief: Brief, files: Sequence[str], asked: Asked) -> dict[str, dict[str, str]]:
    """By path. A file that cannot be read is left out, with a note."""
    return dict(_read(context, brief, sorted(files, key=paths.as_people_count), asked))


def _read(context: Context, brief: Brief, files: Sequence[str], asked: Asked) -> Iterator[tuple[str, dict[str, str]]]:
    documents = (list(own) for _, own in groupby(pages(context.steps, files), key=lambda page: page.path))
    for path in each(context, files, lambda _: 0, "document"):
        document = next(documents)
        if document[0].problem:
            context.emit(Noted(text=f"{path} is left out. {document[0].problem}"))
        else:
            yield path, _values(context, brief, document, asked)


def _values(context: Context, brief: Brief, document: Sequence[SurveyedPage], asked: Asked) -> dict[str, str]:
    keys = {name: {"enum": list(choices)} if choices else _COPIED for name, choices in asked.items()}
    offer = Offer(Values, {"values": {"properties": keys, "required": list(keys), "additionalProperties": False}})
    text, most = "\n".join(page.text for page in document), _TOKENS_FOR_A_VALUE * (len(keys) + 1)
    messages = context.opening("fields", most, system="brief", brief=brief, text=text, asked=asked)
    # Shown no text, as of a photo, the model would make the values up.
    reply = context.decider.ask("fields", messages, [offer], max_tokens=most).decision if text.strip() else None
    values = {name: (reply.values[name] or "").strip() if reply else "" for name in keys}
    path, places = document[0].path, ", ".join(filter(None, (page.place for page in document[:3])))
    for name, value in values.items():
        if not (asked[name] and value) and not any(_has(page.text, value) for page in document):
            context.emit(Noted(text=prompts.render("untraced", path=path, places=places, name=name, value=value)))
    return values


def _has(text: str, value: str) -> bool:
    """As it is written there, or as the same number."""
    is_number = not any(map(str.isalpha, value)) and len(numbers(value)) == 1
    spelled = "".join(value.casefold().split()) in "".join(text.casefold().split())
    return bool(value) and (spelled or (is_number and numbers(value) <= numbers(text)))
