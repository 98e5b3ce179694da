"""A workbook in place. Formulas, references, styles and drawings follow or stay."""

from dataclasses import replace
from functools import partial
from string import ascii_uppercase
from typing import Any

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions._base import Attempt
from offline_agent.agent.actions.query import Query
from offline_agent.agent.actions.script import DataScript
from offline_agent.agent.actions.tools._new_rows import new_rows
from offline_agent.agent.actions.tools._tool import (
    NAME,
    TEXT,
    Schema,
    Tool,
    call,
    exception,
    files_of,
    handing_over,
    is_asked_for,
    on_each,
)
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.facts import numbers
from offline_agent.agent.survey import Source

_VALUE: Schema = {"type": ["string", "number"], "maxLength": 200}
_TESTS = ("=", "!=", ">", "<", ">=", "<=", "contains")
_TOTALS = ("sum", "average", "min", "max", "count")
_FOR_A_SCRIPT = "remove_repeated_rows", "look_up_in_another_table", "split_or_clean_text", "none_of_these"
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
        "move_row": {"where": where, "after": {"anyOf": [{"const": 0}, {"type": "null"}, where]}},
    }
    # The model sees columns and no addresses, so any that the user has not given would be a guess.
    words = (word.rpartition("!")[2] for word in paths.tokens(brief.task.text.upper()))
    if cells := [word for word in words if _is_address(word)]:
        arguments["set_cell"] = {"cell": {"enum": list(dict.fromkeys(cells))}, "value": _VALUE}
    typed = [on_each(name, f"workbooks.{name}", books, own) for name, own in arguments.items()]
    # A name of its own, so that a `where` that is forgotten cannot overwrite a whole column.
    typed += [on_each("set_in_every_row", "workbooks.set_where", books, {"column": column, "value": _VALUE})]
    typed += [_by_percent(books, {"where": {"anyOf": [{"const": "all"}, where]}, "column": column})]
    typed += [on_each("add_empty_sheet", "workbooks.add_sheet", books, {"name": NAME})]
    typed += [on_each("remove_sheet", "workbooks.remove_sheet", books, {})] * bool(source.sheets)
    typed += [new_rows(context, brief, source, books, record), _totals(source, books)]
    # Named for what they do. Offered a script for anything, the model takes that for a plain change too.
    scripts = [handing_over(name, DataScript, context, brief) for name in _FOR_A_SCRIPT]
    scripts += [Tool("add_sheet_with_summary", {"name": NAME}, partial(_on_a_new_sheet, context, brief))]
    return [*(_on_a_sheet(_as_asked(tool, brief, source), source) for tool in typed), *scripts]


def _on_a_new_sheet(context: Context, brief: Brief, given: dict[str, Any], variant: int) -> Attempt:
    return Query(context, brief, new_sheet=given["name"]).stand_in(variant)


def _as_asked(tool: Tool, brief: Brief, source: Source) -> Tool:
    """A change to some rows may have an exception. And its value is none that the model has seen as a sample."""
    if tool.name not in ("set_where", "change_by_percent", "remove_rows"):
        return tool
    told = numbers(" ".join([brief.task.text, brief.background, brief.recalled]))
    told |= numbers(" ".join(one.about for one in brief.survey.sources if one is not source))
    samples = numbers(source.about) - told - {"0.00", "1.00"}

    def script(given: dict[str, Any], variant: int) -> str | Attempt:
        value, spared = str(given.get("value", "")), given.pop("except", None)
        if told and value.replace(".", "", 1).isdecimal() and numbers(value) <= samples:
            return Attempt(fault=prompts.render("not_given", value=value))
        where = given["where"]
        if spared and is_asked_for(brief, spared, where):
            given = given | {"where": [*[where] * (where != "all"), [spared[0], "except", spared[1]]]}
        return tool.script(given, variant)

    where, *others = tool.arguments.items()
    # Free to leave it out, the model raises all the prices, and then makes up the old one to put it back.
    spare = "except" if tool.name == "change_by_percent" else "except?"
    schema = {"anyOf": [{"type": "null"}, exception(source.columns)]}
    return replace(tool, arguments=dict([where, (spare, schema), *others]), script=script)


def _on_a_sheet(tool: Tool, source: Source) -> Tool:
    """Where the columns tell the sheet, the model is not asked. It would pick one first, and then stick to it."""
    if not source.sheets:
        return tool
    if len({*source.columns}) < len(source.columns) or not {"where", "first", "column", "values"} & {*tool.arguments}:
        return replace(tool, arguments={"sheet": {"enum": list(source.sheets)}, **tool.arguments})

    def script(given: dict[str, Any], variant: int) -> str | Attempt:
        used = {given.get("column"), *given.get("where", ())[:1], *given.get("first", ())[:1], *given.get("values", ())}
        sheet = max(source.sheets, key=lambda name: len(used & {*source.sheet_columns[name]}))
        return tool.script(given | {"sheet": sheet}, variant)

    return replace(tool, script=script)


def _by_percent(books: list[str], arguments: dict[str, Schema]) -> Tool:
    def script(given: dict[str, Any], _: int) -> str:
        # Spelled as the same step with a formula would be, since the model may give both.
        value = f"=[{given['column']}]*{1 + given['percent'] / 100:.12g}"
        all_of_them = {"where": given["where"], "column": given["column"], "value": value, "sheet": given.get("sheet")}
        named = {key: one for key, one in all_of_them.items() if one and (key, one) != ("where", "all")}
        return "\n".join(call("workbooks.set_where", book, **named) for book in books)

    return Tool("change_by_percent", arguments | {"percent": {"type": "number"}}, script, is_whole=False)


def _totals(source: Source, books: list[str]) -> Tool:
    """The model lists the column of names too, where the label is to stand."""
    texts = {field.name for field in source.fields if field.kind == "text"}

    def script(given: dict[str, Any], _: int) -> str:
        columns = [name for name in given["columns"] if name not in texts] or given["columns"]
        return "\n".join(call("workbooks.add_totals", book, **given | {"columns": columns}) for book in books)

    listed = {"type": "array", "items": NAME, "minItems": 1, "maxItems": 8}
    own: dict[str, Schema] = {"columns": listed, "function": {"enum": _TOTALS}, "label?": NAME}
    return Tool("add_row_of_totals", own, script, is_whole=False)


def _is_address(word: str) -> bool:
    row = word.lstrip(ascii_uppercase)
    return len(word) - len(row) in (1, 2) and row.isascii() and row.isdigit() and row[0] != "0"
