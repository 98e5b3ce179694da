"""A goal that points to a file for its instructions. Only then is a file's text taken as the user's words."""

import posixpath
import re
from dataclasses import dataclass

from offline_agent.agent.reading import text_of
from offline_agent.agent.state import Agent
from offline_agent.agent.wording import file_names

_DELEGATES = re.compile(
    r"\W*(?:please )?(?:(?:follow|carry out|execute|do|complete) (?:the |my )?(?:instructions|steps|tasks?|directions)"
    r"|do (?:what|as)\b)",
    re.IGNORECASE,
)
_GOES_ON = re.compile(
    r"\b(?:read|see|follow|continue (?:in|with))\b(?: the)?(?: file)? \W?([\w./-]+\.(?:txt|md))\b", re.I
)
# Encoded data costs the model minutes to read, and tells it nothing.
_BLOB = re.compile(r"\S{200,}")
_MAX_FILES, _MAX_CHARACTERS = 8, 3000


@dataclass(frozen=True)
class Instructions:
    text: str
    paths: tuple[str, ...] = ()


def instructions(agent: Agent, goal: str) -> Instructions:
    """The text of the file that the goal defers to, and of those that it says to read next. Otherwise the goal."""
    names = [name for name in file_names(goal) if name.endswith((".txt", ".md"))]
    if not _DELEGATES.match(goal) or len(names) != 1:
        return Instructions(goal)
    texts: dict[str, str] = {}
    while names and len(texts) < _MAX_FILES:
        path = posixpath.normpath(names.pop(0))
        if path not in texts and (text := text_of(agent, path)):
            texts[path] = re.sub(r"\n\s*\n", "\n", _BLOB.sub("", text)).strip()
            names += _GOES_ON.findall(texts[path])
    whole = "\n".join(texts.values())
    return Instructions(whole, tuple(texts)) if 0 < len(whole) <= _MAX_CHARACTERS else Instructions(goal)
