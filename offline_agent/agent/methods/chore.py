"""A script about files as wholes. The harness writes the loop and the moving; the model says what goes where."""

import re
from collections import Counter
from dataclasses import replace

from offline_agent.agent import prompts
from offline_agent.agent.methods.attributes import ON_FOLDERS, attributes
from offline_agent.agent.methods.base import Messages, Trial
from offline_agent.agent.methods.extras import Extras, without_empty_folders
from offline_agent.agent.methods.loading import quoted
from offline_agent.agent.methods.numbering import series
from offline_agent.agent.methods.oversights import oversight
from offline_agent.agent.methods.pieces import split_one
from offline_agent.agent.methods.script import Script
from offline_agent.agent.methods.selection import by_dates_in_names, only_types, scope, sole_destination
from offline_agent.agent.methods.strays import astray, stays_inside, unlike_example
from offline_agent.agent.methods.wholes import actions, guides
from offline_agent.agent.phrasing import may_mean_emptying, plainly
from offline_agent.agent.runtime.steps import Effect
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.wording import says

# Work that looks at all the files together, and not at each alone.
_ALL_AT_ONCE = (
    rf"{ON_FOLDERS}|(?<!the )(?<!their )(?:re)?number(?:ed|ing)?(?! in| cop| dup| ones| versions)|in order"
    r"|(?:name|date|alphabetical) order|newest|oldest|latest|largest|smallest|most recent|last \d+"
    r"|(?:delete|remove|rename|move|copy) (?:the (?:\S+ )?(?:folder|directory|file)|\w[\w./-]*\.\w+)"
)
_KEEPS_SUBFOLDERS = (
    r"(?:keep|preserv|same|retain|mirror)\w* (?:\w+ ){0,2}(?:structure|layout|hierarchy|subfolders|tree)"
)
_KEEPS_BOTH = r"same (?:file ?)?names?|clash\w*|colli[ds]\w+|conflict\w*|keep both|(?:name is|already) taken"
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
        super().__init__(agent, brief, guides(brief))
        self._in_place = None
        text = self._text = without_empty_folders(brief.task.text) if wording.may_delete else brief.task.text
        self._prunes = extras.prunes or (text != brief.task.text and wording.changes)
        self._facts = attributes(text, brief, acts=acts)
        self.actions = actions(text) if changes else []
        self.scope = scope(brief)

    @property
    def arguments(self) -> list[str]:
        skipped = ", ".join(map(quoted, self.brief.wording.ruled_out))
        return [quoted(self.scope)] * (self.scope != ".") + [f"skip=[{skipped}]"] * bool(skipped)

    @property
    def selection(self) -> list[str]:
        """The arguments, with the types of file that the task is about: the model forgets to test for them."""
        types = ", ".join(map(quoted, only_types(self._text, self.agent.steps.workspace.files())))
        dated = bool(_date_parts(self._text)) and by_dates_in_names(self._text, self.sample)
        return [*self.arguments, *[f"types=[{types}]"] * bool(types), *["dated=True"] * (dated and bool(self.actions))]

    @property
    def sample(self) -> list[str]:
        sample = self.brief.survey.sample
        return [path for path in sample if path.startswith(f"{self.scope}/")] or sample

    def head(self) -> str:
        wording, moves = self.brief.wording, self.actions == ["move"]
        inside = moves and stays_inside(self._text, self.scope) and not (wording.new_folder or len(wording.folders) > 1)
        rules = {
            "home": inside and self.scope,
            "only": moves and not self.sources and sole_destination(self._text, wording.folders),
            "keeps_both": self.actions in (["move"], ["copy"]) and says(self._text, _KEEPS_BOTH),
        }
        return prompts.render("chore_head", **rules) + "\n"

    def tail(self) -> str:
        archives = {"add_to_zip", "delete"} <= set(self.actions) and says(self._text, "originals?|them|those")
        work = {"prunes": self._prunes, "archives": archives, "deletes_zipped": self._deletes_zipped}
        return prompts.render("chore_tail", arguments=self.arguments, **work) + "\n"

    def literal_script(self) -> str | None:
        """The whole script, if the task only numbers files, or deletes empty folders or every file of some types."""
        if self._counts:
            return None
        files = self.agent.steps.workspace.files()
        if self.actions == ["rename"] and not self._prunes and (numbered := series(self._text, files, self.scope)):
            return prompts.render("number_files", arguments=self.arguments, series=numbered)
        if self._all_done or (self._prunes and self.actions == ["delete"] and not says(self._text, r"files?|and")):
            return f"from chores import delete_empty_folders\n{self.tail()}"
        order = _DELETES_TYPES.fullmatch(plainly(self.brief.task.text).strip())
        if not order or may_mean_emptying(self.brief.task.text):
            return None
        if order["place"] and order["place"].strip("/").lower() != self.scope.lower():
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
            per_file=self.actions and not (wording.asks or self.sources or variant == 3 or says(text, _ALL_AT_ONCE)),
            dates=_date_parts(text),
            top=quoted(self.scope) if says(text, _KEEPS_SUBFOLDERS) else None,
            facts=self._facts,
            newest_first=re.search(_KEEPS_NEWEST, text, re.IGNORECASE),
        )
        return (super().lead(variant) if self.sources else "") + lines + "\n"

    def request(self, variant: int, lesson: str, room: int) -> str:
        helpers = {"facts": self._facts, "actions": self.actions, "split": self.split(), "sources": self.sources}
        return prompts.render("chore", brief=self.brief, sample=self.sample, lesson=lesson, room=room, **helpers)

    def split(self) -> tuple[str, list[str]] | None:
        """The pieces of one name, for sorting by a piece. The model guesses their positions badly."""
        by_a_piece = self.actions == ["move"] and not self._facts and says(self._text, _BY_A_PIECE)
        return split_one(self.sample) if by_a_piece and not self.sources else None

    def run(self, code: str, messages: Messages) -> Trial:
        steps, start = self.agent.steps, self.agent.steps.checkpoint
        before = steps.workspace.files()
        trial = super().run(code, messages)
        if trial.fault:
            return trial
        if self.agent.job.uses("checks") and not trial.doubt:
            trial = replace(trial, doubt=oversight(self._text, self.actions, before, steps.workspace.files()))
        if not self._counts:
            return trial
        ways = Counter(c.change for c in steps.workspace.changes(steps.checkpoint, start) if c.kind != "folder")
        return replace(trial, answer=prompts.render("how_many", count=ways["deleted"] or ways["added"]))

    def inspect(self, effect: Effect) -> str | None:
        if (fault := super().inspect(effect)) or not self.agent.job.uses("checks"):
            return fault
        return astray(self.brief, self.actions, self.scope, effect) or unlike_example(self.agent, self.brief, effect)
