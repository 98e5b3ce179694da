"""A script about files as wholes. The harness writes the loop and the moving; the model says what goes where."""

import posixpath
import re
from collections import Counter
from dataclasses import replace

from offline_agent.agent import prompts
from offline_agent.agent.methods.base import Messages, Trial
from offline_agent.agent.methods.loading import quoted
from offline_agent.agent.methods.script import Script
from offline_agent.agent.methods.wholes import actions
from offline_agent.agent.phrasing import plainly
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.steps import Effect
from offline_agent.agent.wording import says

_ON_FOLDERS = (
    r"(?:empty|delete|remove|rename|many) (?:all |the |every |any )*(?:\S+ )?(?:sub-?)?(?:folders|directories)"
)
# The model is told only of what the task's words call for, because it uses whatever it is shown.
_FACTS = {
    "date": r"years?|months?|dates?|dated",
    "age_in_days": r"older|newer|days|weeks",
    "modified": r"modified|newest|oldest|latest|recent\w*",
    "size": r"size|space|larger?|largest|bigg\w+|small\w*|[kmg]b|bytes",
    "is_duplicate": r"duplicat\w+|identical|de-?dup\w*|same content",
    "is_empty": r"empty|zero[- ]bytes?",
    "is_image": r"(?:pictures|photos|pics|images)(?!/| folder)",
    "all_folders": _ON_FOLDERS,
    "text": r"contain\w*|mention\w*|lines?|words?|todos?|fixmes?|imports?|functions?|where.* (?:used|called|defined)",
}
# Work that looks at all the files together, and not at each alone.
_ALL_AT_ONCE = (
    rf"{_ON_FOLDERS}|number\w*|in order|newest|oldest|latest|largest|smallest"
    r"|(?:delete|remove|rename|move|copy) (?:the (?:\S+ )?(?:folder|directory|file)|\w[\w./-]*\.\w+)"
)
# With these, the folders that a task names are only some of those that it wants.
_OPEN_ENDED = (
    r"by|per|each|etc|so on|like|e\.g|such as|rest|else|others?|\w*folders?|director\w+"
    r"|(?:in|into|to) [\w-]+(?![\w/-])"
)
_EMPTY_FOLDERS = re.compile(r"\b(?:empty |(?<=empty files and ))(?:sub-?)?(?:folders|directories)", re.IGNORECASE)
_HOW_MANY = re.compile(
    r"[,.;]? (?:and |then |also )*(?:tell me|let me know|say|report) how many"
    r"(?: files)?(?: (?:you|were|got|have been) (?:archiv|zipp|delet|remov|mov|renam|copi)ed"
    r"| (?:that was|there were))?\.?$",
    re.IGNORECASE,
)
_AND_DELETE_THEM = re.compile(
    (
        r"[,.;]? (?:and |then )*(?:delete|remove) "
        r"(?:them|(?:the|those) originals?(?: files)?)(?: afterwards)?\.?$"
    ),
    re.IGNORECASE,
)
_DELETES_TYPES = re.compile(
    r"(?:delete|remove) (?:all |every |any |the )*(?P<types>(?:\*?\.\w+(?:,? and |, | |$))+)(?:files?|junk)?"
    r"(?: (?:everywhere|here|(?:in|from) (?:here|this \w+|(?:the )?(?P<place>[\w/-]+)(?: folder)?)))?\.?",
    re.IGNORECASE,
)
_PLACE = re.compile(
    r"\b(?:in|from|under|inside|tidy up|clean up|organi[sz]e|flatten|sort)\s+(?:the |my )?([\w./-]+)( and [\w./-]+)?",
    re.IGNORECASE,
)


def _date_parts(task: str) -> dict[str, str]:
    """Variables for the script's first lines, with their formats. Left to itself the model slices the name."""
    if says(task, r"YYYY-MM(?!-)|\d{4}-\d\d(?!-)") and says(task, "months?"):
        return {"year_and_month": "%Y-%m"}
    if says(task, "months?"):
        return {"year": "%Y", "month": "%m"}
    return {"year": "%Y"} if says(task, "years?") else {}


class Chore(Script):
    def __init__(self, agent: Agent, brief: Brief, *, acts: bool = True) -> None:
        """Without `acts`, no file is renamed, moved or deleted: the task reads them, or writes into them."""
        # What the harness does itself is kept from the model.
        rest = _HOW_MANY.sub("", brief.task.text)
        # A zip file that leaves the originals is one change, however many it holds.
        self._counts = rest != brief.task.text and acts and actions(rest) not in ([], ["add_to_zip"])
        if self._counts:
            brief = replace(brief, task=replace(brief.task, text=rest), wording=replace(brief.wording, asks=False))
        rest = _AND_DELETE_THEM.sub("", brief.task.text)
        self._deletes_zipped = rest != brief.task.text and actions(rest) == ["add_to_zip"]
        if self._deletes_zipped:
            brief = replace(brief, task=replace(brief.task, text=rest))
        super().__init__(agent, brief, [])
        text = self._text = _EMPTY_FOLDERS.sub("", brief.task.text) if brief.wording.may_delete else brief.task.text
        self._prunes = text != brief.task.text and brief.wording.changes
        self._facts = [fact for fact, cue in _FACTS.items() if says(text, cue)]
        self._actions = actions(text) if acts and brief.wording.changes else []
        if not acts and not says(text, "(?<!function )names?|paths?|sizes?|list of"):
            self._facts = [*dict.fromkeys([*self._facts, "text"]), *["write_text"] * (not brief.wording.outputs)]
        self._scope = self._find_scope()

    @property
    def _arguments(self) -> list[str]:
        skipped = ", ".join(map(quoted, self.brief.wording.ruled_out))
        return [quoted(self._scope)] * (self._scope != ".") + [f"skip=[{skipped}]"] * bool(skipped)

    def tail(self) -> str:
        archives = {"add_to_zip", "delete"} <= set(self._actions) and says(self._text, "originals?|them|those")
        work = {"prunes": self._prunes, "archives": archives, "deletes_zipped": self._deletes_zipped}
        return prompts.render("chore_tail", arguments=self._arguments, **work) + "\n"

    def literal_script(self) -> str | None:
        """The whole script, if the task only deletes empty folders, or every file of some types."""
        if self._counts:
            return None
        if self._prunes and self._actions == ["delete"] and not says(self.brief.task.text, r"files?|and"):
            return f"from chores import delete_empty_folders\n{self.tail()}"
        order = _DELETES_TYPES.fullmatch(plainly(self.brief.task.text).strip())
        if not order or (order["place"] and order["place"].strip("/").lower() != self._scope.lower()):
            return None
        return prompts.render(
            "delete_types", arguments=self._arguments, types=re.findall(r"\.\w+", order["types"].lower())
        )

    def lead(self, variant: int) -> str:
        text, wording = self._text, self.brief.wording
        lines = prompts.render(
            "load_files",
            actions=self._actions,
            arguments=self._arguments,
            per_file=self._actions and not wording.asks and variant != 3 and not says(text, _ALL_AT_ONCE),
            dates=_date_parts(text),
            facts=self._facts,
        )
        return lines + "\n"

    def request(self, variant: int, lesson: str, room: int) -> str:
        sample = self.brief.survey.sample
        inside = [path for path in sample if path.startswith(f"{self._scope}/")] or sample
        return prompts.render(
            "chore", brief=self.brief, sample=inside, facts=self._facts, actions=self._actions, lesson=lesson, room=room
        )

    def run(self, code: str, messages: Messages) -> Trial:
        steps, start = self.agent.steps, self.agent.steps.checkpoint
        trial = super().run(code, messages)
        if trial.fault or not self._counts:
            return trial
        ways = Counter(c.change for c in steps.workspace.changes(steps.checkpoint, start) if c.kind != "folder")
        return replace(trial, answer=prompts.render("how_many", count=ways["deleted"] or ways["added"]))

    def inspect(self, effect: Effect) -> str | None:
        return super().inspect(effect) or (self._strays(effect) if self.agent.job.uses("checks") else None)

    def _strays(self, effect: Effect) -> str | None:
        """A file that turned up where the task sent none."""
        files = [change for change in effect.changes if change.kind == "file"]
        added = [change.path for change in files if change.change == "added"]
        left = {posixpath.dirname(change.path) for change in files if change.change == "deleted"}
        if self._actions == ["delete"] and added and not self.brief.wording.outputs:
            return prompts.render("only_deletes", path=added[0])
        elsewhere = [path for path in added if posixpath.dirname(path) not in left]
        if self._actions == ["rename"] and elsewhere and not says(self.brief.task.text, "folders?|director(?:y|ies)"):
            return prompts.render("left_its_folder", path=elsewhere[0])
        places = [place.lower() for place in re.findall(r"\b(?:in|into|to) ([\w-]+/)(?![\w<{])", self._text)]
        if places and self._actions == ["move"] and not says(self._text, _OPEN_ENDED):
            astray = [path for path in added if not any(f"/{place}" in f"/{path.lower()}" for place in places)]
            if astray:
                return prompts.render("not_asked_for", path=astray[0], places=places)
        text, home = self.brief.task.text, f"{self._scope}/"
        if self._scope != "." and (says(text, "sub-?folders?") or re.search(rf"(?:to|like) {re.escape(home)}\w", text)):
            outside = [path for path in added if not path.startswith(home) and path not in self.brief.wording.outputs]
            if outside and self._actions == ["move"] and not says(text, "out of|flatten|top|here|root"):
                return prompts.render("left_the_scope", path=outside[0], folder=home)
        return None

    def _find_scope(self) -> str:
        """The one folder in which the task looks for files, if it names one."""
        folders = {folder.lower(): folder for folder in self.brief.wording.folders}
        for place, second in _PLACE.findall(self.brief.task.text):
            if folder := folders.get(place.strip("./").lower()):
                return "." if second.removeprefix(" and ").strip("./").lower() in folders else folder
        return "."
