"""What a run changed, as people think of it, and whether it damaged a file or lost a part of one."""

from offline_agent.review.account import Line, choices, lines, shares, told
from offline_agent.review.changes import Comparison, FileChange, Loss
from offline_agent.review.comparing import compare, compare_stored
from offline_agent.review.summing import faults, refusal, summary

__all__ = [
    "Comparison",
    "FileChange",
    "Line",
    "Loss",
    "choices",
    "compare",
    "compare_stored",
    "faults",
    "lines",
    "refusal",
    "shares",
    "summary",
    "told",
]
