"""The figures of several contenders side by side."""

from collections.abc import Callable, Iterator, Mapping

from rich import box
from rich.table import Table
from rich.text import Text

from offline_agent.evals.summary import Share, Summary

_SIDE_BY_SIDE = 3  # which fit 80 columns
_OCCASIONAL = ("Passed by declining", "Left a damaged file")  # left out where no task bears on them


def comparison_tables(summaries: Mapping[str, Summary], text: Callable[[str], Text] = Text) -> Iterator[Table]:
    """A column for each contender. Many, as in an ablation, take several tables and go without the kinds."""
    kinds = sorted({kind for summary in summaries.values() for kind in summary.by_kind})
    labels = list(summaries)
    for start in range(0, len(labels), _SIDE_BY_SIDE):
        shown = labels[start : start + _SIDE_BY_SIDE]
        columns = [_figures(summaries[label], kinds if shown == labels else []) for label in shown]
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for title in ("", *shown):
            table.add_column(text(title), overflow="fold")
        for name in columns[0]:
            if name not in _OCCASIONAL or any(column[name] != "-" for column in columns):
                table.add_row(text(name), *(text(column[name]) for column in columns))
        yield table


def _figures(summary: Summary, kinds: list[str]) -> dict[str, str]:
    low, high = summary.passed.interval
    return {
        "Passed": _share(summary.passed),
        "95% interval": f"{low:.0%} to {high:.0%}",
        **{f"  {kind}": _share(summary.by_kind.get(kind)) for kind in kinds},
        "Passed by declining": str(summary.declined or "-"),
        "Said done, wrongly": _share(summary.wrong_claims),
        "Passes with evidence": _share(summary.passes_with_evidence),
        "Evidence was wrong": _share(summary.wrong_evidence),
        "Left a damaged file": _share(summary.damaged),
        "Median seconds": _number(summary.median_seconds),
        "Median CPU seconds": _number(summary.median_cpu_seconds),
        "Median tokens read": _number(summary.median_prompt_tokens),
        "Median tokens written": _number(summary.median_generated_tokens),
        "Crashed": str(summary.crashed),
    }


def _share(share: Share | None) -> str:
    return f"{share.count}/{share.of} ({share.rate:.0%})" if share and share.of else "-"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}"
