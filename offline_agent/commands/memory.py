"""The commands that use the memory. What bears on a task is recalled unasked, so each is offered only on a cue."""

import re
from typing import ClassVar

from pydantic import Field

from offline_agent.commands.base import Bench, Command, Observation, Recollection
from offline_agent.errors import UserError


class _OfMemory(Command):
    replayed = False
    cue: ClassVar[str]

    @classmethod
    def makes_sense(cls, bench: Bench, task: str) -> bool:
        return bench.memory is not None and bool(re.search(rf"\b(?:{cls.cue})\b", task, re.IGNORECASE))

    def use(self, memory: Recollection) -> str:
        raise NotImplementedError

    def run(self, bench: Bench) -> Observation:
        if bench.memory is None:
            return Observation(False, "This run has no memory.")
        try:
            return Observation(True, self.use(bench.memory))
        except UserError as error:
            return Observation(False, str(error))


class Remember(_OfMemory):
    """keep a fact for later runs"""

    name, cue = "remember", "remember|memori[sz]e|keep in mind|for (?:later|next time)"
    text: str = Field(min_length=1)

    def use(self, memory: Recollection) -> str:
        return memory.remember(self.text)


class Recall(_OfMemory):
    """facts and earlier work"""

    name, cue = "recall", "recall|remember|memory|last time|earlier|as before|usual"
    query: str = Field(min_length=1)

    def use(self, memory: Recollection) -> str:
        return memory.recall(self.query)


class Search(_OfMemory):
    """passages in documents"""

    name, cue = "search", r"search|look up|find out|according to|docs?|document\w*|manuals?|handbook|guide|policy|notes"
    query: str = Field(min_length=1)

    def use(self, memory: Recollection) -> str:
        return memory.search(self.query)
