"""What a run changed, as people think of it, and whether it damaged a file or lost a part of one."""

from offline_agent.review.account import AccountLine, choices, lines, shares, told, worst_first
from offline_agent.review.changes import Comparison, FileChange, Loss, RowChange, TableChange
from offline_agent.review.comparing import compare, compare_stored, comparing_stored
from offline_agent.review.summing import faults, headline, refusal, summary

__all__ = [
    "AccountLine",
    "Comparison",
    "FileChange",
    "Loss",
    "RowChange",
    "TableChange",
    "choices",
    "compare",
    "compare_stored",
    "comparing_stored",
    "faults",
    "headline",
    "lines",
    "refusal",
    "shares",
    "summary",
    "told",
    "worst_first",
]
