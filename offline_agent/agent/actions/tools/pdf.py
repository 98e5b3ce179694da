"""The pages of PDFs, and their forms."""

from dataclasses import replace
from typing import Any

from offline_agent.agent import paths
from offline_agent.agent.actions._base import Attempt
from offline_agent.agent.actions.tools._tool import TEXT, Schema, Tool, call, files_of, folder_of, on_each, target_of
from offline_agent.agent.context import Brief, Context

_PAGES: Schema = {"type": "string", "pattern": r"^([0-9]{1,4}|last)(-([0-9]{1,4}|last))?(, [0-9]{1,4}(-[0-9]{1,4})?)*$"}
_FEW = 5
_TURN: dict[str, Schema] = {"degrees": {"enum": [90, -90, 180]}, "pages?": _PAGES}


def tools(context: Context, brief: Brief) -> list[Tool]:
    part, target = brief.part, target_of(brief, (".pdf",))
    files = files_of(context, brief, [*part.edits, *part.reads, *part.copies, *part.lists], (".pdf",))
    if len(files) > 1 and target:
        return [_merge(files, target)]
    if len(files) == 1 and part.makes and not target and not part.copies:
        into_pages = all(entry.endswith("/") or paths.suffix(entry) == ".pdf" for entry in part.makes)
        every = {"every": {"type": "integer", "minimum": 1, "maximum": 999}}
        return [
            Tool("split", every, lambda given, _: call("pdfs.split", files[0], folder_of(brief), **given))
        ] * into_pages
    changed = [target] if target and files else files_of(context, brief, part.edits, (".pdf",))
    if not changed:
        return []
    found = [
        on_each("rotate", "pdfs.rotate", changed, _TURN),
        on_each("remove_pages", "pdfs.remove_pages", changed, {"pages": _PAGES}),
    ]
    if blanks := next((source.form_fields for source in brief.survey.sources if source.path == files[0]), {}):
        keys = {name: {"enum": options} if options else TEXT for name, options in blanks.items()}
        values = {"type": "object", "properties": keys, "additionalProperties": False}
        found.append(_with_given_values(on_each("fill", "pdfs.fill", changed, {"values": values}), brief, blanks))
    if not target:
        return found
    extract = Tool(
        "extract", {"pages": _PAGES}, lambda given, _: call("pdfs.extract", files[0], given["pages"], target)
    )
    return [extract, *(_on_a_copy(tool, files[0], target) for tool in found)]


def _with_given_values(fill: Tool, brief: Brief, blanks: dict[str, list[str]]) -> Tool:
    """The model leaves no field empty. A text with no word from the goal or another file is made up."""
    read = [source.about for source in brief.survey.sources if not source.form_fields]
    known = {*paths.identifiers(" ".join([brief.task.text, brief.background, brief.recalled, *read]))}

    def script(given: dict[str, Any], variant: int) -> str | Attempt:
        pairs = given["values"].items()
        values = {name: text for name, text in pairs if blanks[name] or known & {*paths.identifiers(text)}}
        return fill.script({"values": values}, variant)

    return replace(fill, script=script)


def _merge(files: list[str], target: str) -> Tool:
    """Files that differ only in their numbers, or are too many to list, go as people count them."""
    if len(files) > _FEW or len({"".join(filter(str.isalpha, path)) for path in files}) == 1:
        return Tool("merge", {}, lambda given, _: call("pdfs.merge", files, target))

    def script(given: dict[str, Any], _: int) -> str:
        order = [*dict.fromkeys([*(one["file"] for one in given["order"]), *files])]
        cuts = {one["file"]: one["without_pages"] for one in given["order"] if "without_pages" in one}
        return call("pdfs.merge", order, target, leave_out_pages=cuts)

    keys = {"file": {"enum": files}, "without_pages": _PAGES}
    one = {"type": "object", "properties": keys, "required": ["file"], "additionalProperties": False}
    return Tool("merge", {"order": {"type": "array", "items": one, "minItems": 2, "maxItems": len(files)}}, script)


def _on_a_copy(tool: Tool, source: str, target: str) -> Tool:
    copy = call("shutil.copyfile", source, target)
    return Tool(tool.name, tool.arguments, lambda given, variant: f"{copy}\n{tool.script(given, variant)}")
