"""A chart of a table."""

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
        "fit?": {"const": True},
    }
    return [Tool("chart", arguments, lambda given, _: call("charts.chart", table.path, target, **given))]
