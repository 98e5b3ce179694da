"""Sentences in other documents that may amend an answer. The user is shown them, since the model would mix them up."""

import re
from collections.abc import Iterator

from offline_agent.agent import paths, prompts
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.facts import facts
from offline_agent.agent.survey import SurveyedPassage, details

_SHORT_WORD, _MOST_FILES, _MOST_TOLD = 4, 8, 2
_SENTENCE_END = re.compile(r"(?<=[.!?]) +|\n+")
_SIGNED = ("*.pdf", "*.docx")


def amendments(context: Context, brief: Brief, source: str, quote: str, said: frozenset[str]) -> list[str]:
    """Each has the words that the question shares with the quote, or one of them beside the old answer."""
    asked = {word for word in paths.identifiers(brief.task.text) if len(word) > _SHORT_WORD}
    topic, told = asked & {*paths.identifiers(quote)}, dict[str, str]()
    for passage in _passages(context, brief, source) if topic else ():
        for sentence in _SENTENCE_END.split(passage.text):
            shared, repeated = topic & {*paths.identifiers(sentence)}, said & facts(sentence, "")
            if (shared == topic or (shared and 2 * len(repeated) > len(said))) and facts(sentence, quote) - said:
                told.setdefault(passage.path, prompts.render("also_in", source=passage.citation, quote=sentence))
    return [*told.values()][:_MOST_TOLD]


def _passages(context: Context, brief: Brief, source: str) -> Iterator[SurveyedPassage]:
    """What amends a PDF may be a Word file that the reading passed over."""
    yield from (passage for passage in brief.survey.passages if not source.startswith(passage.path))
    signed = paths.matching(_SIGNED, context.files())
    unread = [path for path in signed if not paths.covers(brief.part.reads, path)]
    if any(map(source.startswith, signed)) and brief.part.reads and 0 < len(unread) <= _MOST_FILES:
        yield from details(context.steps, f"{brief.task.text} {source}", unread, part=brief.part).passages
