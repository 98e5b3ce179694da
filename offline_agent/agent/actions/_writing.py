"""What the actions share that change or write text files."""

import posixpath

from offline_agent.agent import paths
from offline_agent.agent.actions._base import Action
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.edits.lines import View
from offline_agent.agent.edits.neighbours import with_own_imports
from offline_agent.agent.edits.splice import spliced
from offline_agent.agent.runtime.check import is_test_file
from offline_agent.agent.survey import EDITABLE, Source
from offline_agent.commands import Form, Offer, WriteFile
from offline_agent.commands.forms import fence_for

_FILES_SHOWN = 6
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
        return WriteFile(path=path, content=with_own_imports(self.context, path, spliced(old, code, self.part.task)))

    def write(self, command: WriteFile) -> str | None:
        """Gives the fault. A file that would stay as it is takes no step."""
        if command.content.strip() == (self.context.text_of(command.path) or "\0").strip():
            return None
        step = self.step(command)
        return None if step.ok else step.output
