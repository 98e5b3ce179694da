"""A look at the folder before the first step. It parses the user's files, which is why it runs in the sandbox."""

import json
import shutil
import sys
import warnings
from collections.abc import Sequence
from dataclasses import asdict

from survey.describe import describe
from survey.folder import sample_paths, walk
from survey.relevance import Words, rank

_TOOLS = ("awk", "sed", "grep", "find", "tar", "unzip", "sqlite3", "jq", "git", "make", "gcc", "node")
_DESCRIBED = 6
_GROUP_LISTED = 60


def main(goal: str, background: str, made: Sequence[str] = ()) -> None:
    warnings.simplefilter("ignore")
    files = walk()
    words = Words(goal, background)
    ranked = rank(files, words, set(made))
    sources = [
        {"paths": group.paths[:_GROUP_LISTED], "count": len(group.paths), "kind": group.kind}
        | {"named": group.named, "titled": group.titled, "score": group.score}
        | asdict(describe(group, words))
        for group in ranked[:_DESCRIBED]
    ]
    report = {
        "count": len(files),
        "sample": sample_paths(files, words.own),
        "sources": sources,
        "tools": [tool for tool in _TOOLS if shutil.which(tool)],
    }
    json.dump(report, sys.stdout)
