"""The command that asks the user. It is offered only while somebody is there."""

from pydantic import Field

from offline_agent.commands.base import Bench, Command, Observation


class AskUser(Command):
    """ask the user what only they know"""

    name = "ask_user"
    question: str = Field(min_length=1)

    def run(self, bench: Bench) -> Observation:
        """Only a replay gets here: the answer then shaped the recorded commands, and is not needed again."""
        return Observation(True, "")
