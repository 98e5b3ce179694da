"""One new text file from several. Copied by the model, a long text would be cut short or summed up."""

from offline_agent.agent import paths
from offline_agent.agent.actions.chore import Chore
from offline_agent.agent.actions.rewrite import Rewrite
from offline_agent.agent.actions.script import DataScript
from offline_agent.agent.actions.tools._tool import NAME, Schema, Tool, call, files_of, handing_over, target_of
from offline_agent.agent.context import Brief, Context

_TEXTS = (".txt", ".md", ".rst")
_SOUGHT: dict[str, Schema] = {
    "what": {"enum": ["email addresses", "web addresses", "IP addresses"]},
    "each_once": {"type": "boolean"},
    "sort": {"type": "boolean"},
}
_FEW = 3


def tools(context: Context, brief: Brief) -> list[Tool]:
    part, target = brief.part, target_of(brief, _TEXTS)
    if not target or part.edits or {source.kind for source in brief.survey.sources} != {"text"}:
        return []
    files, words = files_of(context, brief, part.reads, _TEXTS), paths.words_of(brief.task.text)
    # The model adds files of another ending than the goal gives, if they have its words.
    files = [path for path in files if paths.is_spoken_of(paths.its_like(path), words)] or files
    if not files:
        return []
    between = {"blank_line_between": {"type": "boolean"}}
    return [
        *[Tool("join", between, lambda given, _: call("text_lines.join", files, target, **given))] * (len(files) > 1),
        Tool(
            "collect_lines", {"containing": NAME}, lambda given, _: call("text_lines.collect", files, target, **given)
        ),
        Tool("extract_all", _SOUGHT, lambda given, _: call("text_lines.extract_all", files, target, **given)),
        # A script on data opens each file by a name of its own, which suits only a few.
        handing_over("use_python", Chore if len(files) > _FEW else DataScript, context, brief),
        handing_over("write", Rewrite, context, brief),
    ]
