"""A new file from a document: the same content in another format, its fields as a table, or new words about it."""

import posixpath
from typing import Any

from offline_agent.agent import paths
from offline_agent.agent.actions.fields import Fields
from offline_agent.agent.actions.query import Query
from offline_agent.agent.actions.rewrite import Rewrite
from offline_agent.agent.actions.script import DataScript
from offline_agent.agent.actions.tools._tool import Tool, call, folder_of, handing_over, target_of
from offline_agent.agent.actions.tools.pictures import PICTURES
from offline_agent.agent.context import Brief, Context

_TABLES, _DOCUMENTS = (".csv", ".tsv", ".xlsx"), (".docx", ".pdf")
_PRINTED = (*_DOCUMENTS, ".odt", ".pptx", *PICTURES)


def tools(context: Context, brief: Brief) -> list[Tool]:
    sources, part = [source for source in brief.survey.sources if not source.problem], brief.part
    kinds, target = {source.kind for source in sources}, target_of(brief, (*_TABLES, *_DOCUMENTS, ".txt", ".md"))
    files, ending = paths.matching(part.reads, context.files()), paths.suffix(target)
    if not files or part.edits or any(source.placeholders and "table" in kinds for source in sources):
        return []
    if not target:

        def each(given: dict[str, Any], _: int) -> str:
            names = (posixpath.splitext(posixpath.basename(path))[0] + given["to"] for path in files)
            pairs = zip(files, (posixpath.join(folder_of(brief), name) for name in names), strict=True)
            return "\n".join(call("conversion.convert", *pair) for pair in pairs)

        to = {"to": {"enum": [one for one in (".pdf", ".docx", ".txt") if {*map(paths.suffix, files)} != {one}]}}
        return [Tool("convert", to, each)] * (kinds == {"document"} and paths.suffix(files[0]) in _DOCUMENTS)
    is_merge = ending == ".pdf" and all(paths.suffix(path) == ".pdf" for path in files)
    if kinds == {"text"} and len(files) > 1 and ending in _TABLES:
        return [
            handing_over("collect_fields", Fields, context, brief),
            handing_over("use_python", DataScript, context, brief),
        ]
    is_printed = kinds & {"document", "picture"} or ("table" in kinds and paths.suffix(files[0]) in _PRINTED)
    if is_merge or not (is_printed or ending in _DOCUMENTS):
        return []
    is_other_format = len(files) == 1 and paths.suffix(files[0]) != ending
    convert = [Tool("convert", {}, lambda given, _: call("conversion.convert", files[0], target))] * is_other_format
    convert += [handing_over("query_table", Query, context, brief)] * ("table" in kinds)
    if ending in _TABLES:
        has_many_records = "table" in kinds and len(files) == 1  # of which only the first would be collected
        return [*convert, *[handing_over("collect_fields", Fields, context, brief)] * (not has_many_records)]
    return [*convert, handing_over("write", Rewrite, context, brief)]
