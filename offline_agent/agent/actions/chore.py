"""A script about files as wholes. The harness picks out the files of the contract; the model says what goes where."""

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions import _loading
from offline_agent.agent.actions._base import Fit, Trial
from offline_agent.agent.actions._scripts import MAX_TOKENS, Scripted
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.agent.runtime.job import Ending
from offline_agent.agent.survey import TABULAR

_ARCHIVES = (".zip", ".tar", ".tgz", ".gz")


class Chore(Scripted):
    def __init__(self, context: Context, brief: Brief) -> None:
        super().__init__(context, brief)
        part = brief.part
        # A table beside the files may say what becomes of each.
        self._tables = [source for source in brief.survey.sources if source.loader in TABULAR and part.wholes][:1]
        self._entries = list(dict.fromkeys(part.wholes or part.inputs))

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Fit:
        part, kinds = brief.part, {source.kind for source in brief.survey.sources}
        packs = any(paths.suffix(entry) in _ARCHIVES for entry in part.makes)
        only_folders = bool(part.makes) and not any(map(paths.is_one_file, part.makes))
        if (part.wholes and not part.changes) or packs or (only_folders and (not part.inputs or "archive" in kinds)):
            return Fit.MADE_FOR_IT
        return Fit.LAST_RESORT if part.inputs and not context.roams else Fit.NO

    def opening(self, variant: int, lesson: str) -> Messages:
        return self.context.opening("chore", MAX_TOKENS, brief=self.brief, sources=self._tables, lesson=lesson)

    def play(self, messages: Messages, variant: int) -> Trial:
        lead = _loading.lead(self._tables, [], tolerant=self.context.job.uses("tables"))
        arguments = [*map(_loading.quoted, self._entries)]
        arguments += [f"skip=[{', '.join(map(_loading.quoted, self.part.keeps))}]"] * bool(self.part.keeps)
        return self.write_script(
            messages, variant, lead + f"files = matching({', '.join(arguments)})\n" * bool(arguments)
        )

    def unchanged(self, attempts: int) -> Ending:
        """That no file of the sort is there is a fact. That a script picked none of them may be its mistake."""
        if self._entries and not paths.matching(self._entries, self.context.files()):
            return Ending("done", prompts.render("none_of_the_sort", entries=self._entries))
        return super().unchanged(attempts)
