"""Work on many documents, or on a long one: a loop in the harness around one small prompt."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from offline_agent.agent import paths, prompts
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.runtime.job import StopRun
from offline_agent.agent.survey import SurveyedPage, pages
from offline_agent.commands import Form, Offer
from offline_agent.runs.events import Noted

T = TypeVar("T")
_TIMED_FIRST = 2  # the first piece also pays for the prompt that they share
_NOTE_TOKENS = 110


class Notes(Form):
    notes: str


def each(context: Context, items: Sequence[T], size: Callable[[T], int], noun: str) -> Iterator[T]:
    """Shows progress. Once the pace is known, it stops a job that the time budget cannot cover, and says what would."""
    meter, total, sizes = context.meter, len(items), [size(item) + 200 for item in items]
    started = meter.seconds_left
    for at, item in enumerate(items):
        if at == 1:
            started = meter.seconds_left
        if at == 1 + _TIMED_FIRST:
            needed = (started - meter.seconds_left) * sum(sizes[at:]) / sum(sizes[1:at])
            if needed > meter.seconds_left:
                minutes = math.ceil(1.2 * needed / 60)
                raise StopRun("budget", prompts.render("too_long", count=total, noun=noun, minutes=minutes))
        if total > 1 and at % max(1, total // 10) == 0:
            context.emit(Noted(text=prompts.render("progress", noun=noun, number=at + 1, count=total)))
        yield item


def read_whole(context: Context, brief: Brief) -> str:
    """All that the part reads or, where that is too long for one prompt, notes on every piece of it."""
    room, files = context.profile.survey_characters, paths.matching(brief.part.reads, context.files())
    found = list(pages(context.steps, files or [source.path for source in brief.survey.sources[:1]]))
    for page in (page for page in found if page.problem):
        context.emit(Noted(text=f"{page.path} is left out. {page.problem}"))
    pieces, words = _pieces(found, room), sum(len(page.text.split()) for page in found)
    if len(pieces) > 1:
        context.emit(Noted(text=prompts.render("read_in_pieces", words=words, count=len(pieces))))
    while len(pieces) > 1:
        notes = [
            SurveyedPage(path="", text=_notes_on(context, brief, piece))
            for piece in each(context, pieces, len, "piece")
        ]
        pieces = _pieces(notes, 2 * room)
    return "".join(pieces)


def _pieces(found: Sequence[SurveyedPage], room: int) -> list[str]:
    pieces, last = [""], ""
    for page in found:
        title, last = f"{page.path}:\n" * (page.path != last), page.path
        lines = (line[at : at + room] for line in (title + page.text).split("\n") for at in range(0, len(line), room))
        for line in lines:
            if len(pieces[-1]) + len(line) > room and pieces[-1]:
                pieces.append("")
            pieces[-1] += line + "\n"
    return pieces


def _notes_on(context: Context, brief: Brief, piece: str) -> str:
    messages = context.opening("piece", _NOTE_TOKENS, system="brief", brief=brief, text=piece)
    reply = context.decider.ask(
        "notes", messages, [Offer(Notes, {"notes": {"maxLength": 400}})], max_tokens=_NOTE_TOKENS
    )
    return reply.decision.notes if reply.decision else reply.text.partition(': "')[2]
