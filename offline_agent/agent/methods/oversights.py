"""Signs that a chore did only a part of its task, or more. They are no proof, so they only call for another attempt."""

import posixpath
import re
from collections.abc import Sequence

from offline_agent.agent import prompts
from offline_agent.agent.phrasing import EXAMPLE, essence
from offline_agent.agent.wording import says

_DESTINATION = re.compile(r"\b(?:in)?to ((?:[\w-]+/)+[\w-]*)(?![\w<{/]|\.\w)")
_DATED_FOLDER = re.compile(r"\b(?:like|e\.g\.|such as),? ((?:[\w-]+/)*\d{4}(?:[-/]\d\d)*)(?![\w-]|\.\w|/\w)")
_CONDITION = (
    r"(?:that|which|whose|with|without|older|newer|than|if|unless|only|before|after|keep|but|leave (?!the rest))"
)
_MARKS = {" ": "spaces?|blanks?", "-": "hyphens?|dash(?:es)?", "_": "underscores?", ".": "dots?|periods?|extensions?"}
_ANY_MARK = r"special|punctuation|characters?|symbols?|\w*safe|slug\w*|clean|snake\w*|camel\w*|kebab\w*|title"


def oversight(task: str, actions: Sequence[str], before: Sequence[str], after: Sequence[str]) -> str:
    """`before` and `after` are the folder's files."""
    gone, come = sorted(set(before) - set(after)), sorted(set(after) - set(before))
    if actions == ["rename"]:
        return _unasked_mark(task, gone, come)
    text = EXAMPLE.sub("", essence(task))
    if actions == ["move"]:
        for folder in _DESTINATION.findall(text):
            if not any(f"/{folder.strip('/')}/".lower() in f"/{path}".lower() for path in come):
                return prompts.render("nothing_went", folder=folder)
        for folder in _DATED_FOLDER.findall(task):
            shape = re.sub(r"\d", r"\\d", folder)
            if not any(re.search(rf"(?:^|/){shape}$", posixpath.dirname(path)) for path in come):
                return prompts.render("not_like", folder=folder)
    if gone and actions in (["move"], ["delete"]) and not says(text, _CONDITION):
        for ending in sorted(_types(before) - _types(gone)):
            word = re.escape(ending[1:])
            if re.search(rf"(?i)(?<!\w)\.{word}\b|(?<![\w/]){word}(?:s(?![\w/])| files| and \w+ files)", text):
                return prompts.render("type_left", ending=ending)
    return ""


def _unasked_mark(task: str, old: Sequence[str], new: Sequence[str]) -> str:
    """Told to replace the spaces, the model replaces the hyphens too."""
    before, after = ("".join(map(posixpath.basename, paths)) for paths in (old, new))
    if sum(map(str.isalnum, before)) != sum(map(str.isalnum, after)) or says(task, _ANY_MARK) or EXAMPLE.search(task):
        return ""
    unasked = [mark for mark, words in _MARKS.items() if not (says(task, words) or (mark != " " and mark in task))]
    return prompts.render("mark_lost") if any(after.count(mark) < before.count(mark) for mark in unasked) else ""


def _types(paths: Sequence[str]) -> set[str]:
    return {posixpath.splitext(path)[1].lower() for path in paths} - {""}
