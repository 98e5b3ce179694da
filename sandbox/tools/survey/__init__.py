"""A look at the folder before the first step. It parses the user's files, which is why it runs in the sandbox."""

import json
import shutil
import sys
import warnings
from collections.abc import Sequence
from dataclasses import asdict

from survey.describe import describe
from survey.folder import sample_paths, walk
from survey.relevance import Words, coverage, opened, rank

_TOOLS = ("awk", "sed", "grep", "find", "tar", "unzip", "sqlite3", "jq", "git", "make", "gcc", "node")
_DESCRIBED, _LISTED = 6, 60


def main(goal: str, background: str, made: Sequence[str] = (), changed: Sequence[str] = ()) -> None:
    warnings.simplefilter("ignore")
    files = walk()
    words = Words(goal, background)
    ranked = rank(files, words, set(made), set(changed))
    # Tables are slow to describe. Text is not, and an edit "in every config" must know of each.
    listed = [opened(group, words) if group.named or group is ranked[0] else group for group in ranked[:_DESCRIBED]]
    listed += [group for group in ranked[_DESCRIBED:_LISTED] if group.kind in ("code", "config")]
    sources = [asdict(group) | asdict(describe(group, words)) for group in listed]
    report = {
        "count": len(files),
        "sample": sample_paths(files, words.own),
        "sources": sources,
        "coverage": coverage(ranked, words),
        "tools": [tool for tool in _TOOLS if shutil.which(tool)],
    }
    json.dump(report, sys.stdout)
