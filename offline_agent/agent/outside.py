"""The user's own commands. They act for real, so they come before any attempt, which may be thrown away."""

from collections.abc import Sequence

from offline_agent.agent import prompts
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.facts import unsupported
from offline_agent.agent.runtime.job import Ending
from offline_agent.commands import Command, Finish, Offer, outline
from offline_agent.commands.builtin import Outline
from offline_agent.engine import Message
from offline_agent.memory import coverage

_MAX_TOKENS = 400
_ON_OFFER = 4
_MAX_TURNS, _MAX_FAILURES = 8, 2
_RESULT_CHARACTERS = 1600


def on_offer(commands: Sequence[type[Command]], goal: str) -> list[type[Command]]:
    """Each line of a prompt costs time. So of many, only those that share the most words with the goal are shown."""

    def likeness(command: type[Command]) -> float:
        name = str(command.name).rpartition(".")[2]
        return 2 * (name in goal) + coverage(name, goal) + coverage(goal, command.usage())

    if len(commands) <= _ON_OFFER:
        return list(commands)
    return [command for command in sorted(commands, key=likeness, reverse=True)[:_ON_OFFER] if likeness(command)]


def consult(context: Context, brief: Brief) -> Ending:
    """Call the commands that the contract names. What they give is the answer, or the background for further work."""
    part, steps, failures = brief.part, context.steps, 0
    commands = [command for command in context.job.commands if command.name in part.calls]
    reply_room = context.decider.model.context // 2
    messages = list(context.opening("consult", reply_room, brief=brief, commands=commands))
    calls: list[tuple[Outline, str]] = []
    for _ in range(_MAX_TURNS):
        forms: list[type[Command]] = [*commands, Finish] if calls else commands
        offers = [Offer(form) for form in forms]
        reply = context.decider.ask("step", messages, offers, max_tokens=_MAX_TOKENS)
        if (command := reply.decision) is None:
            break
        if isinstance(command, Finish):
            # A small model misreports. Where it has, or was not asked anything, the commands speak for themselves.
            seen = "\n".join(message.text for message in messages if message.role == "user")
            if part.asks and not part.has_effect and command.answer.strip() and not unsupported(command.answer, seen):
                return Ending("done", command.answer)
            told = prompts.render("outside_answer", calls=calls, named=part.has_effect, room=_RESULT_CHARACTERS)
            return Ending("done", told)
        step = steps.earlier(command) or steps.run(command)
        call = (outline(step.command), step.output)
        failures += not step.ok
        if step.refused or failures >= _MAX_FAILURES:
            return Ending("failed", prompts.render("outside_failed", name=command.name, output=step.output))
        if call in calls:
            commands = []  # it has what there is, and would only ask again
            continue
        calls += [call] * step.ok
        told = prompts.render("observation", step=step, room=_RESULT_CHARACTERS)
        messages += [Message("assistant", reply.text), Message("user", told)]
    return Ending("failed", prompts.render("outside_unfinished", calls=calls))
