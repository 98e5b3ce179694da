"""What a task takes for granted and the files do not bear out. Left to itself, the model works on the nearest thing."""

import calendar
import re
from collections.abc import Sequence

from offline_agent.agent import prompts
from offline_agent.agent.measure import absent_measure
from offline_agent.agent.phrasing import pattern, plainly
from offline_agent.agent.reading import text_of
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import DATA, EDITABLE, PROSE, Source
from offline_agent.agent.wording import says

_SYMBOL = re.compile(
    r"(?:^|\b(?:please|you) )(?:rename|fix|remove|delete|move|refactor|document|(?:fix|find) the \w+ in) (?:the )?`?"
    r"(?:(\w+)\(\)|(?:function|method|class) `?(\w*[a-z](?:_|(?-i:[A-Z]))\w+)|(\w+_\w+)`? (?:function|method|in|to)\b)",
    re.IGNORECASE,
)
_SHEET = re.compile(r"""\b(?:[Tt]he|[Oo]n|[Ii]n) (?!Excel|Google)["']?([A-Z]\w+)["']? (?:sheet|tab)\b""")
_YEAR = re.compile(
    rf"\b(?:in|for|during)(?: (?:{'|'.join(calendar.month_name[1:])}|Q\d))? ((?:19|20)\d\d)(?![\w.-]\w)", re.I
)
_RESTORES = pattern(r"(?:restore|recover|undelete|bring back|get back) .*\b(?:deleted|removed|lost|overw[a-z]+)\b")
_BACKUP = pattern(r"back_? ?up|\.bak|(?<![a-z])old|orig|copy|archiv|trash|\.zip|\.tar|\.tgz|\.log|~|\busing\b")
_FILES_DESCRIBED = 8


def false_premise(agent: Agent, brief: Brief) -> str | None:
    task, sources = brief.task.text, brief.survey.sources
    best = next(iter(brief.survey.focus(DATA | EDITABLE | PROSE)), None)
    if best and best.kind == "code" and (symbol := _SYMBOL.search(task)):
        name = symbol[symbol.lastindex or 0]
        texts = (f"{source.path} {text_of(agent, source.path) or source.about}" for source in sources)
        if not any(name.lower() in text.lower() for text in texts):
            return prompts.render("not_mentioned", name=name)
    if _RESTORES.match(plainly(task)) and not _BACKUP.search(" ".join([task, *agent.steps.workspace.files()])):
        return prompts.render("no_backup")
    if not brief.wording.changes and (why := _outside_the_dates(task, brief.survey.focus(DATA))):
        return why
    # A workbook's sheets are all listed unless the task has named some of them.
    sheet = _SHEET.search(task)
    if best and sheet and len(best.sheets) > 1 and not brief.wording.changes:
        short = sheet[1][:3].lower()
        if not any(short in name.lower() for source in sources for name in source.sheets):
            return prompts.render("no_such_sheet", name=sheet[1], source=best)
    return absent_measure(agent, brief) if best and best.kind in DATA else None


def _outside_the_dates(task: str, sources: Sequence[Source]) -> str | None:
    """The total of a year that the data does not cover is not 0. A count of none, or a yes or no, may be."""
    years, known = _YEAR.findall(task), " ".join(f"{source.paths} {source.about}" for source in sources)
    spans = [field.years for source in sources for field in source.fields if field.years]
    if len(years) != 1 or not spans or years[0] in known or any(s.count > _FILES_DESCRIBED for s in sources):
        return None
    first, last = min(span[0] for span in spans), max(span[1] for span in spans)
    wants_a_figure = says(task, "total|average|mean|sum|how much") and not says(task, "will|would|be")
    if first <= int(years[0]) <= last or not wants_a_figure:
        return None
    return prompts.render("no_such_year", year=years[0], first=first, last=last, source=sources[0])
