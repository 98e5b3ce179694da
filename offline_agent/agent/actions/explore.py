"""The model picks each command itself, and sees what it gives. For `--loop open`, and for work that no action fits."""

from dataclasses import dataclass, replace

from offline_agent.agent import prompts
from offline_agent.agent.actions._base import Action, Attempt, Suitability
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.agent.facts import unsupported
from offline_agent.agent.outside import on_offer
from offline_agent.agent.runtime.steps import Effect
from offline_agent.agent.survey import EDITABLE
from offline_agent.agent.verify import harm, shortfall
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
from offline_agent.engine import Message

_MAX_TOKENS = 1500
_SHOWN, _PATHS_IN_GRAMMAR = 3, 500
_EDITABLE_AT_ONCE, _QUOTABLE = 4, 20_000
_PATIENCE = 2  # turns in a row without progress, before a fresh start
_FRESH_STARTS = 3  # in the open loop. As a last resort it gets one, since the user has waited already.
_NARROWED = (Python, Shell, ReadFile, WriteFile, EditFile, ListFiles, Finish, GiveUp)  # each has its own rule below


@dataclass(frozen=True)
class _Turn:
    reply: str
    observation: str


class Explore(Action):
    turn, repairs = 1, 0

    def __init__(self, context: Context, brief: Brief) -> None:
        super().__init__(context, brief)
        self._steps, self._start = context.steps, context.steps.checkpoint
        self._commands = [command for command in COMMANDS if command.makes_sense(context.steps.bench)]
        self._commands += on_offer(context.job.commands, brief.task.text)
        self._reserve = context.decider.model.context // 5
        self._opening: Messages = ()
        self._turns: list[_Turn] = []
        self._outputs: list[str] = []
        self._known = [
            source.path for source in brief.survey.of(EDITABLE)[:_SHOWN]
        ]  # files that it has seen, and may edit
        self._states = {(self._start, "")}

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        return Suitability.CHOSEN if context.roams else Suitability.LAST_RESORT

    def opening(self, variant: int, lesson: str) -> Messages:
        sources, job = self.brief.survey.sources[:_SHOWN], self.context.job

        def build(room: int) -> Messages:
            request = prompts.render("explore", job=job, brief=self.brief, sources=sources, room=room)
            return Message("system", prompts.render("explore_system", commands=self._commands)), Message(
                "user", request
            )

        return self.context.decider.fitted(build, 2 * self._reserve)

    def play(self, messages: Messages, variant: int) -> Attempt:
        """Its steps build on each other, and may act outside the sandbox, so there is never a second attempt."""
        self._opening = messages
        stalled = fresh_starts = 0
        progressed_at = self._steps.head
        while True:
            reply = self.context.decider.ask(
                "step", self._messages(), self._offers(stalled), max_tokens=_MAX_TOKENS, sample=fresh_starts
            )
            command = reply.decision
            if isinstance(command, GiveUp):
                self._steps.run(command)
                return Attempt(answer=command.reason, gave_up=True, is_final=True)
            progress, observation = self._act(command)
            if progress and isinstance(command, Finish):
                return Attempt(answer=command.answer, is_final=True)
            self._turns.append(_Turn(reply.text if command else "{}", observation))
            stalled = 0 if progress else stalled + 1
            if progress:
                progressed_at = self._steps.head
            elif stalled >= _PATIENCE:
                fresh_starts += 1
                if fresh_starts > (_FRESH_STARTS if self.context.roams else 1):
                    return Attempt(answer=prompts.render("stuck", lesson=observation), gave_up=True, is_final=True)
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
            return False, prompts.render("repeated", output=earlier.output)
        step = self._steps.run(command, lambda effect: harm(self.context, self.brief, effect))
        # Two spellings of one command print the same words, if not always in the same layout.
        state = (self._steps.checkpoint, " ".join(sorted(step.output.split())))
        new = state not in self._states
        self._states.add(state)
        if step.ok:
            self._outputs.append(step.output)
            if isinstance(command, ReadFile | WriteFile):
                path = step.command["args"].get("path", command.path)  # the user may have edited it
                self._known = [*(other for other in self._known if other != path), path]
        observation = prompts.render("observation", step=step, room=2 * self._reserve)
        return step.refused or (step.ok and (new or command.ends or command.risky)), observation

    def _refusal(self, finish: Finish) -> str | None:
        check, now = self.brief.check, self._steps.checkpoint
        if check and not (seen := check.run()).ok:
            return prompts.render("check_fails", line=check.line, output=seen.text)
        changes = self._steps.workspace.changes(now, self._start)
        if fault := shortfall(self.context, self.brief, Effect(self._start, now, changes, finish.answer)):
            return fault
        seen_so_far = "\n".join([self._opening[1].text, *self._outputs, *(change.path for change in changes)])
        if self.context.job.uses("checks") and (invented := unsupported(finish.answer, seen_so_far)):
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

    def _messages(self) -> list[Message]:
        """The conversation. When it is nearly full it is cut to half at one go, as each cut costs a re-read."""
        room = self.context.decider.room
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
        if stalled and self.part.asks and not self.part.has_effect and any(self._outputs):
            return [Offer(Finish), Offer(GiveUp)]  # it has seen what there is, and would only look again
        files = self.context.files()
        spellable = [path for path in files if path.isprintable()]
        existing = {"path": {"enum": spellable}} if len(files) <= _PATHS_IN_GRAMMAR else {}
        offers: list[Offer[Command]] = [
            Offer(Python, language="python", script=not self.context.roams),
            Offer(Shell, language="bash", script=not self.context.roams),
            Offer(WriteFile),
            Offer(WriteFile, fence=4),
            Offer(ListFiles),
            Offer(GiveUp),
            *(Offer(command) for command in self._commands if command not in _NARROWED),
        ]
        if spellable:
            offers.append(Offer(ReadFile, existing))
        for path in self._known[-_EDITABLE_AT_ONCE:]:
            if text := self.context.text_of(path):
                quoting = ("old", text) if len(text) <= _QUOTABLE else None
                offers.append(Offer(EditFile, {"path": {"const": path}}, quoting=quoting))
        if self._steps.checkpoint != self._start or not self.part.has_effect:
            offers.append(Offer(Finish))
        return offers
