"""What the methods have in common."""

from dataclasses import dataclass

from offline_agent.agent.effects import harm
from offline_agent.agent.runtime.steps import Inspector
from offline_agent.agent.state import Agent, Brief
from offline_agent.commands import Command, WriteFile
from offline_agent.engine import Message
from offline_agent.runs.events import Stepped

Messages = tuple[Message, ...]


@dataclass(frozen=True)
class Trial:
    messages: Messages = ()  # the conversation, if showing the model its fault there could help
    fault: str | None = None
    answer: str = ""
    facts: frozenset[str] = frozenset()  # what two answers must share to agree
    doubt: str = ""  # why this is the kind of result that a mistake gives too, such as zero
    gave_up: bool = False


class Method:
    # Whether two right attempts would have the same effect. Two right programs seldom have the same text.
    repeatable = True
    # How many of its attempts, from the next on, are sure to be wanted. Their replies can be written at the same time.
    together = 1
    repairs = 1
    wins_ties = False  # against results that have as many attempts behind them

    def __init__(self, agent: Agent, brief: Brief) -> None:
        self.agent, self.brief = agent, brief

    def opening(self, variant: int, lesson: str) -> Messages:
        """A clean context. Variants differ, so that their attempts are less likely to share a mistake."""
        raise NotImplementedError

    def play(self, messages: Messages, variant: int) -> Trial:
        raise NotImplementedError

    def step(self, command: Command, inspect: Inspector) -> Stepped:
        """Run a command, unless it has already run on these very files."""
        steps = self.agent.steps
        if (earlier := steps.earlier(command)) is None:
            return steps.run(command, inspect)
        if earlier.ok:
            steps.move(earlier.step, "this attempt came to the same command")
        return earlier

    def write(self, texts: dict[str, str]) -> str | None:
        """Each file in a step of its own, up to the first that fails. Gives its fault."""
        for path, text in texts.items():
            step = self.step(WriteFile(path=path, content=text), lambda effect: harm(self.agent, self.brief, effect))
            if not step.ok:
                return step.output
        return None
