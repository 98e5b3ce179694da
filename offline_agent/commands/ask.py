"""The command that asks the user. It is offered only while somebody is there."""

from pydantic import Field

from offline_agent.commands.base import Bench, Command, Observation


class AskUser(Command):
    """ask what only the user knows"""

    name, replayed = "ask_user", False
    question: str = Field(min_length=1)

    @classmethod
    def makes_sense(cls, bench: Bench) -> bool:
        return bench.ask is not None

    def run(self, bench: Bench) -> Observation:
        answer = bench.ask(self.question).strip() if bench.ask else ""
        return Observation(bool(answer), answer or "The user gave no answer.")
