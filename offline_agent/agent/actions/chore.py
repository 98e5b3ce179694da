"""A script about files as wholes. The harness picks out the files of the contract; the model says what goes where."""

import ast
from dataclasses import replace

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions import _loading
from offline_agent.agent.actions._base import Attempt, Suitability
from offline_agent.agent.actions._scripts import MAX_TOKENS, Scripted
from offline_agent.agent.actions._values import Asked, NotInThemError, values_of
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.agent.contract import ARCHIVES, Part
from offline_agent.agent.edits.lint import parsed
from offline_agent.agent.runtime.job import Ending
from offline_agent.agent.survey import TABULAR


class Chore(Scripted):
    def __init__(self, context: Context, brief: Brief) -> None:
        if brief.part.moves_a_module:  # the imports of it follow
            brief = replace(brief, part=brief.part.model_copy(update={"edits": ["*.py"]}))
        super().__init__(context, brief)
        part = brief.part
        # A table beside the files may say what becomes of each.
        self._tables = [source for source in brief.survey.sources if source.loader in TABULAR and part.wholes][:1]
        self._entries = list(dict.fromkeys(part.wholes or part.inputs))

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        part, kinds = brief.part, {source.kind for source in brief.survey.sources}
        packs = any(paths.suffix(entry) in ARCHIVES for entry in part.makes)  # also an archive for each file
        only_folders = bool(part.makes) and not any(map(paths.is_one_file, part.makes))
        if (part.wholes and not part.edits) or packs or (only_folders and (not part.inputs or "archive" in kinds)):
            return Suitability.MADE_FOR_IT
        return Suitability.LAST_RESORT if part.inputs and not context.roams else Suitability.NO

    def opening(self, variant: int, lesson: str) -> Messages:
        return self.context.opening("chore", MAX_TOKENS, brief=self.brief, sources=self._tables, lesson=lesson)

    def play(self, messages: Messages, variant: int) -> Attempt:
        lead = _loading.lead(self._tables, [], tolerant=self.context.job.uses("tables"))
        arguments = [*map(_loading.quoted, self._entries)]
        arguments += [f"skip=[{', '.join(map(_loading.quoted, self.part.keeps))}]"] * bool(self.part.keeps)
        listing = f"files = matching({', '.join(arguments)})\n" * bool(arguments)
        try:
            return self.write_script(messages, variant, lead + listing)
        except NotInThemError:
            return Attempt(answer=prompts.render("not_in_the_first"), gave_up=True, is_final=True)

    def run(self, code: str, messages: Messages = ()) -> Attempt:
        trial = super().run(code, messages)
        is_idle = prompts.gist(trial.fault or "") == prompts.render("nothing_changed")
        if is_idle and ".is_dir()" in code and "all_folders(" not in code:
            return Attempt(messages, fault=prompts.render("no_folders_among_files"))
        return trial

    def completed(self, code: str) -> str:
        """A script that asks what its files say gets the answers first, since no model runs in the sandbox."""
        if self.part.moves_a_module:
            code = "from chores import rename_module as rename\n" + code
        if asked := _questions(code):
            files = paths.matching(self._entries, self.context.files())
            files = [path for path in files if not paths.covers(self.part.keeps, path)]
            known = values_of(self.context, self.brief, files, asked)
            unread = [path for path in files if path not in known]
            code = prompts.render("know", known=known, unread=unread) + "\n" + code
        return super().completed(code)

    def unchanged(self, attempts: int) -> Ending:
        """That no file of the sort is there is a fact. That a script picked none of them may be its mistake."""
        if self._entries and not paths.matching(self._entries, self.context.files()):
            return Ending("done", prompts.render("none_of_the_sort", entries=self._entries))
        return super().unchanged(attempts)


def archives_of(part: Part) -> list[str]:
    return [entry for entry in part.makes if paths.suffix(entry) in ARCHIVES and paths.is_one_file(entry)]


def _questions(code: str) -> Asked:
    """From its calls of `says("supplier")` and `says("kind", ["bill", "letter"])`."""

    def texts(nodes: list[ast.expr]) -> list[str]:
        return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]

    calls = (node for node in ast.walk(parsed(code) or ast.Pass()) if isinstance(node, ast.Call))
    asking = [call.args for call in calls if getattr(call.func, "attr", "") == "says" and texts(call.args[:1])]
    return {texts(given)[0]: texts(getattr(given[-1], "elts", [])) for given in asking}
