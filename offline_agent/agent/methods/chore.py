"""A script about files as wholes. The harness writes the loop and the moving; the model says what goes where."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath

from offline_agent.agent import prompts
from offline_agent.agent.methods.base import Messages, Trial
from offline_agent.agent.methods.extras import Extras, without_empty_folders
from offline_agent.agent.methods.loading import quoted
from offline_agent.agent.methods.script import Script
from offline_agent.agent.methods.selection import only_types, scope
from offline_agent.agent.methods.strays import astray, stays_inside, unlike_example
from offline_agent.agent.methods.wholes import actions
from offline_agent.agent.phrasing import may_mean_emptying, plainly
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.steps import Effect
from offline_agent.agent.wording import says

_ON_FOLDERS = (
    r"(?:empty|delete|remove|rename|many) (?:all |the |every |any )*(?:\S+ )?(?:sub-?)?(?:folders|directories)"
)
# The model is told only of what the task's words call for, because it uses whatever it is shown.
_FACTS = {
    "date": r"years?|months?|dates?|dated",
    "age_in_days": r"(?:older|newer)(?!.*\b(?:19|20)\d\d\b)|days|weeks",
    "modified": r"modified|newest|oldest|latest|recent\w*",
    "size": r"size|space|larger?|largest|bigg\w+|small\w*|[kmg]b|bytes",
    "is_duplicate": r"duplicat\w+|identical|de-?dup\w*|same (?:content|bytes|file|photo|picture)s?|byte.for.byte"
    r"|exact cop\w+",
    "is_empty": r"empty(?! out)|(?:zero|0)[- ]bytes?",
    "is_image": r"(?:pictures|photos|pics|images)(?!/| folder)",
    "all_folders": _ON_FOLDERS,
    "emails": r"e-?mail address\w*",
    "urls": r"urls|(?:the|all) links|web address\w*",
    "text": r"contain\w*|mention\w*|lines?|(?<!the )words?|todos?|fixmes?|imports?|functions?"
    r"|where.* (?:used|called|defined)",
}
_OF_DUPLICATE_FILES = r"(?:duplicate|identical) (?:files|photos|images|pictures)|same content|the duplicates"
# Work that looks at all the files together, and not at each alone.
_ALL_AT_ONCE = (
    rf"{_ON_FOLDERS}|(?<!the )(?<!their )(?:re)?number(?:ed|ing)?(?! in)|in order"
    r"|(?:name|date|alphabetical) order|newest|oldest|latest|largest|smallest|most recent|last \d+"
    r"|(?:delete|remove|rename|move|copy) (?:the (?:\S+ )?(?:folder|directory|file)|\w[\w./-]*\.\w+)"
)
_KEEPS_SUBFOLDERS = (
    r"(?:keep|preserv|same|retain|mirror)\w* (?:\w+ ){0,2}(?:structure|layout|hierarchy|subfolders|tree)"
)
_BY_A_PIECE = r"(?:per|by|each|after) (?!(?:their |the |its )?(?:file )?(?:type|extension|first letter))\w+"
# Left to sort the files itself, the model takes them from the wrong end.
_KEEPS_NEWEST = r"(?:keep|but|except)\b.* (?:newest|latest|most recent|last \d+)"
_DELETES_TYPES = re.compile(
    r"(?:delete|remove) (?:all |every |any |the )*(?P<types>(?:\*?\.\w+(?:,? and |, | |$))+)(?:files?|junk)?"
    r"(?: (?:everywhere|here|(?:in|from) (?:here|this \w+|(?:the )?(?P<place>[\w/-]+)(?: folder)?)))?\.?",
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
        changes = acts and brief.wording.changes
        extras = Extras.of(brief.task.text) if changes else Extras(brief.task.text, False, False, False)
        self._counts, self._deletes_zipped, self._all_done = extras.counts, extras.deletes_zipped, not extras.rest
        wording = replace(brief.wording, asks=brief.wording.asks and not extras.counts)
        brief = replace(brief, task=replace(brief.task, text=extras.rest or brief.task.text), wording=wording)
        super().__init__(agent, brief, [])
        text = self._text = without_empty_folders(brief.task.text) if wording.may_delete else brief.task.text
        self._prunes = extras.prunes or (text != brief.task.text and wording.changes)
        self._facts = [fact for fact, cue in _FACTS.items() if says(text, cue)]
        self.actions = actions(text) if changes else []
        if "is_duplicate" in self._facts and wording.outputs and not says(text, _OF_DUPLICATE_FILES):
            self._facts.remove("is_duplicate")
        if not acts and not says(
            text, "(?<!function )names?|paths?|sizes?|list of|list the (?:\\w+ )?files|links?|e-?mail address\\w*|urls"
        ):
            self._facts = [*dict.fromkeys([*self._facts, "text"]), *["write_text"] * (not brief.wording.outputs)]
        self._scope = scope(brief)

    @property
    def arguments(self) -> list[str]:
        skipped = ", ".join(map(quoted, self.brief.wording.ruled_out))
        return [quoted(self._scope)] * (self._scope != ".") + [f"skip=[{skipped}]"] * bool(skipped)

    @property
    def selection(self) -> list[str]:
        """The arguments, with the types of file that the task is about: the model forgets to test for them."""
        types = ", ".join(map(quoted, only_types(self._text, self.agent.steps.workspace.files())))
        return [*self.arguments, *[f"types=[{types}]"] * bool(types)]

    @property
    def sample(self) -> list[str]:
        sample = self.brief.survey.sample
        return [path for path in sample if path.startswith(f"{self._scope}/")] or sample

    def head(self) -> str:
        inside = self.actions == ["move"] and stays_inside(self._text, self._scope)
        elsewhere = self.brief.wording.new_folder or len(self.brief.wording.folders) > 1
        return f"stay_inside({quoted(self._scope)})\n" if inside and not elsewhere else ""

    def tail(self) -> str:
        archives = {"add_to_zip", "delete"} <= set(self.actions) and says(self._text, "originals?|them|those")
        work = {"prunes": self._prunes, "archives": archives, "deletes_zipped": self._deletes_zipped}
        return prompts.render("chore_tail", arguments=self.arguments, **work) + "\n"

    def literal_script(self) -> str | None:
        """The whole script, if the task only deletes empty folders, or every file of some types."""
        if self._counts:
            return None
        if self._all_done or (self._prunes and self.actions == ["delete"] and not says(self._text, r"files?|and")):
            return f"from chores import delete_empty_folders\n{self.tail()}"
        order = _DELETES_TYPES.fullmatch(plainly(self.brief.task.text).strip())
        if not order or may_mean_emptying(self.brief.task.text):
            return None
        if order["place"] and order["place"].strip("/").lower() != self._scope.lower():
            return None
        return prompts.render(
            "delete_types", arguments=self.arguments, types=re.findall(r"\.\w+", order["types"].lower())
        )

    def lead(self, variant: int) -> str:
        text, wording = self._text, self.brief.wording
        lines = prompts.render(
            "load_files",
            actions=self.actions,
            arguments=self.selection,
            per_file=self.actions and not wording.asks and variant != 3 and not says(text, _ALL_AT_ONCE),
            dates=_date_parts(text),
            top=quoted(self._scope) if says(text, _KEEPS_SUBFOLDERS) else None,
            facts=self._facts,
            newest_first=re.search(_KEEPS_NEWEST, text, re.IGNORECASE),
        )
        return lines + "\n"

    def request(self, variant: int, lesson: str, room: int) -> str:
        helpers = {"facts": self._facts, "actions": self.actions, "split": self._split()}
        return prompts.render("chore", brief=self.brief, sample=self.sample, lesson=lesson, room=room, **helpers)

    def _split(self) -> tuple[str, list[str]] | None:
        """The pieces of one name, for sorting by a piece. The model guesses their positions badly."""
        if self.actions != ["move"] or self._facts or not says(self._text, _BY_A_PIECE):
            return None
        stems = [PurePosixPath(path).stem for path in self.sample]
        for mark in ("_", " - ", "-", " "):
            if len(having := [stem for stem in stems if mark in stem]) > len(stems) / 2:
                return mark, having[0].split(mark)
        return None

    def run(self, code: str, messages: Messages) -> Trial:
        steps, start = self.agent.steps, self.agent.steps.checkpoint
        trial = super().run(code, messages)
        if trial.fault or not self._counts:
            return trial
        ways = Counter(c.change for c in steps.workspace.changes(steps.checkpoint, start) if c.kind != "folder")
        return replace(trial, answer=prompts.render("how_many", count=ways["deleted"] or ways["added"]))

    def inspect(self, effect: Effect) -> str | None:
        if (fault := super().inspect(effect)) or not self.agent.job.uses("checks"):
            return fault
        return astray(self.brief, self.actions, self._scope, effect) or unlike_example(self.agent, self.brief, effect)
