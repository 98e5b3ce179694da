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

_TOKENS_FOR_A_VALUE, _SHORT, _TRIED, _COMPARED = 30, 2, 3, 8
_DATE = re.compile(r"\b\d{1,4}[-./]\d\d?[-./]\d{1,4}\b")
_COPIED = {"type": ["string", "null"], "maxLength": 120}
Asked = Mapping[str, Sequence[str]]  # each value's name, with its choices if it is a class and not a quotation


class Values(Form):
    values: dict[str, str | None]


class NotInThemError(Exception):
    """The first documents lack most of the values from which an answer was to be worked out."""


def values_of(context: Context, brief: Brief, files: Sequence[str], asked: Asked) -> dict[str, dict[str, str]]:
    """By path. A file that cannot be read is left out, with a note."""
    found: dict[str, dict[str, str]] = {}
    doubts: list[str] = []
    firsts: dict[str, str] = {}
    for document in _legible(context, sorted(files, key=paths.as_people_count)):
        path, places = document[0].path, ", ".join(filter(None, (page.place for page in document[:3])))
        found[path], doubtful = _values(context, brief, document, asked)
        if len(firsts) < _COMPARED:
            firsts[path] = "\n".join(page.text for page in document)
        doubts += [prompts.render("untraced", path=path, places=places, name=n, value=found[path][n]) for n in doubtful]
        is_vain = len(found) == _TRIED < len(files) and 2 * len(doubts) > _TRIED * len(asked)
        if is_vain and not brief.part.has_effect:  # to read them all would take minutes, and give no answer
            raise NotInThemError
    for path, values in found.items():
        for name in (name for name in asked if not asked[name] and _is_on_all(name, values[name], firsts, found)):
            common, document = values[name], list(pages(context.steps, [path]))
            other, doubtful = _values(context, brief, document, {name: ()}, besides=common)
            values[name] = common if doubtful else other[name]
            doubts += [prompts.render("on_all", path=path, name=name, value=common)] * (values[name] == common)
    context.remarks.extend(doubts)
    return found


def _is_on_all(name: str, value: str, texts: Mapping[str, str], found: Mapping[str, Mapping[str, str]]) -> bool:
    """A name that these documents all have, and that most did not give: the customer's, where the seller's is asked."""
    others = [path for path in texts if found[path][name] not in ("", value)]
    is_rare = len(others) > max(1, len(texts) / 2)
    return is_rare and any(map(str.isalpha, value)) and all(_has(text, value) for text in texts.values())


def _legible(context: Context, files: Sequence[str]) -> Iterator[list[SurveyedPage]]:
    documents = (list(own) for _, own in groupby(pages(context.steps, files), key=lambda page: page.path))
    for path in each(context, files, lambda _: 0, "document"):
        document = next(documents)
        if document[0].problem:
            context.emit(Noted(text=f"{path} is left out. {document[0].problem}"))
        else:
            yield document


def _values(
    context: Context, brief: Brief, document: Sequence[SurveyedPage], asked: Asked, besides: str = ""
) -> tuple[dict[str, str], list[str]]:
    """With the names of those that are missing, or not written there."""
    keys = {name: {"enum": list(choices)} if choices else _COPIED for name, choices in asked.items()}
    offer = Offer(Values, {"values": {"properties": keys, "required": list(keys), "additionalProperties": False}})
    text, most = "\n".join(page.text for page in document), _TOKENS_FOR_A_VALUE * (len(keys) + 1)
    messages = context.opening("fields", most, brief=brief, text=text, asked=asked, besides=besides)
    values, doubtful = dict.fromkeys(keys, ""), list(keys)
    for _ in range(2 * bool(text.strip())):  # shown no text, as of a photo, the model would make the values up
        reply = context.decider.ask("fields", messages, [offer], max_tokens=most)
        said = {name: (reply.decision.values[name] or "").strip() for name in doubtful if reply.decision}
        values |= {name: "" if value in ("null", "None") else value for name, value in said.items()}
        doubtful = [name for name in keys if not (values[name] and (asked[name] or _has(text, values[name])))]
        if not (invented := [name for name in doubtful if values[name]]):
            break
        again = Message("user", prompts.render("untraced_again", names=invented))
        messages = (*messages, Message("assistant", reply.text), again)
    return values, doubtful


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
    """In no order, since 03/04/2024 may be either day."""
    return sorted(map(int, paths.identifiers(date)))
