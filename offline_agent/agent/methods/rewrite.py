"""The complete new content of a file, one file at a time: for settings, text and new code."""

import posixpath
from collections.abc import Sequence

from offline_agent.agent import prompts
from offline_agent.agent.effects import harm, shortfall
from offline_agent.agent.methods.base import Messages, Method, Trial
from offline_agent.agent.methods.copying import with_layout, with_old_imports, without_extras
from offline_agent.agent.methods.examples import example_fault
from offline_agent.agent.methods.excerpts import excerpt
from offline_agent.agent.methods.moves import after_move
from offline_agent.agent.methods.neighbours import with_own_imports
from offline_agent.agent.methods.omissions import PROGRAMS, omission
from offline_agent.agent.methods.splice import functions
from offline_agent.agent.methods.tryout import crash, persists, symptom
from offline_agent.agent.reading import text_of
from offline_agent.agent.runtime.check import is_test_file
from offline_agent.agent.runtime.steps import Effect
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import DATA, PROSE
from offline_agent.agent.wording import says
from offline_agent.commands import Command, EditFile, Offer, WriteFile
from offline_agent.commands.forms import fence_for
from offline_agent.engine import Message

_NEW_TOKENS = 500
_LANGUAGES = {".py": "python", ".js": "javascript", ".sh": "bash", ".yml": "yaml", ".md": "markdown", ".txt": "text"}
_MOVES = "move|extract|pull|put"
_PLAIN_NAME = r"^[A-Za-z0-9_][A-Za-z0-9_-]{0,40}\.[a-z]{1,5}$"


class Rewrite(Method):
    def __init__(self, agent: Agent, brief: Brief, turns: list[list[str]], also_shown: Sequence[str] = ()) -> None:
        super().__init__(agent, brief)
        self._turns = turns
        paths = [*also_shown, *(path for turn in turns for path in turn)]
        hints = f"{brief.task.text} {brief.failure}"
        texts = {path: text for path in paths if (text := text_of(agent, path)) is not None}
        self._excerpts = {path: excerpt(text, hints) for path, text in texts.items()}
        self._before = {path: text for path, text in texts.items() if path not in also_shown}
        self.repeatable = not any(path.endswith(PROGRAMS) for path in paths)

    def opening(self, variant: int, lesson: str) -> Messages:
        others = [source for source in self.brief.survey.sources if source.path not in self._excerpts]
        read = [source for source in others if source.named or (not self._excerpts and source.kind in DATA | PROSE)]
        # A file that is written later is shown when its turn comes, unless a new file is made from it first.
        shown = (
            self._excerpts
            if self.brief.wording.outputs or says(self.brief.task.text, _MOVES)
            else {p: self._excerpts[p] for p in self._turns[0] if p in self._excerpts}
        )

        def ask(room: int) -> Messages:
            text = prompts.render("rewrite", brief=self.brief, excerpts=shown, sources=read, room=room, lesson=lesson)
            return self.agent.system("rewrite_system"), Message(
                "user", f"{text}\n{self._request(self._turns[0], later=False)}"
            )

        return self.agent.decider.fitted(ask, self._max_tokens(self._turns[0]))

    def play(self, messages: Messages, variant: int) -> Trial:
        agent, steps, start = self.agent, self.agent.steps, self.agent.steps.checkpoint
        first: WriteFile | None = None
        printed = symptom(agent, self.brief)
        for paths in self._turns:
            if not (command := first and self._rest_of_move(paths, first)):
                if first:
                    messages = (*messages, Message("user", self._request(paths, later=True)))
                offers = [self._offer(path) for path in paths] or [Offer(WriteFile, {"path": {"pattern": _PLAIN_NAME}})]
                reply = agent.decider.ask(
                    "rewrite", messages, offers, max_tokens=self._max_tokens(paths), sample=variant
                )
                if reply.decision is None:
                    return Trial(fault=prompts.render("cut_off"))
                messages = (*messages, Message("assistant", reply.text))
                first, command = first or reply.decision, self._command(reply.decision)
            step = self.step(command, lambda effect: harm(agent, self.brief, effect))
            if not step.ok:
                return Trial(messages if len(self._turns) == 1 else (), fault=step.output)
        changes = steps.workspace.changes(steps.checkpoint, start)
        fault = shortfall(agent, self.brief, Effect(start, steps.checkpoint, changes, None))
        for path in (change.path for change in changes if change.path.endswith(".py")):
            fault = fault or example_fault(agent, self.brief.task.text, path, functions(text_of(agent, path) or ""))
        if not fault and (fault := crash(agent, self.brief)):
            return Trial(messages if len(self._turns) == 1 else (), fault=fault)
        doubt = omission(agent, self.brief, self._before) or persists(agent, self.brief, printed)
        return Trial(fault=fault, doubt=doubt)

    def _rest_of_move(self, paths: Sequence[str], module: WriteFile) -> Command | None:
        moves = module.path in self.brief.wording.outputs and says(self.brief.task.text, _MOVES)
        if not (moves and module.path.endswith(".py") and paths[0].endswith(".py")):
            return None
        content = after_move(text_of(self.agent, paths[0]) or "", paths[0], module.content, module.path)
        return WriteFile(path=paths[0], content=content) if content else None

    def _request(self, paths: Sequence[str], *, later: bool) -> str:
        excerpts = {path: self._excerpts[path] for path in paths if path in self._excerpts}
        return prompts.render("rewrite_request", paths=paths, excerpts=excerpts, later=later, brief=self.brief)

    def _offer(self, path: str) -> Offer[WriteFile]:
        suffix = posixpath.splitext(path)[1]
        shown = self._excerpts[path].text if path in self._excerpts else ""
        return Offer(WriteFile, {"path": {"const": path}}, _LANGUAGES.get(suffix, suffix[1:]), fence=fence_for(shown))

    def _max_tokens(self, paths: Sequence[str]) -> int:
        return _NEW_TOKENS + max((len(self._excerpts[p].text) // 3 for p in paths if p in self._excerpts), default=0)

    def _command(self, written: WriteFile) -> Command:
        path, content = written.path, written.content
        shown = self._excerpts.get(path)
        if self.agent.job.uses("checks"):
            title = f"# {path}\n"  # with which the model likes to begin
            if not (path.endswith(".md") or (shown and title in shown.text)):
                content = content.removeprefix(title)
            if (
                shown
                and not path.endswith(".md")
                and not says(self.brief.task.text, r"\w*comment\w*|(?:blank|empty) lines?|format|remove|delete")
            ):
                content = with_layout(shown.text, content)
            if path.endswith(".py") and (not shown or shown.whole):
                old = shown.text if shown else ""
                content = with_old_imports(old, content if is_test_file(path) else without_extras(old, content))
                content = with_own_imports(self.agent, path, content)
        if shown and not shown.whole:
            return EditFile(path=path, old=shown.text, new=content)
        return WriteFile(path=path, content=content)
