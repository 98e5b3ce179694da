"""The user's own commands, for a model that picks badly from a long menu.

They act for real, so they never run inside attempts, which are thrown away. They come first, in a decision among only
those that bear on the task. What they give is the answer, or the background for the work on the files.
"""

from collections.abc import Sequence
from dataclasses import replace

from offline_agent.agent import prompts
from offline_agent.agent.facts import unsupported
from offline_agent.agent.relevance import is_named, relevant
from offline_agent.agent.runtime.job import Ending, Job
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import DATA, EDITABLE, PROSE, Source
from offline_agent.agent.wording import says
from offline_agent.commands import Command, Finish, GiveUp, Offer, outline
from offline_agent.commands.builtin import Outline
from offline_agent.engine import Message

_MAX_TOKENS = 400
_MAX_TURNS, _MAX_FAILURES = 8, 2
_RESULT_CHARACTERS = 1600
_SEVERAL = r"and|each|every|all|both|then"


class UseFiles(Command):
    """go on with the user's files"""

    name = "use_files"


def reaches_outside(job: Job, task: str) -> bool:
    return bool(relevant(job.commands, task))


def consult(agent: Agent, brief: Brief) -> Ending | Brief:
    """The part's end, or its brief with what the commands gave."""
    if (agent.job.loop or agent.decider.model.profile.loop) == "open":
        return brief  # that loop offers them itself
    survey = brief.survey
    # "Our best customer" is about customers.csv, if there is one, whatever get_customer does.
    named = [source for source in survey.focus(DATA | PROSE | EDITABLE) if source.named]
    titles = (title for source in survey.sources for title in (source.path, *source.columns))
    at_hand = " ".join([*survey.sample, *titles, *(source.about for source in named)])
    commands = relevant(agent.job.commands, brief.task.text, "" if brief.wording.needs_network else at_hand)
    return _Consultation(agent, brief, commands, named).run() if commands else brief


class _Consultation:
    def __init__(self, agent: Agent, brief: Brief, commands: list[type[Command]], named: Sequence[Source]) -> None:
        self._agent, self._brief = agent, brief
        wording, task = brief.wording, brief.task.text
        self._commands = commands
        self._must_call = wording.needs_network or any(is_named(command, task) for command in commands)
        self._endings: list[type[Command]] = [Finish]
        if wording.outputs:
            self._endings = [UseFiles]
        elif wording.changes and named:
            self._endings.append(UseFiles)
        self._first: type[Command] = GiveUp if self._must_call or not brief.survey.count else UseFiles
        self._calls: list[tuple[Outline, str]] = []
        listed = [*commands, *dict.fromkeys([*self._endings, self._first])]

        def opening(room: int) -> tuple[Message, ...]:
            request = prompts.render("consult", brief=brief, sources=named, room=room)
            return agent.system("consult_system", commands=listed), Message("user", request)

        self._messages = list(agent.decider.fitted(opening, agent.decider.model.context // 2))

    def run(self) -> Ending | Brief:
        steps, failures = self._agent.steps, 0
        for _ in range(_MAX_TURNS):
            if not self._commands and self._endings == [UseFiles]:
                return self._informed()
            if not self._commands and self._endings == [Finish] and not self._brief.wording.asks:
                return self._ended(Finish(answer=""))
            offers = [Offer(form) for form in (*self._commands, *(self._endings if self._calls else [self._first]))]
            reply = self._agent.decider.ask("step", self._messages, offers, max_tokens=_MAX_TOKENS)
            command = reply.decision
            if command is None or not command.risky:
                return self._ended(command)
            step = steps.earlier(command) or steps.run(command)
            call = (outline(step.command), step.output)
            if not step.ok:
                failures += 1
                if step.refused or failures >= _MAX_FAILURES:
                    return Ending("failed", prompts.render("outside_failed", name=command.name, output=step.output))
            elif call in self._calls:
                self._commands = []  # it has what there is, and would only ask again
                continue
            else:
                self._calls.append(call)
                self._narrow(type(command))
            told = prompts.render("observation", step=step, room=_RESULT_CHARACTERS)
            self._messages += [Message("assistant", reply.text), Message("user", told)]
        return Ending("failed", prompts.render("outside_unfinished", calls=self._calls))

    def _narrow(self, called: type[Command]) -> None:
        """Whatever stays on offer, a small model calls. So only what other words of the task ask for stays."""
        task = self._brief.task.text
        if not says(task, _SEVERAL):
            self._commands = relevant([other for other in self._commands if other is not called], task, called.usage())

    def _ended(self, command: Command | None) -> Ending | Brief:
        if isinstance(command, UseFiles):
            return self._informed()
        if isinstance(command, GiveUp):
            return Ending("failed", command.reason)
        if not isinstance(command, Finish):
            return Ending("failed", prompts.render("outside_unfinished", calls=self._calls))
        seen = "\n".join(message.text for message in self._messages if message.role == "user")
        # A small model misreports. Where it has, or was not asked anything, the commands speak for themselves.
        trusted = self._brief.wording.asks and command.answer.strip() and not unsupported(command.answer, seen)
        return Ending("done", command.answer if trusted else prompts.render("outside_answer", calls=self._calls))

    def _informed(self) -> Brief:
        task, survey = self._brief.task, self._brief.survey
        if not self._calls:
            return self._brief
        known = prompts.render("consulted", background=task.background, calls=self._calls, room=_RESULT_CHARACTERS)
        # Shown a table that merely lies there, the model would compute from that instead.
        meant = survey.model_copy(update={"sources": [one for one in survey.sources if one.named or one.titled]})
        return replace(self._brief, task=replace(task, background=known), survey=meant)
