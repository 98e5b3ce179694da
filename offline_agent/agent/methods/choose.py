"""Which methods suit a task, from its words and the files that it is about."""

from collections.abc import Sequence
from dataclasses import replace

from offline_agent.agent.methods.afresh import Afresh
from offline_agent.agent.methods.base import Method
from offline_agent.agent.methods.chore import Chore
from offline_agent.agent.methods.literal import Literal, literal_script
from offline_agent.agent.methods.lookup import Lookup
from offline_agent.agent.methods.preview import Preview
from offline_agent.agent.methods.query import Query
from offline_agent.agent.methods.relocate import Relocate
from offline_agent.agent.methods.revise import Revise
from offline_agent.agent.methods.rewrite import Rewrite
from offline_agent.agent.methods.script import Script
from offline_agent.agent.methods.settings import Settings, settings_in
from offline_agent.agent.methods.splice import functions
from offline_agent.agent.methods.targets import turns
from offline_agent.agent.methods.wholes import ABOUT_FILES, MEASURES, is_about_no_text, is_chore, is_over_many
from offline_agent.agent.reading import text_of
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import DATA, EDITABLE, PROSE, TABULAR, Source
from offline_agent.agent.wording import says

# Cues, each a pattern of whole words.
_UNPACKS = "unzip|unpack|extract|untar|out of"
_OF_ARCHIVES = f"{_UNPACKS}|zip|archive|backup|tarball"
_FIGURES = (
    r"top|best|worst|most|least|\w{3,}est|total|average|mean|median|sum|count|number|percent\w*|share|per|^\w+ by"
)
_BULK = (
    r"sort|duplicates?|de-?dup\w*|count|merge|concatenate|combine|extract|split|convert|(?:every|each) line|total|sum"
    "|lines (?:that|with|containing)|join|together"
)
_NOT_FOR_SQL = r"convert|delete|separat\w+|delimit\w+|semicolons?|encoding|sheets?|pivot|transpose|split"
_BY_A_LIST = r"(?:listed|named|are|appears?|ids|emails|names|codes|ones) in \S+\.txt"
_SAVES_A_FIGURE = r"^\w+ the (?:total|sum|average|number|count)\b.*\.txt"
_JUDGES = "classify|categori[sz]e|translate|most likely|guess"
_SETS = (
    "set|change|turn|switch|bump|update|upgrade|raise|lower|increase|decrease|enable|disable|point|make|use"
    r"|instead of|to (?:version )?\d\w*|should be|now"
)
_NOT_ONLY_VALUES = r"add|insert|append|remove|delete|drop|rename|new (?:\w+ )?(?:section|key)|\w*comment"
_RESHAPES = r"(?:move|remove|delete|drop) (?:\S+ ){0,3}(?:functions?|methods?|class|imports?)|rename|inline|comments?"

_CODE_TYPES = (".py", ".js", ".ts", ".sh", ".sql", ".html", ".css", ".ini", ".cfg", ".conf", ".toml", "ignore")
_TABLE_TYPES = (".csv", ".tsv", ".xlsx")
_MERELY_DATA = 2  # the survey's score for a data file that matches no word
_SMALL_TABLE = 1200
_ALL = DATA | PROSE | EDITABLE


def choose(agent: Agent, brief: Brief) -> Sequence[Method]:
    """Attempts take these in turn."""
    brief = _without_readme(brief)
    text, survey = brief.task.text, brief.survey
    focus = survey.focus(_ALL)
    kind = focus[0].kind if focus else None
    brief = _with_a_mood(brief, kind)
    wording = brief.wording
    about_data = kind in DATA or any(source.kind in DATA and source.score > _MERELY_DATA for source in focus)
    # A text that the task calls by its name, and that matches best, is not outvoted by a table.
    about_data &= not (kind == "text" and focus[0].titled and wording.changes and not wording.outputs)
    data = survey.with_linked(survey.focus(DATA)) if about_data else []
    # Beside tables, an archive that the task does not speak of has usually just been unpacked into them.
    data = [source for source in data if source.kind != "archive" or source.named or says(text, _OF_ARCHIVES)] or data
    if wording.asks and not wording.changes:
        return _answering(agent, brief, focus, data)
    if script := literal_script(agent, brief):
        return [Literal(agent, brief, script)]
    if (relocate := Relocate(agent, brief)).texts:
        return [relocate, *_editing(agent, brief)]
    writes_code = any(name.endswith(_CODE_TYPES) for name in wording.outputs)
    if is_chore(brief) and not (writes_code and says(text, "new|script|program|import")):
        return _on_wholes(agent, brief, data)
    if not (writes_code or data) and is_over_many(brief):
        return [Chore(agent, brief, acts=False)]
    if writes_code or (kind in ("code", "config") and not (data and wording.outputs)):
        return _editing(agent, brief)
    if says(text, ABOUT_FILES) and not any(source.named for source in focus):
        return [Chore(agent, brief, acts=not wording.outputs)]
    if data and not _is_only_prose(brief, data):
        lists = [source for source in focus if source.kind == "text" and source.named and source.loader]
        return _on_data(agent, brief, [*data, *lists] if says(text, _BY_A_LIST) else data)
    if not wording.outputs and is_about_no_text(brief, focus):
        return [Chore(agent, brief)]
    if says(text, f"{_BULK}|{MEASURES}") or not (wording.changes or focus) or (not focus and survey.count):
        return [_on_named_or_all(agent, brief, focus)]
    return _editing(agent, brief)


def _on_wholes(agent: Agent, brief: Brief, data: Sequence[Source]) -> Sequence[Method]:
    archives = [source for source in data if source.kind == "archive" and says(brief.task.text, _UNPACKS)]
    chore = Chore(agent, brief)
    if script := chore.literal_script():
        return [Literal(agent, brief, script)]
    if archives:
        return [Script(agent, brief, archives)]
    return [preview, chore] if (preview := Preview(agent, brief)).suits else [chore]


def _answering(agent: Agent, brief: Brief, focus: Sequence[Source], data: Sequence[Source]) -> Sequence[Method]:
    text = brief.task.text
    about_files = says(text, ABOUT_FILES) and not any(s.named or s.kind == "archive" for s in data)
    if data and not about_files and (focus[0].kind in DATA or says(text, "how many|how much|total|average|most|count")):
        return _on_data(agent, brief, data)
    if says(text, MEASURES) or not focus or is_about_no_text(brief, focus):
        return [_on_named_or_all(agent, brief, focus)]
    return [Lookup(agent, brief)]


def _on_data(agent: Agent, brief: Brief, data: Sequence[Source]) -> Sequence[Method]:
    wording, script = brief.wording, Script(agent, brief, data)
    # No script can tell what a word means. The model can, for a table that is short enough to write out.
    if (
        says(brief.task.text, _JUDGES)
        and wording.outputs
        and 0 < len(text_of(agent, data[0].path) or "") < _SMALL_TABLE
    ):
        return [Rewrite(agent, brief, [[wording.outputs[0]]], also_shown=[data[0].path]), script]
    types = (
        (*_TABLE_TYPES, ".txt")
        if says(brief.task.text, f"how much|how many|answer|{_SAVES_A_FIGURE}")
        else _TABLE_TYPES
    )
    one_table = len(wording.outputs) == 1 and wording.outputs[0].endswith(types) and not wording.asks
    only_asks = wording.asks and not wording.changes
    if not agent.job.uses("tables") or not (only_asks or (one_table and not says(brief.task.text, _NOT_FOR_SQL))):
        return [script]
    if data[0].loader == "database":
        return [Query(agent, brief, data[:1])]
    if any(source.loader not in TABULAR for source in data):
        return [script]
    # The model does joins and logs well in SQL, and badly in pandas.
    query = Query(agent, brief, data)
    sql_first = len(data) > 1 or data[0].loader == "log" or says(brief.task.text, _SAVES_A_FIGURE)
    return [query, script] if sql_first else [script, query]


def _on_named_or_all(agent: Agent, brief: Brief, focus: Sequence[Source]) -> Method:
    named = [source for source in focus if source.named]
    return Script(agent, brief, named) if named or not brief.survey.count else Chore(agent, brief)


def _editing(agent: Agent, brief: Brief) -> Sequence[Method]:
    targets = turns(agent, brief)
    whole = Rewrite(agent, brief, targets)
    texts = {path: text_of(agent, path) or "" for turn in targets for path in turn}
    configs = {source.path for source in brief.survey.sources if source.kind == "config"}
    has_settings = configs & texts.keys() and all(settings_in(text, path) for path, text in texts.items())
    if has_settings and says(brief.task.text, _SETS) and not says(brief.task.text, _NOT_ONLY_VALUES):
        return [Settings(agent, brief, texts), whole]
    texts = {path: text for path, text in texts.items() if path.endswith(".py") and functions(text)}
    if len(targets) > 1 or not texts or says(brief.task.text, _RESHAPES):
        return [whole]
    revise, afresh = Revise(agent, brief, texts), Afresh(agent, brief, texts)
    return [revise, afresh, revise, afresh, afresh, whole] if afresh.targets else [revise, revise, revise, whole]


def _is_only_prose(brief: Brief, data: Sequence[Source]) -> bool:
    """A text to be written that takes nothing from the tables beside it."""
    outputs = brief.wording.outputs
    is_text = len(outputs) == 1 and outputs[0].endswith(".md") and not any(s.named or s.titled for s in data)
    return is_text and not says(brief.task.text, f"{_FIGURES}|{_BULK}|list\\w*|table|report|summar\\w+|each|how|which")


def _without_readme(brief: Brief) -> Brief:
    """A README shares its words with any question about the data beside it, and has none of the figures."""
    text, sources = brief.task.text, brief.survey.sources
    wants_a_figure = brief.wording.asks and says(text, f"{_FIGURES}|first|last") and not says(text, "readme")
    if not (wants_a_figure and any(source.kind in DATA for source in sources)):
        return brief
    others = [source for source in sources if not source.path.rpartition("/")[2].lower().startswith("readme")]
    return replace(brief, survey=brief.survey.model_copy(update={"sources": others}))


def _with_a_mood(brief: Brief, kind: str | None) -> Brief:
    """A task that neither asks nor orders: of code it reports a fault, and of notes it is a search."""
    wording = brief.wording
    if wording.asks or wording.changes or brief.failure:
        return brief
    asks = kind in PROSE or (kind in DATA and says(brief.task.text, _FIGURES))
    return replace(brief, wording=replace(wording, asks=asks))
