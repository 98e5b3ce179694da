"""An answer or a new table as one SQL query. It goes wrong in other ways than pandas, so agreement means more."""

import re
from dataclasses import replace

from offline_agent.agent import paths, prompts
from offline_agent.agent.actions import _loading
from offline_agent.agent.actions._base import Attempt, Suitability
from offline_agent.agent.actions._scripts import Scripted
from offline_agent.agent.actions.script import data_of, works_on_data
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.commands import Form, Offer
from offline_agent.engine import Message

_MAX_TOKENS = 200
_SPREAD = re.compile(r'(?i)\b(?:STD|VAR)\w*\(\s*["`]?([^"`()]+)')
_UNLIKE = re.compile(
    r"""(?i)("[^"]+"|`[^`]+`|\w+) *(?:(?:<>|!=) *'[^']+'(?!')|NOT IN *\( *'[^']+'(?: *, *'[^']+')* *\))"""
)
_RESULTS = (".csv", ".tsv", ".xlsx", ".txt")


class Sql(Form):
    name, body = "sql", "query"
    query: str


class Query(Scripted):
    is_compared = True

    def __init__(self, context: Context, brief: Brief, new_sheet: str = "") -> None:
        """With `new_sheet`, the rows go into the workbook that is edited."""
        super().__init__(context, brief)
        self._sources = [one.model_copy(update={"about": one.as_table or one.about}) for one in data_of(brief)]
        edited = [source.path for source in self._sources if source.is_among(brief.part.edits)]
        output = next(iter(edited if new_sheet else brief.part.makes), None)
        self._about = {"tables": _loading.tables(self._sources), "output": output, "new_sheet": new_sheet}

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        part, sources = brief.part, data_of(brief)
        one_file = len(part.makes) == 1 and paths.is_one_file(part.makes[0])
        one_table = one_file and paths.suffix(part.makes[0]) in _RESULTS and part.answer == "none"
        loadable = all(source.has_rows for source in sources) or [one.loader for one in sources] == ["database"]
        suits = works_on_data(brief) and loadable and not part.edits and (one_table or not part.makes)
        return Suitability.GENERAL if suits and context.job.uses("tables") else Suitability.NO

    def opening(self, variant: int, lesson: str) -> Messages:
        values = {"brief": self.brief, "sources": self._sources, "lesson": lesson, **self._about}
        return self.context.opening("query", _MAX_TOKENS, system="data", **values)

    def play(self, messages: Messages, variant: int) -> Attempt:
        offers = [Offer(Sql, language="sql", script=True)]
        reply = self.context.decider.ask("query", messages, offers, max_tokens=self.tokens(_MAX_TOKENS), sample=variant)
        if reply.decision is None:
            return Attempt(fault=prompts.render("cut_off"))
        query = " ".join(line.strip() for line in reply.decision.query.split("\n") if not line.strip().startswith("--"))
        code = prompts.render(
            "run_query", query=self._with_blanks(query.strip()), database=self._sources[0].path, **self._about
        )
        trial = self.run(code, (*messages, Message("assistant", reply.text)))
        return trial if trial.fault or trial.doubt else replace(trial, doubt=self._miscount(query))

    def _with_blanks(self, query: str) -> str:
        """To SQL no empty cell differs from a text, so "all but the spoilt" would lose the rows with no note."""
        gappy = {field.name.casefold() for source in self._sources for field in source.fields if field.has_blanks}
        return _UNLIKE.sub(lambda found: found[0] + " IS NOT FALSE" * (found[1].strip('"`').casefold() in gappy), query)

    def _miscount(self, query: str) -> str:
        """The n of a standard deviation counts values, and this column has cells that are none."""
        spread, gaps = _SPREAD.search(query), [name for source in self._sources for name in source.guessed]
        is_off = spread and spread[1] in gaps and "COUNT(*)" in query.upper()
        return prompts.render("counts_blanks", column=spread[1]) if spread and is_off else ""
