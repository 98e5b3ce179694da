"""New rows for a workbook. Their values come from the goal, or from documents, and never from the model."""

from typing import Any

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions._base import Attempt
from offline_agent.agent.actions._values import values_of
from offline_agent.agent.actions.tools._tool import Schema, Tool, call, files_of
from offline_agent.agent.actions.tools.pictures import PICTURES
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.facts import numbers
from offline_agent.agent.survey import Source

_STEM = 5  # letters, so that "pegs" names "Peg"
_IN_WORDS = range(1, 21)  # as these may have been


def new_rows(context: Context, brief: Brief, source: Source, books: list[str], record: Schema) -> Tool:
    if documents := _documents(context, brief, source):
        return _row_for_each(context, brief, source, documents)
    return _given_row(brief, source, books, record)


def _documents(context: Context, brief: Brief, source: Source) -> list[str]:
    """Those that are read for the workbook, unless they are tables with most of its columns themselves."""
    own = {*map(paths.folded, source.columns)}
    alike = (one for one in brief.survey.of({"table"}) if 2 * len(own & {*map(paths.folded, one.columns)}) > len(own))
    found = files_of(context, brief, brief.part.reads, (".pdf", ".docx", ".eml", *PICTURES))
    return [] if {path for one in alike for path in one.paths} & {*found} else found


def _row_for_each(context: Context, brief: Brief, source: Source, documents: list[str]) -> Tool:
    """Each document is read by itself, and its values are traced to it."""

    def script(given: dict[str, Any], _: int) -> str | Attempt:
        columns = source.sheet_columns.get(given.get("sheet", ""), source.columns)
        rows = values_of(context, brief, documents, dict.fromkeys(columns, ())).values()
        lines = [_adding(source.path, given | {"values": row}) for row in rows if any(row.values())]
        return "\n".join(lines) or _no_values()

    return Tool("add_row_for_each_document", {}, script)


def _given_row(brief: Brief, source: Source, books: list[str], record: Schema) -> Tool:
    """The model fills a row up with values from other rows. It also adds a row where one is to change."""
    read = [one.about for one in brief.survey.sources if not one.is_among(brief.part.edits)]
    known = " ".join([brief.task.text, brief.part.task, brief.background, brief.recalled, *read])
    words, figures = {*paths.identifiers(known)}, numbers(known)

    def is_copied(value: object) -> bool:
        """A number that was shown as a sample, and not given."""
        own = set() if isinstance(value, str) else numbers(str(value))
        return bool(own - figures) and own <= numbers(source.about) and value not in _IN_WORDS

    def script(given: dict[str, Any], _: int) -> str | Attempt:
        row = {name: value for name, value in given["values"].items() if not is_copied(value)}
        values = [*map(str, row.values())]
        texts = [value for value in values if any(map(str.isalpha, value))]
        stems = tuple(own[:_STEM] for own in paths.identifiers(" ".join(texts)) if len(own) > 1)
        is_named = any(word.startswith(stems) for word in words)
        has_figure = bool(numbers(" ".join(values)) & figures)
        is_there = bool(texts) and all(f'"{text}"' in source.about for text in texts)
        if not has_figure and (is_there or not is_named):
            return _no_values()
        if is_there and not is_named:
            return Attempt(fault=prompts.render("row_is_there", text=texts[0]))
        if is_there and len(texts) == 1 and _is_of_labels(source, given.get("sheet", ""), [*row]):
            (label, name), (column, value) = row.items()
            change = {"where": [label, "=", name], "column": column, "value": value, "sheet": given["sheet"]}
            return "\n".join(call("workbooks.set_where", book, **change) for book in books)
        # Only an amount of the user's own takes the place of a formula. The model works one out, or repeats one.
        amounts = [f"{value:.2f}" for value in row.values() if not isinstance(value, str)]
        keeps = len({*amounts} & figures) < len(amounts)
        return "\n".join(_adding(book, given | {"values": row}, keep_formulas=keeps) for book in books)

    return Tool("add_row", {"values": record}, script, is_whole=False)


def _is_of_labels(source: Source, sheet: str, columns: list[str]) -> bool:
    """Whether a sheet beside others has just these two columns, of which the first has each text once."""
    first = next((field for field in source.fields if field.name == columns[0]), None)
    is_pair = len(columns) == 2 and columns == source.sheet_columns.get(sheet)
    return is_pair and first is not None and first.kind == "text" and not first.repeats


def _adding(book: str, arguments: dict[str, Any], *, keep_formulas: bool = True) -> str:
    return call("workbooks.add_row", book, **arguments, keep_formulas=keep_formulas)


def _no_values() -> Attempt:
    return Attempt(answer=prompts.render("made_up_row"), gave_up=True, is_final=True)
