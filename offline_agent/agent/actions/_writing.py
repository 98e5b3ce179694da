"""What the actions share that change or write text files."""

import posixpath

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions._base import Action
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.edits.copying import is_whole_script, with_layout, with_old_imports, without_extras
from offline_agent.agent.edits.hunks import Hunk, in_other_functions, unspoken, without
from offline_agent.agent.edits.lines import View
from offline_agent.agent.edits.neighbours import with_own_imports
from offline_agent.agent.edits.splice import spliced
from offline_agent.agent.runtime.check import is_test_file
from offline_agent.agent.survey import EDITABLE, Source
from offline_agent.commands import Form, Offer, WriteFile
from offline_agent.commands.forms import fence_for

_FILES_SHOWN, _MOST_QUESTIONS, _VERDICT_TOKENS = 6, 4, 12
_PROGRAMS = (".py", ".js", ".ts", ".sh")
_LANGUAGES = {
    ".docx": "markdown",
    ".pdf": "markdown",
    ".py": "python",
    ".js": "javascript",
    ".sh": "bash",
    ".yml": "yaml",
    ".md": "markdown",
    ".txt": "text",
}


class Functions(Form):
    """Asked for a whole file, a small model copies it, bug and all."""

    name, body = "write_functions", "code"
    path: str
    code: str


class Asked(Form):
    asked: bool


class About(Form):
    about: str


def editable(context: Context, brief: Brief) -> list[Source]:
    """The text files that the part may change, best match first. A test that fails is there to be passed."""
    sources = [source for source in brief.survey.of(EDITABLE) if source.is_among(brief.part.edits)]
    sources = [source for source in sources if not paths.covers(brief.part.keeps, source.path)]
    judges = context.check.owns if context.check else is_test_file
    return [source for source in sources if not (brief.failure and judges(source.path))][:_FILES_SHOWN]


class TextAction(Action):
    def __init__(self, context: Context, brief: Brief) -> None:
        super().__init__(context, brief)
        self.sources = editable(context, brief)
        self.new = [entry for entry in brief.part.makes if paths.is_one_file(entry)]
        self.is_repeatable = not any(path.endswith(_PROGRAMS) for path in [*self.new, *(s.path for s in self.sources)])

    def views(self, room: int | None = None) -> dict[str, View]:
        """Of the files as they are now."""
        share = (room or self.context.profile.survey_characters) * 3 // 4 // max(1, min(3, len(self.sources)))
        texts = ((source, self.context.text_of(source.path)) for source in self.sources)
        return {s.path: View.of(s.path, text, s.matches, share) for s, text in texts if text is not None}

    def whole_file(self, path: str, shown: str = "") -> Offer[WriteFile]:
        suffix = posixpath.splitext(path)[1]
        return Offer(WriteFile, {"path": {"const": path}}, _LANGUAGES.get(suffix, suffix[1:]), fence=fence_for(shown))

    def splice(self, path: str, code: str) -> WriteFile:
        old = self.context.text_of(path) or ""
        if is_whole_script(old, code):
            new = with_old_imports(old, without_extras(old, with_layout(old, code)))
        else:
            new = spliced(old, code, self.part.task)
        return WriteFile(path=path, content=with_own_imports(self.context, path, new))

    def write(self, command: WriteFile) -> str | None:
        """Gives the fault. A file that would stay as it is takes no step."""
        old = self.context.text_of(command.path)
        if command.content.strip() == (old or "\0").strip():
            return None
        if old and self.context.job.uses("checks"):
            command = command.model_copy(update={"content": self._as_asked(command.path, old, command.content)})
        step = self.step(command)
        return None if step.ok else step.output

    def _as_asked(self, path: str, old: str, new: str) -> str:
        """Done with the task, the model may go on to add or drop lines. Shown such a change alone, it disowns it."""
        task = f"{self.brief.task.text} {self.part.task}"
        hunks = unspoken(old, new, task) if self.is_repeatable else []
        if path.endswith(".py") and not self.brief.failure:
            hunks = in_other_functions(old, new, task)
        unasked = [hunk for hunk in hunks[:_MOST_QUESTIONS] if not self._is_asked(hunk)]
        for hunk in unasked:
            self.context.remarks.append(prompts.render("left_out", hunk=hunk))
        return without(new, unasked)

    def _is_asked(self, hunk: Hunk) -> bool:
        if hunk.sections:
            messages = self.context.opening("sections", _VERDICT_TOKENS, task=self.part.task, sections=hunk.sections)
            offer = Offer(About, {"about": {"enum": [*hunk.sections, "all"]}})
            said = self.context.decider.ask("sections", messages, [offer], max_tokens=_VERDICT_TOKENS).decision
            return said is None or said.about != hunk.sections[0]
        messages = self.context.opening("asked", _VERDICT_TOKENS, task=self.part.task, hunk=hunk)
        verdict = self.context.decider.ask("asked", messages, [Offer(Asked)], max_tokens=_VERDICT_TOKENS).decision
        return verdict is None or verdict.asked
