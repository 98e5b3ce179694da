"""Checks that a chore left each file where its task sent it."""

import posixpath
import re
from collections.abc import Sequence

from offline_agent.agent import prompts
from offline_agent.agent.runtime.steps import Effect
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.wording import says

# With these, the folders that a task names are only some of those that it wants.
_OPEN_ENDED = (
    r"by|per|each|etc|so on|like|e\.g|such as|rest|else|others?|\w*folders?|director\w+"
    r"|(?:in|into|to) [\w-]+(?![\w/-])"
)
_OLD_TO_NEW = re.compile(
    r"(\w[\w./-]*\.\w+)\W? (?:-?>|→|(?:should |would )?becomes?|(?:goes |turns |[Rr]ename them )?(?:in)?to)"
    r" \W?(\w[\w./-]*\.\w+)(?! \S+\.\w)"
)
_FEW = 5
_LEADS_IN = "(?i:like|so|example|instance|eg|as|that|rename|from|named|and) "


def examples_in(task: str) -> list[tuple[str, str]]:
    """Old and new paths. Of "Old Notes.txt" only the last word would be found, so such a pair is left out."""
    pairs = _OLD_TO_NEW.findall(task)
    return [(old, new) for old, new in pairs if not re.search(rf"\b(?!{_LEADS_IN})\w+ {re.escape(old)}", task)]


def unlike_example(agent: Agent, brief: Brief, effect: Effect) -> str | None:
    """The task's own example must come true, if it is of a file that is there."""
    before, after = ([f"/{path}" for path in agent.steps.workspace.files(at)] for at in (effect.before, effect.after))
    for old, new in examples_in(brief.task.text):
        if any(path.endswith(f"/{old}") for path in before) and not any(path.endswith(f"/{new}") for path in after):
            return prompts.render("not_as_shown", old=old, new=new)
    return None


def astray(brief: Brief, actions: Sequence[str], scope: str, effect: Effect) -> str | None:
    """A file that turned up where the task sent none."""
    text, outputs = brief.task.text, brief.wording.outputs
    files = [change for change in effect.changes if change.kind == "file"]
    added = [change.path for change in files if change.change == "added"]
    left = {posixpath.dirname(change.path) for change in files if change.change == "deleted"}
    if actions == ["delete"] and added and not outputs:
        return prompts.render("only_deletes", path=added[0])
    elsewhere = [path for path in added if posixpath.dirname(path) not in left]
    if actions == ["rename"] and elsewhere and not says(text, "folders?|director(?:y|ies)"):
        return prompts.render("left_its_folder", path=elsewhere[0])
    if actions != ["move"]:
        return None
    places = [place.lower() for place in re.findall(r"\b(?:in|into|to) ([\w-]+/)(?![\w<{])", text)]
    unasked = [path for path in added if not any(f"/{place}" in f"/{path.lower()}" for place in places)]
    if places and unasked and not says(text, _OPEN_ENDED):
        return prompts.render("not_asked_for", path=unasked[0], places=places)
    outside = [path for path in added if not path.startswith(f"{scope}/") and path not in outputs]
    if outside and stays_inside(text, scope):
        return prompts.render("left_the_scope", path=outside[0], folder=f"{scope}/")
    is_scattered = len({posixpath.dirname(path) for path in added}) == len(added) > _FEW
    if is_scattered and says(text, "per|by") and not says(text, r"own|type|extension|months?|years?|days?|dates?"):
        return prompts.render("scattered")
    return None


def stays_inside(task: str, scope: str) -> bool:
    """Whether the folders that the files are sorted into belong in the one that they are in."""
    inside = says(task, rf"sub-?folders?|(?:to|like) {re.escape(scope)}/\w+|(?:per|each)\b.* inside")
    return scope != "." and inside and not says(task, "out of|flatten|top|here|root")
