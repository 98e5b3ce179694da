"""Running recorded commands, with no model."""

from collections.abc import Sequence

from offline_agent.agent.runtime.check import Check
from offline_agent.agent.runtime.job import Ending
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.commands import Command, Finish, GiveUp
from offline_agent.runs.events import Stepped


def replay(commands: Sequence[Command], steps: Stepper, check: Check | None, done: Sequence[Stepped] = ()) -> Ending:
    """`done` are the steps for the first commands, in a replay that is resumed."""
    answer = ""
    for position, command in enumerate(commands):
        step = done[position] if position < len(done) else steps.run(command)
        if not step.ok:
            return Ending("failed", f"Step {step.step} ({command.name}) failed: {step.output[-2000:]}")
        if isinstance(command, GiveUp):
            return Ending("failed", command.reason)
        if isinstance(command, Finish):
            answer = command.answer
            break
        answer = step.output
    if check and not (seen := check.run()).ok:
        return Ending("failed", f"The check does not pass: {seen.text[-2000:]}")
    return Ending("done", answer)
