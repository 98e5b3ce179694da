"""The open loop: the model picks each command. For stronger models, and for tasks that need looking around."""

from dataclasses import dataclass, replace

from offline_agent.agent import prompts
from offline_agent.agent.effects import harm, shortfall
from offline_agent.agent.facts import unsupported
from offline_agent.agent.reading import text_of
from offline_agent.agent.relevance import for_prompt
from offline_agent.agent.runtime.job import Ending, Job
from offline_agent.agent.runtime.steps import Effect
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import DATA, EDITABLE, PROSE
from offline_agent.commands import (
    COMMANDS,
    Command,
    EditFile,
    Finish,
    GiveUp,
    ListFiles,
    Offer,
    Python,
    ReadFile,
    Shell,
    WriteFile,
)
from offline_agent.engine import Message, Model

_MAX_TOKENS = 1500
_PATHS_IN_GRAMMAR = 500
_EDITABLE_AT_ONCE, _QUOTABLE = 4, 20_000
_PATIENCE = 2  # turns in a row without progress, before a fresh start
_FRESH_STARTS = 3
_NARROWED = (Python, Shell, ReadFile, WriteFile, EditFile, ListFiles, Finish, GiveUp)  # each has its own rule below


@dataclass(frozen=True)
class _Turn:
    reply: str
    observation: str


def opening_size(job: Job, model: Model) -> int:
    system = prompts.render("explore_system", role=job.role, standing=job.instructions, commands=_NARROWED, tools=[])
    return model.count_tokens([Message("system", system), Message("user", "\n".join(job.goals))])


def explore(agent: Agent, brief: Brief) -> Ending:
    return _Exploration(agent, brief).run()


class _Exploration:
    def __init__(self, agent: Agent, brief: Brief) -> None:
        self._agent, self._brief, self._steps = agent, brief, agent.steps
        self._start = agent.steps.checkpoint
        task = brief.task.text
        built_in = [command for command in COMMANDS if command.makes_sense(agent.steps.bench, task)]
        self._commands = [*built_in, *for_prompt(agent.job.commands, task)]
        self._reserve = agent.decider.model.context // 5
        self._opening = agent.decider.fitted(self._first_messages, 2 * self._reserve)
        self._turns: list[_Turn] = []
        self._outputs: list[str] = []
        self._known = [source.path for source in brief.survey.focus(EDITABLE)]  # files that it has seen, and may edit
        self._acted_outside = False  # then "create a ticket" can be done with no file changed
        self._states = {(self._start, "")}

    def run(self) -> Ending:
        stalled = fresh_starts = 0
        progressed_at = self._steps.head
        while True:
            reply = self._agent.decider.ask(
                "step", self._messages(), self._offers(stalled), max_tokens=_MAX_TOKENS, sample=fresh_starts
            )
            command = reply.decision
            if isinstance(command, GiveUp):
                self._steps.run(command)
                return Ending("failed", command.reason)
            progress, observation = self._act(command)
            if progress and isinstance(command, Finish):
                return Ending("done", command.answer)
            self._turns.append(_Turn(reply.text if command else "{}", observation))
            stalled = 0 if progress else stalled + 1
            if progress:
                progressed_at = self._steps.head
            elif stalled >= _PATIENCE:
                fresh_starts += 1
                if fresh_starts > _FRESH_STARTS:
                    return Ending("failed", prompts.render("stuck", lesson=observation))
                self._start_afresh(stalled, observation, progressed_at)
                stalled = 0

    def _act(self, command: Command | None) -> tuple[bool, str]:
        """Whether the command got anywhere, and what the model is told."""
        if command is None:
            return False, prompts.render("cut_off")
        if isinstance(command, Finish):
            if refusal := self._refusal(command):
                return False, refusal
        elif earlier := self._steps.earlier(command):
            if command.risky and earlier.ok:  # it may have run in an earlier try at this part, and never runs again
                self._outputs.append(earlier.output)
                self._acted_outside = True
            return False, prompts.render("repeated", output=earlier.output)
        step = self._steps.run(command, lambda effect: harm(self._agent, self._brief, effect))
        # Two spellings of one command print the same words, if not always in the same layout.
        state = (self._steps.checkpoint, " ".join(sorted(step.output.split())))
        new = state not in self._states
        self._states.add(state)
        if step.ok:
            self._outputs.append(step.output)
            self._acted_outside |= command.risky
            if isinstance(command, ReadFile | WriteFile):
                path = step.command["args"].get("path", command.path)  # the user may have edited it
                self._known = [*(other for other in self._known if other != path), path]
        observation = prompts.render("observation", step=step, room=2 * self._reserve)
        return step.refused or (step.ok and (new or command.ends or command.risky)), observation

    def _refusal(self, finish: Finish) -> str | None:
        check, now = self._brief.check, self._steps.checkpoint
        if check and not (seen := check.run()).ok:
            return prompts.render("check_fails", line=check.line, output=seen.text)
        changes = self._steps.workspace.changes(now, self._start)
        brief = self._brief
        if self._acted_outside:
            brief = replace(brief, wording=replace(brief.wording, changes=False))
        if fault := shortfall(self._agent, brief, Effect(self._start, now, changes, finish.answer)):
            return fault
        seen_so_far = "\n".join([self._opening[1].text, *self._outputs, *(change.path for change in changes)])
        if self._agent.job.uses("checks") and (invented := unsupported(finish.answer, seen_so_far)):
            return prompts.render("unsupported", invented=invented)
        return None

    def _start_afresh(self, stalled: int, observation: str, step: int) -> None:
        """Telling a model that it repeats itself does nothing. Taking the repeats out of its sight does."""
        self._steps.move(step, "no progress")
        del self._turns[-stalled:]
        lesson = "\n" + prompts.render("lesson", lesson=observation)
        if self._turns:
            self._turns[-1] = replace(self._turns[-1], observation=self._turns[-1].observation + lesson)
        else:
            self._opening = (self._opening[0], Message("user", self._opening[1].text + lesson))

    def _first_messages(self, room: int) -> tuple[Message, ...]:
        brief = self._brief
        sources = brief.survey.focus(DATA | PROSE | EDITABLE)
        system = self._agent.system("explore_system", commands=self._commands, tools=brief.survey.tools)
        return system, Message("user", prompts.render("explore", brief=brief, sources=sources, room=room))

    def _messages(self) -> list[Message]:
        """The conversation. When it is nearly full it is cut to half at one go, as each cut costs a re-read."""
        room = self._agent.decider.room
        if room(self._conversation()) < self._reserve:
            wanted = (room(self._opening) + self._reserve) // 2
            self._turns[:-1] = [replace(turn, observation=prompts.render("masked")) for turn in self._turns[:-1]]
            while self._turns and room(self._conversation()) < (wanted if len(self._turns) > 1 else self._reserve // 2):
                del self._turns[0]
        return self._conversation()

    def _conversation(self) -> list[Message]:
        pairs = ((Message("assistant", turn.reply), Message("user", turn.observation)) for turn in self._turns)
        return [*self._opening, *(message for pair in pairs for message in pair)]

    def _offers(self, stalled: int) -> list[Offer[Command]]:
        wording = self._brief.wording
        if stalled and wording.asks and not wording.changes and any(self._outputs):
            return [Offer(Finish), Offer(GiveUp)]  # it has seen what there is, and would only look again
        files = [path for path in self._steps.workspace.files() if not path.startswith(".git/")]
        spellable = [path for path in files if path.isprintable()]
        existing = {"path": {"enum": spellable}} if len(files) <= _PATHS_IN_GRAMMAR else {}
        offers: list[Offer[Command]] = [
            Offer(Python, language="python"),
            Offer(Shell, language="bash"),
            Offer(WriteFile),
            Offer(WriteFile, fence=4),
            Offer(ListFiles),
            Offer(GiveUp),
            *(Offer(command) for command in self._commands if command not in _NARROWED),
        ]
        if spellable:
            offers.append(Offer(ReadFile, existing))
        for path in self._known[-_EDITABLE_AT_ONCE:]:
            if text := text_of(self._agent, path):
                quoting = ("old", text) if len(text) <= _QUOTABLE else None
                offers.append(Offer(EditFile, {"path": {"const": path}}, quoting=quoting))
        if self._steps.checkpoint != self._start or self._acted_outside or not wording.changes:
            offers.append(Offer(Finish))
        return offers
