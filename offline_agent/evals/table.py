"""The figures of several contenders as one table."""

from collections.abc import Callable, Mapping

from rich import box
from rich.table import Table
from rich.text import Text

from offline_agent.evals.summary import Share, Summary


def comparison_table(summaries: Mapping[str, Summary], text: Callable[[str], Text] = Text) -> Table:
    """A row for each contender when there are many, as in an ablation; otherwise a column for each."""
    kinds = sorted({kind for summary in summaries.values() for kind in summary.by_kind})
    wide = len(summaries) > 3
    columns = {label: _figures(summary, [] if wide else kinds) for label, summary in summaries.items()}
    names = list(next(iter(columns.values())))
    grid = [["", *columns], *([name, *(column[name] for column in columns.values())] for name in names)]
    head, *rows = zip(*grid, strict=True) if wide else map(tuple, grid)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for title in head:
        table.add_column(text(title), overflow="fold")
    for row in rows:
        table.add_row(*map(text, row))
    return table


def _figures(summary: Summary, kinds: list[str]) -> dict[str, str]:
    low, high = summary.passed.interval
    return {
        "Passed": _share(summary.passed),
        "95% interval": f"{low:.0%} to {high:.0%}",
        **{f"  {kind}": _share(summary.by_kind.get(kind)) for kind in kinds},
        "Said done, wrongly": _share(summary.wrong_claims),
        "Passes with evidence": _share(summary.passes_with_evidence),
        "Evidence was wrong": _share(summary.wrong_evidence),
        "Median seconds": _number(summary.median_seconds),
        "Median tokens read": _number(summary.median_prompt_tokens),
        "Median tokens written": _number(summary.median_generated_tokens),
        "Crashed": str(summary.crashed),
    }


def _share(share: Share | None) -> str:
    return f"{share.count}/{share.of} ({share.rate:.0%})" if share and share.of else "-"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}"
