"""What the actions have in common."""

from dataclasses import dataclass
from enum import IntEnum

from offline_agent.agent import prompts
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.agent.runtime.job import Ending
from offline_agent.agent.runtime.steps import Effect, Inspector
from offline_agent.agent.verify import harm, shortfall
from offline_agent.commands import Command
from offline_agent.runs.events import Stepped

ACTIONS: list[type["Action"]] = []


class Suitability(IntEnum):
    NO = 0
    LAST_RESORT = 1
    GENERAL = 2
    MADE_FOR_IT = 3
    CHOSEN = 4  # by the user, or by the model's profile


@dataclass(frozen=True)
class Attempt:
    messages: Messages = ()  # the conversation, if showing the model its fault there could help
    fault: str | None = None
    answer: str = ""
    facts: frozenset[str] = frozenset()  # what two answers must share to agree
    code: str = ""
    doubt: str = ""  # why this is the kind of result that a mistake gives too, such as zero
    remarks: tuple[str, ...] = ()
    gave_up: bool = False
    wins_ties: bool = False
    is_skipped: bool = False  # the action has nothing to add
    is_final: bool = False  # no further attempt is to be made


class Action:
    turn = 0  # among actions that fit equally well
    repairs = 1
    is_repeatable = True  # whether two right attempts have the same effect. Two right programs seldom do.
    is_compared = False  # whether a second opinion is worth its time even when no evidence is demanded
    most_results = 10  # of a part that begins with this action

    def __init_subclass__(cls) -> None:
        if "fit" in vars(cls):
            ACTIONS.append(cls)

    def __init__(self, context: Context, brief: Brief) -> None:
        self.context, self.brief, self.part = context, brief, brief.part

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        """From the contract and the kinds of its files."""
        raise NotImplementedError

    def opening(self, variant: int, lesson: str) -> Messages:
        """A clean context. `variant` counts this action's attempts, and `lesson` is the last one's fault."""
        raise NotImplementedError

    def play(self, messages: Messages, variant: int) -> Attempt:
        raise NotImplementedError

    def stand_in(self, variant: int) -> Attempt:
        """One try in place of another action, which could not go on with this one's conversation."""
        trial = self.play(self.opening(variant, ""), variant)
        return Attempt(fault=trial.fault) if trial.fault else trial

    def unchanged(self, attempts: int) -> Ending:
        """The ending when every attempt ran, and found nothing to change."""
        return Ending("failed", prompts.render("nothing_to_change"))

    def tokens(self, usual: int) -> int:
        return round(usual * self.context.profile.reply_scale)

    def step(self, command: Command, inspect: Inspector | None = None) -> Stepped:
        """Run a command, unless it has already run on these very files."""
        steps = self.context.steps
        if (earlier := steps.earlier(command)) is None:
            return steps.run(command, inspect or (lambda effect: harm(self.context, self.brief, effect)))
        if earlier.ok:
            steps.move(earlier.step, "this attempt came to the same command")
        return earlier

    def left_undone(self, start: str) -> str | None:
        """What the contract promises, and the steps since that checkpoint have not delivered."""
        steps = self.context.steps
        changes = steps.workspace.changes(steps.checkpoint, start)
        return shortfall(self.context, self.brief, Effect(start, steps.checkpoint, changes, None))
