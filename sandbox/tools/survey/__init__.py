"""Looks at the folder for the agent. It parses the user's files, which is why it runs in the sandbox.

`overview` comes before the goal is read, and `details` before each part of the work.
"""

import json
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from documents import DocumentError

from survey.describe import describe
from survey.folder import pages_of, sample_paths, walk
from survey.groups import groups
from survey.listing import listing
from survey.passages import best_passages
from survey.printed import as_printed
from survey.relevance import Words, ranked

_DESCRIBED = 8


def overview(goal: str, named: Sequence[str]) -> dict[str, Any]:
    """A short list of what the folder holds. `named` are the files that the goal spells out."""
    return {"lines": listing(walk(), Words(goal), named)}


def details(
    task: str, paths: Sequence[str], listed: Sequence[str], asks: bool, label: str = "", printed: bool = False
) -> dict[str, Any]:
    """What is in these files, those that match the task best first.

    `asks`: only an answer is wanted of them. `printed`: what counts in a picture or document is its text or table.
    """
    words = Words(task)
    paths = ranked(paths, words)
    found = as_printed(groups(paths)) if printed else groups(paths)
    sources = [asdict(group) | asdict(describe(group, words, asks, label)) for group in found[:_DESCRIBED]]
    passages = [asdict(one) for one in best_passages(paths, task)] if asks else []
    return {"sources": sources, "passages": passages, "sample": sample_paths([*(listed or paths)])}


def pages(paths: Sequence[str]) -> list[dict[str, str]]:
    found = []
    for path in paths:
        try:
            found += [
                {"path": path, "place": at, "text": text} for at, text in pages_of(path, strict=True) or [("", "")]
            ]
        except DocumentError as error:
            found.append({"path": path, "text": "", "problem": str(error)})
    return found


def main() -> None:
    warnings.simplefilter("ignore")
    name, arguments = json.load(sys.stdin)
    looks: dict[str, Callable[..., object]] = {"overview": overview, "details": details, "pages": pages}
    json.dump(looks[name](*arguments), sys.stdout)
