"""The same few values out of each of many documents. Every value is traced to its source, or flagged."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions._pieces import each
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.facts import numbers
from offline_agent.agent.survey import SurveyedPage, pages
from offline_agent.commands import Form, Offer
from offline_agent.engine import Message
from offline_agent.runs.events import Noted

_TOKENS_FOR_A_VALUE, _SHORT = 30, 2
_DATE = re.compile(r"\b\d{1,4}[-./]\d\d?[-./]\d{1,4}\b")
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
    values, doubtful = dict.fromkeys(keys, ""), list(keys)
    for _ in range(2 * bool(text.strip())):  # shown no text, as of a photo, the model would make the values up
        reply = context.decider.ask("fields", messages, [offer], max_tokens=most)
        values |= {name: (reply.decision.values[name] or "").strip() for name in doubtful if reply.decision}
        doubtful = [name for name in keys if not (values[name] and (asked[name] or _has(text, values[name])))]
        if not (invented := [name for name in doubtful if values[name]]):
            break
        again = Message("user", prompts.render("untraced_again", names=invented))
        messages = (*messages, Message("assistant", reply.text), again)
    path, places = document[0].path, ", ".join(filter(None, (page.place for page in document[:3])))
    for name in doubtful:
        context.remarks.append(prompts.render("untraced", path=path, places=places, name=name, value=values[name]))
    return values


def _has(text: str, value: str) -> bool:
    """As it is written there, or as the same number or date."""
    if _DATE.fullmatch(value) and _pieces(value) in map(_pieces, _DATE.findall(text)):
        return True
    is_number = not any(map(str.isalpha, value)) and len(numbers(value)) == 1
    spelled = "".join(value.casefold().split()) in "".join(text.casefold().split())
    if len(value) <= _SHORT:  # a 1 is inside almost any text
        return bool(re.search(rf"(?<![\w.,]){re.escape(value)}(?!\w|[.,]\d*[1-9])", text, re.IGNORECASE))
    return bool(value) and (spelled or (is_number and numbers(value) <= numbers(text)))


def _pieces(date: str) -> list[int]:
    return sorted(map(int, paths.identifiers(date)))
