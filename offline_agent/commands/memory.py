"""The commands that use the memory."""

from pydantic import Field

from offline_agent.commands.base import Bench, Command, Observation, Recollection
from offline_agent.errors import UserError


class _OfMemory(Command):
    replayed = False

    @classmethod
    def makes_sense(cls, bench: Bench) -> bool:
        return bench.memory is not None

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

    name = "remember"
    text: str = Field(min_length=1)

    def use(self, memory: Recollection) -> str:
        return memory.remember(self.text)


class Recall(_OfMemory):
    """facts and earlier work"""

    name = "recall"
    query: str = Field(min_length=1)

    def use(self, memory: Recollection) -> str:
        return memory.recall(self.query)


class Search(_OfMemory):
    """passages in documents"""

    name = "search"
    query: str = Field(min_length=1)

    def use(self, memory: Recollection) -> str:
        return memory.search(self.query)
