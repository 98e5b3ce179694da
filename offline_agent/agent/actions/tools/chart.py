"""A chart of a table."""

from typing import Any

from offline_agent.agent.actions.tools._tool import Schema, Tool, call, target_of
from offline_agent.agent.context import Brief, Context


def tools(context: Context, brief: Brief) -> list[Tool]:
    target, table = target_of(brief, (".png", ".svg")), next(iter(brief.survey.of({"table"})), None)
    if not (target and table):
        return []
    column = {"enum": list(dict.fromkeys(table.columns))}
    arguments: dict[str, Schema] = {
        "kind": {"enum": ["line", "bar", "scatter", "histogram", "pie"]},
        "x": column,
        "y?": {"type": "array", "items": column, "minItems": 1, "maxItems": 4},
        "by?": column,
        "how?": {"enum": ["sum", "mean", "count"]},
    }
    # A tool of its own, since the model takes any optional key that is left.
    fitted = {"x": column, "y": arguments["y?"]}

    def draw(**given: Any) -> str:
        if not table.sheets:
            return call("charts.chart", table.path, target, **given)
        used = {given["x"], *given.get("y", ())}
        sheet = max(table.sheets[::-1], key=lambda name: len(used & {*table.sheet_columns[name]}))
        return call("charts.chart", table.path, target, **given, sheet=sheet)

    return [
        Tool("chart", arguments, lambda given, _: draw(**given)),
        Tool("scatter_with_trend_line", fitted, lambda given, _: draw(kind="scatter", fit=True, **given)),
    ]
