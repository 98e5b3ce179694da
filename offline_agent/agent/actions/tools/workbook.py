"""A workbook in place. Formulas, references, styles and drawings follow or stay."""

from dataclasses import replace
from string import ascii_uppercase
from typing import Any

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions._base import Attempt
from offline_agent.agent.actions.script import DataScript
from offline_agent.agent.actions.tools._tool import NAME, TEXT, Schema, Tool, call, files_of, handing_over, on_each
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.facts import numbers
from offline_agent.agent.survey import Source

_VALUE: Schema = {"type": ["string", "number"], "maxLength": 200}
_TESTS = ("=", "!=", ">", "<", ">=", "<=", "contains")
_TOTALS = ("sum", "average", "min", "max", "count")
_COLOURS = ("yellow", "red", "green", "blue", "orange", "grey")


def tools(context: Context, brief: Brief) -> list[Tool]:
    books = files_of(context, brief, brief.part.edits, (".xlsx", ".xlsm"))
    source = next((source for source in brief.survey.sources if source.path in books and source.columns), None)
    if source is None:
        return []
    books = [book for book in books if book in source.paths]  # the others have other columns
    headings = list(dict.fromkeys(source.columns))
    column = {"enum": headings}
    where = {"type": "array", "prefixItems": [column, {"enum": _TESTS}, _VALUE], "minItems": 3, "maxItems": 3}
    record = {"type": "object", "properties": dict.fromkeys(headings, _VALUE), "additionalProperties": False}
    sheet: dict[str, Schema] = {"sheet": {"enum": list(source.sheets)}} if source.sheets else {}
    arguments: dict[str, dict[str, Schema]] = {
        "set_where": {"where": where, "column": column, "value": _VALUE},
        "replace_text": {"old": NAME, "new": TEXT},
        "remove_rows": {"where": where},
        "sort_rows": {"by": NAME, "descending": {"type": "boolean"}},
        "add_column": {"heading": NAME, "value?": _VALUE, "after?": column},
        "remove_column": {"column": column},
        "rename_column": {"column": column, "heading": NAME},
        "swap_rows": {"first": where, "second": where},
        "move_column": {"column": column, "after": {"enum": [*headings, ""]}},
        "clear_column": {"column": column},
        "format_cells": {"where?": where, "column?": column, "bold?": {"const": True}, "fill?": {"enum": _COLOURS}},
        "rename_sheet": {"name": NAME},
    }
    # The model sees columns and no addresses, so any that the user has not given would be a guess.
    words = (word.rpartition("!")[2] for word in paths.tokens(brief.task.text.upper()))
    if cells := [word for word in words if _is_address(word)]:
        arguments["set_cell"] = {"cell": {"enum": list(dict.fromkeys(cells))}, "value": _VALUE}
    typed = [on_each(name, f"workbooks.{name}", books, sheet | own) for name, own in arguments.items()]
    # A name of its own, so that a `where` that is forgotten cannot overwrite a whole column.
    typed += [on_each("set_in_every_row", "workbooks.set_where", books, sheet | {"column": column, "value": _VALUE})]
    typed += [_new_row(brief, on_each("add_row", "workbooks.add_row", books, sheet | {"values": record}))]
    return [*typed, _totals(source, books, sheet), handing_over("use_python", DataScript, context, brief)]


def _new_row(brief: Brief, tool: Tool) -> Tool:
    """Given no values, the model copies those of other rows."""
    read = [source.about for source in brief.survey.sources if not source.is_among(brief.part.edits)]
    known = " ".join([brief.task.text, brief.part.task, brief.background, brief.recalled, *read])

    def script(given: dict[str, Any], variant: int) -> str | Attempt:
        values = " ".join(map(str, given["values"].values()))
        if {*paths.identifiers(values)} & {*paths.identifiers(known)} or numbers(values) & numbers(known):
            return tool.script(given, variant)
        return Attempt(answer=prompts.render("made_up_row"), gave_up=True, is_final=True)

    return replace(tool, script=script)


def _totals(source: Source, books: list[str], sheet: dict[str, Schema]) -> Tool:
    """The model lists the column of names too, where the label is to stand."""
    texts = {field.name for field in source.fields if field.kind == "text"}

    def script(given: dict[str, Any], _: int) -> str:
        columns = [name for name in given["columns"] if name not in texts] or given["columns"]
        return "\n".join(call("workbooks.add_totals", book, **given | {"columns": columns}) for book in books)

    listed = {"type": "array", "items": NAME, "minItems": 1, "maxItems": 8}
    own: dict[str, Schema] = {"columns": listed, "function": {"enum": _TOTALS}, "label?": NAME}
    return Tool("add_row_of_totals", sheet | own, script, is_whole=False)


def _is_address(word: str) -> bool:
    row = word.lstrip(ascii_uppercase)
    return len(word) - len(row) in (1, 2) and row.isascii() and row.isdigit() and row[0] != "0"
