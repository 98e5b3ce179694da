"""A script about files as wholes. The harness writes the loop and the moving; the model says what goes where."""

import posixpath
import re

from offline_agent.agent import prompts
from offline_agent.agent.methods.loading import quoted
from offline_agent.agent.methods.script import Script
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
    "size": r"size|larger?|largest|bigg\w+|small\w*|[kmg]b|bytes",
    "is_duplicate": r"duplicat\w+|identical|de-?dup\w*|same content",
    "is_empty": r"empty|zero[- ]bytes?",
    "all_folders": _ON_FOLDERS,
    "text": r"contain\w*|mention\w*|lines?|words?",
}
_ACTIONS = {
    "rename": r"rename|prefix|(?:lower|upper)[- ]?case|(?:change|replace|add|strip|fix|remove)\b.* (?:file ?)?names",
    "move": r"move|sort|organi[sz]e|tidy|flatten|put|gather|collect",
    "copy": r"copy(?! of)|back ?up (?:the|all|every)",
    "add_to_zip": r"(?<!\.)zip|(?:to|as|called) \S+\.zip|compress",
    "delete": r"delete|remove(?!.* from .*names)|rid|clean|purge|de-?dup\w*",
}
# Work that looks at all the files together, and not at each alone.
_ALL_AT_ONCE = (
    rf"{_ON_FOLDERS}|number\w*|in order|newest|oldest|latest|largest|smallest"
    r"|(?:delete|remove|rename|move|copy) (?:the (?:\S+ )?(?:folder|directory|file)|\w[\w./-]*\.\w+)"
)
_EMPTY_FOLDERS = re.compile(r"\b(?:empty |(?<=empty files and ))(?:sub-?)?(?:folders|directories)", re.IGNORECASE)
_DELETES_TYPES = re.compile(
    r"(?:please )?(?:delete|remove|get rid of) (?:all |every |any |the )*(?P<types>(?:\*?\.\w+(?:,? and |, | ))+)files?"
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
    def __init__(self, agent: Agent, brief: Brief) -> None:
        super().__init__(agent, brief, [])
        # What the harness does itself is kept from the model.
        text = self._text = _EMPTY_FOLDERS.sub("", brief.task.text) if brief.wording.may_delete else brief.task.text
        self._prunes = text != brief.task.text and brief.wording.changes
        self._facts = [fact for fact, cue in _FACTS.items() if says(text, cue)]
        self._actions = [action for action, cue in _ACTIONS.items() if says(text, cue) and brief.wording.changes]
        if {"add_to_zip", "copy"} & set(self._actions) and not says(text, "move"):
            self._actions = [action for action in self._actions if action != "move"]
        self._scope = self._find_scope()

    @property
    def _arguments(self) -> list[str]:
        skipped = ", ".join(map(quoted, self.brief.wording.ruled_out))
        return [quoted(self._scope)] * (self._scope != ".") + [f"skip=[{skipped}]"] * bool(skipped)

    def tail(self) -> str:
        archives = {"add_to_zip", "delete"} <= set(self._actions) and says(self._text, "originals?|them|those")
        return prompts.render("chore_tail", prunes=self._prunes, archives=archives, arguments=self._arguments) + "\n"

    def literal_script(self) -> str | None:
        """The whole script, if the task only deletes empty folders, or every file of some types."""
        if self._prunes and self._actions == ["delete"] and not says(self.brief.task.text, r"files?|and"):
            return f"from chores import delete_empty_folders\n{self.tail()}"
        order = _DELETES_TYPES.fullmatch(self.brief.task.text.strip())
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
