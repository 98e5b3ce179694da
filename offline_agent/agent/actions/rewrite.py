"""Whole files in the model's own words: new ones, and short ones that are changed."""

import re
import shlex

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions._base import Attempt, Suitability
from offline_agent.agent.actions._pieces import read_whole
from offline_agent.agent.actions._writing import TextAction, editable
from offline_agent.agent.actions.script import works_on_data
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.agent.edits.copying import with_layout, with_old_imports, without_extras
from offline_agent.agent.edits.lint import module_names
from offline_agent.agent.edits.moves import definitions
from offline_agent.agent.edits.neighbours import with_own_imports
from offline_agent.agent.edits.splice import spliced
from offline_agent.agent.facts import numbers
from offline_agent.agent.runtime.check import is_test_file
from offline_agent.agent.runtime.decisions import Reply
from offline_agent.agent.survey import PROSE
from offline_agent.commands import Python, Shell, WriteFile
from offline_agent.engine import Message

_NEW_TOKENS = 500
_SHORT, _VERY_SHORT, _MOST_FILES = 2400, 800, 3
_PROGRAMS = (".py", ".sh", ".js", ".sql")
_NOT_WRITTEN_OUT = (".xlsx", ".png", ".jpg", ".jpeg", ".gif", ".pptx")
_TYPESET = {".docx": "word", ".pdf": "pdfs"}
_PROSE_ENDINGS = (".txt", ".md", *_TYPESET)
_BLANK = re.compile(r"\[[^\W\d][^\[\]\n]{2,40}\](?!\()")
# The errors that no input excuses.
_CRASH = re.compile(r"^(?:Type|Name|Attribute|UnboundLocal|Recursion)Error: .*", re.MULTILINE)


class Rewrite(TextAction):
    turn = 3
    _whole = ""

    def __init__(self, context: Context, brief: Brief) -> None:
        super().__init__(context, brief)
        # The model copies a few lines more surely than it names them. A typed edit then gives the second opinion.
        if self.is_repeatable and not brief.failure and 0 < sum(s.size for s in self.sources) <= _VERY_SHORT:
            self.turn, self.most_results, self.is_compared = 0, 2, True

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        part, sources = brief.part, editable(context, brief)
        if sources:
            return (
                Suitability.GENERAL
                if len(sources) <= _MOST_FILES and all(s.size <= _SHORT for s in sources)
                else Suitability.NO
            )
        if not part.makes or part.edits or not all(map(paths.is_one_file, part.makes)):
            return Suitability.NO
        if all(entry.endswith(_PROGRAMS) for entry in part.makes):
            return Suitability.MADE_FOR_IT  # the program is wanted, and not what it would print
        is_binary = any(paths.suffix(entry) in _NOT_WRITTEN_OUT for entry in part.makes)
        # Of songs or films, only the names can be wanted, and a script leaves none out.
        is_blind = {source.kind for source in brief.survey.sources} == {"other"}
        return Suitability.NO if works_on_data(brief) or is_binary or is_blind else Suitability.GENERAL

    def opening(self, variant: int, lesson: str) -> Messages:
        read = [source for source in self.brief.survey.sources if source not in self.sources][:_MOST_FILES]
        is_legible = all(s.kind in PROSE or (s.kind == "table" and s.size <= _SHORT) for s in read)
        if not self.sources and read and is_legible and not self._paths[0].endswith(_PROGRAMS):
            self._whole = self._whole or read_whole(self.context, self.brief)
            read = [read[0].model_copy(update={"about": self._whole, "kind": "text"})]
        values = {"brief": self.brief, "views": self.views, "sources": read, "lesson": lesson, "path": self._paths[0]}
        return self.context.opening("rewrite", self._max_tokens(self._paths[0]), **values)

    @property
    def _paths(self) -> list[str]:
        return list(dict.fromkeys([*self.new, *(source.path for source in self.sources)]))

    def play(self, messages: Messages, variant: int) -> Attempt:
        start, is_alone = self.context.steps.checkpoint, len(self._paths) == 1
        for position, path in enumerate(self._paths):
            if position:
                messages = (*messages, Message("user", prompts.render("rewrite_next", path=path)))
            old = self.context.text_of(path) or ""
            offer, most = self.whole_file(path, old), self._max_tokens(path)
            reply = self.context.decider.ask("rewrite", messages, [offer], max_tokens=most, sample=variant)
            if reply.decision and (blanks := self._blanks(reply.decision.content)):
                # Only once, since a template may be what is wanted.
                again = Message("assistant", reply.text), Message("user", prompts.render("blanks", blanks=blanks))
                reply = self.context.decider.ask("rewrite", (*messages, *again), [offer], max_tokens=most)
            if (content := reply.decision.content if reply.decision else self._beginning(path, old, reply)) is None:
                return Attempt(fault=prompts.render("cut_off"))
            messages = (*messages, Message("assistant", reply.text))
            if fault := self._save(path, old, content):
                return Attempt(messages if is_alone else (), fault=fault)
        if fault := self.left_undone(start):
            return Attempt(fault=fault)
        return Attempt(messages if is_alone else (), fault=self._crash())

    def _beginning(self, path: str, old: str, cut: Reply[WriteFile]) -> str | None:
        """Of new prose, it is worth keeping. Half of a program or of a changed file is not."""
        if old or paths.suffix(path) not in _PROSE_ENDINGS or not (lines := cut.whole_lines):
            return None
        self.context.remarks.append(prompts.render("text_cut", path=path))
        return lines + "\n"

    def _blanks(self, content: str) -> list[str]:
        """Such as `[order number]`, in a text that has none of the figures of those that it is written from."""
        figures = {figure for figure in numbers(self._whole) if len(figure) > len("0.00")}
        if not figures or figures & numbers(content):
            return []
        given = self._whole + self.brief.task.text
        return [blank for blank in _BLANK.findall(content) if blank not in given]

    def _save(self, path: str, old: str, content: str) -> str | None:
        """The model never writes the bytes of a document. It writes Markdown, which a tool sets."""
        if not (module := _TYPESET.get(paths.suffix(path))):
            return self.write(WriteFile(path=path, content=self._faithful(path, old, content)))
        step = self.step(Python(code=prompts.render("create_document", module=module, path=path, markdown=content)))
        return None if step.ok else step.output

    def _max_tokens(self, path: str) -> int:
        return self.tokens(_NEW_TOKENS) + len(self.context.text_of(path) or "") // 3

    def _faithful(self, path: str, old: str, content: str) -> str:
        """Without what the model drops or adds while it copies."""
        if not self.context.job.uses("checks") or path.endswith(".md"):
            return content
        for title in (f"# {path}\n", f"// {path}\n"):  # with which it likes to begin
            content = content if title in old else content.removeprefix(title)
        content = with_layout(old, content) if old else content
        if path.endswith(".py"):
            task = f"{self.brief.task.text} {self.part.task}"
            left_out = {*definitions(old)} - module_names(content) - {*paths.tokens(task)}
            if left_out and (whole := spliced(old, content, task)).strip() != old.strip():
                content = whole  # it has written only what changes
            content = with_old_imports(old, content if is_test_file(path) else without_extras(old, content))
            content = with_own_imports(self.context, path, content)
        return content

    def _crash(self) -> str | None:
        """A new script is run once before it is handed over."""
        if self.brief.check or not self.context.job.uses("checks"):
            return None
        inputs = [source.path for source in self.brief.survey.sources if source.kind != "code"][:1]
        for path in (path for path in self.new if path.endswith(".py")):
            source = self.context.text_of(path) or ""
            if re.search(r"\b(?:environ|getenv|stdin)\b", source):
                continue  # it needs more than a file from the folder
            line = shlex.join(["python", f"./{path}", *inputs * bool(re.search(r"\b(?:argv|argparse)\b", source))])
            if found := _CRASH.search(self.context.steps.aside(Shell(line=f"timeout 10 {line} </dev/null")).text):
                return prompts.render("crashes", line=line, error=found[0])
        return None
