"""A Word file in place or in a copy, and a letter for each row of a table."""

import json
import posixpath
from functools import partial
from typing import Any

from offline_agent.agent import prompts
from offline_agent.agent.actions._base import Attempt
from offline_agent.agent.actions._pieces import each
from offline_agent.agent.actions.tools._short_names import short_forms
from offline_agent.agent.actions.tools._tool import (
    NAME,
    TEXT,
    Schema,
    Tool,
    call,
    exception,
    files_of,
    folder_of,
    is_asked_for,
    on_each,
    target_of,
)
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.facts import numbers
from offline_agent.agent.survey import Source
from offline_agent.commands import Form, Offer, Python

_AT_THE_END = "the last line"
_LIST_PARAGRAPHS = "import json, word\nprint(json.dumps(word.paragraphs({!r})))"


class NewParagraph(Form):
    text: str


def tools(context: Context, brief: Brief) -> list[Tool]:
    part = brief.part
    if letters := _letters(brief):
        return [letters]
    read, target = files_of(context, brief, part.reads, (".docx",)), target_of(brief, (".docx",))
    if len(read) == 1 and target:
        return [Tool("rewrite_each_paragraph", {}, partial(_rewritten, context, brief, {read[0]: target}))]
    if not (files := files_of(context, brief, part.edits, (".docx",))):
        return []
    texts = files_of(context, brief, part.inputs, (".docx", ".pdf", ".txt", ".md"))
    ends = {"source": {"enum": texts}, "to": {"enum": files}}
    return [
        *[Tool("append_file", ends, lambda given, _: call("word.append_file", given["to"], given["source"]))]
        * (len(texts) > 1),
        Tool("replace_text", {"old": NAME, "new": TEXT}, partial(_replaced, context, files), is_whole=False),
        *_extensions(brief, files),
        on_each("insert_after", "word.insert_after", files, {"text": NAME, "markdown": TEXT}),
        on_each("remove_paragraph", "word.remove_paragraph", files, {"text": NAME}),
        Tool(
            "rewrite_each_paragraph", {}, partial(_rewritten, context, brief, {path: target or path for path in files})
        ),
    ]


def _replaced(context: Context, files: list[str], given: dict[str, Any], _: int) -> str:
    lines = []
    for path in files:
        more, left = short_forms(partial(_paragraphs, context, path), given["old"], given["new"])
        context.remarks.extend([prompts.render("name_stays", path=path, phrases=left)] * bool(left))
        lines += [
            call("word.replace", path, old=old, new=new) for old, new in ({given["old"]: given["new"]} | more).items()
        ]
    return "\n".join(lines)


def _paragraphs(context: Context, path: str) -> list[str]:
    seen = context.steps.aside(Python(code=_LIST_PARAGRAPHS.format(path)))
    return list(json.loads(seen.text)) if seen.ok else []


def _extensions(brief: Brief, files: list[str]) -> list[Tool]:
    """One tool adds to a list or at the end. Given one for each, the model takes the end every time."""
    source = next((source for source in brief.survey.sources if source.path in files), Source(paths=files))
    same = [path for path in files if path in source.paths]

    def add(given: dict[str, Any], _: int) -> str:
        if given["under"] == _AT_THE_END:
            return "\n".join(call("word.append", path, given["markdown"]) for path in files)
        return "\n".join(call("word.add_to_list", path, given["under"], given["markdown"]) for path in same)

    rows = [
        {"type": "object", "properties": dict.fromkeys(one, TEXT), "required": one, "additionalProperties": False}
        for one in source.table_headings
    ]
    return [
        Tool("add", {"under": {"enum": [*source.lists, _AT_THE_END]}, "markdown": TEXT}, add, is_whole=False),
        *[on_each("put_row_in_table", "word.add_row", same, {"values": {"anyOf": rows}})] * bool(rows),
    ]


def _letters(brief: Brief) -> Tool | None:
    template = next((source for source in brief.survey.sources if source.placeholders), None)
    table = next(iter(brief.survey.of({"table"})), None)
    if not (template and table and brief.part.makes):
        return None
    column = {"enum": list(dict.fromkeys(table.columns))}
    blanks = dict.fromkeys(template.placeholders, column)
    filling = {"type": "object", "properties": blanks, "required": list(blanks), "additionalProperties": False}

    def script(given: dict[str, Any], _: int) -> str:
        where = given["where"]
        rows = {} if where == "all" else {"only" if where[1] == "=" else "unless": {where[0]: where[2]}}
        if (spared := given.get("except")) and is_asked_for(brief, spared, where):
            rows["skip"] = dict([spared])
        pattern = posixpath.join(folder_of(brief), f"{{{given['named_by']}}}.{given['as']}")
        return call("word.mail_merge", template.path, table.path, pattern, given["columns"], **rows)

    test = [column, {"enum": ["=", "!="]}, {"type": "string", "maxLength": 60}]
    some = {"type": "array", "prefixItems": test, "minItems": 3, "maxItems": 3}
    arguments: dict[str, Schema] = {
        "where": {"anyOf": [{"const": "all"}, some]},
        "except?": exception(column["enum"]),
        "columns": filling,
        "named_by": column,
        "as": {"enum": ["docx", "pdf"]},
    }
    return Tool("mail_merge", arguments, script)


def _rewritten(
    context: Context, brief: Brief, targets: dict[str, str], _: dict[str, Any], variant: int
) -> str | Attempt:
    """One small prompt for each paragraph, so that a document of any length keeps its layout."""
    lines = []
    for path, target in targets.items():
        if not (seen := context.steps.aside(Python(code=_LIST_PARAGRAPHS.format(path)))).ok:
            return Attempt(fault=seen.text)
        wordy = {at: text for at, text in enumerate(json.loads(seen.text)) if any(map(str.isalpha, text))}
        texts = {}
        for at, old in each(context, list(wordy.items()), lambda item: len(item[1]), "paragraph"):
            most = 40 + len(old)
            messages = context.opening("paragraph", most, system="brief", brief=brief, text=old)
            offer = Offer(NewParagraph, {"text": {"minLength": 1, "maxLength": 100 + 3 * len(old)}})
            new = context.decider.ask("paragraph", messages, [offer], max_tokens=most, sample=variant).decision
            if new is None or (numbers(old) and not numbers(new.text)):
                context.remarks.append(prompts.render("paragraph_kept", path=path, text=old))
            else:
                texts[at] = new.text
        lines.append(call("word.rewrite", path, texts, target))
    return "\n".join(lines)
