"""A Python script on data, whose first lines the harness writes: for answers, new files, and changes to a table."""

from collections.abc import Sequence

from offline_agent.agent.actions import _loading
from offline_agent.agent.actions._base import Attempt, Suitability
from offline_agent.agent.actions._scripts import MAX_TOKENS, Scripted
from offline_agent.agent.context import Brief, Context, Messages
from offline_agent.agent.survey import DATA, Source

_SOURCES = 4


def data_of(brief: Brief) -> Sequence[Source]:
    """The data files of a part, if its best match is one."""
    sources = [source for source in brief.survey.sources if not source.problem]
    if not sources or (sources[0].kind not in DATA and not brief.part.inputs):
        return []
    return brief.survey.of(DATA)[: _SOURCES if brief.part.inputs else 1]


def works_on_data(brief: Brief) -> bool:
    part = brief.part
    changed = [source for source in brief.survey.sources if source.is_among(part.edits)]
    return bool(data_of(brief)) and not part.wholes and all(source.kind in DATA for source in changed)


class DataScript(Scripted):
    turn, is_compared = 1, True

    def __init__(self, context: Context, brief: Brief) -> None:
        super().__init__(context, brief)
        self.sources = data_of(brief) or [source for source in brief.survey.sources if source.loader][:_SOURCES]
        # A change in place has no second action to be compared with.
        self.is_compared = not brief.part.edits

    @classmethod
    def fit(cls, context: Context, brief: Brief) -> Suitability:
        makes_a_workbook = any(entry.lower().endswith(".xlsx") for entry in brief.part.makes)
        return Suitability.GENERAL if works_on_data(brief) or makes_a_workbook else Suitability.NO

    def opening(self, variant: int, lesson: str) -> Messages:
        values = {"brief": self.brief, "sources": self.sources, "lesson": lesson}
        return self.context.opening("script", MAX_TOKENS, system="data", **values)

    def play(self, messages: Messages, variant: int) -> Attempt:
        folders = [entry for entry in self.part.makes if "/" in entry]
        lead = _loading.lead(self.sources, folders, tolerant=self.context.job.uses("tables"))
        return self.write_script(messages, variant, lead)

    def completed(self, code: str) -> str:
        edited = [path for s in self.sources if s.loader == "json" and s.is_among(self.part.edits) for path in s.paths]
        code = f"import json_layout\njson_layout.keep(*{edited!r})\n" * bool(edited) + code
        # These let pandas take older spellings of its calls, and keep the spelling of cells when it saves them.
        return super().completed("allow_old_pandas()\nfaithful_pandas()\n" * ("read_table" in code) + code)
