"""Holding what a step did against the contract. It needs no model. A step that fails a check is rolled back."""

import difflib
import json
import posixpath
import re
import tomllib
from collections import Counter
from collections.abc import Callable

import yaml

from offline_agent import review
from offline_agent.agent import paths, prompts
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.contract import Part
from offline_agent.agent.edits.aim import missed_line
from offline_agent.agent.edits.lint import module_names, python_fault
from offline_agent.agent.edits.moves import definitions
from offline_agent.agent.runtime.check import is_test_file
from offline_agent.agent.runtime.steps import Effect
from offline_agent.agent.survey import EDITABLE
from offline_agent.units import MIB
from offline_agent.workspace import Change, OutsideWorkspace, Workspace

_NO_VALUE = re.compile(
    r"\b(?:nan|NaN|NaT|None|inf)\s*$|(?:^|[:=] ?)(?:\[\]|\{\}|set\(\))\s*$"
    r"|Empty DataFrame|Series\(\[\]|<NA>|<[\w.]+ object|<(?:bound|built-in) method"
)
_INSPECTED = 4 * MIB
_MOST_FILES = 200


def harm(context: Context, brief: Brief, effect: Effect, *, may_reword_tests: bool = False) -> str | None:
    """What the step did that it must not have."""
    if not context.job.uses("checks"):
        return None
    workspace, moved = context.steps.workspace, {change.moved_from for change in effect.changes}
    for change in effect.changes:
        if paths.covers(brief.part.keeps, change.path):
            return prompts.render("ruled_out", path=change.path)
        if change.kind != "folder" and (fault := unasked(brief.part, change, is_moved=change.path in moved)):
            return prompts.render(fault, path=change.path, part=brief.part)
        if change.change != "added" and not may_reword_tests and _weakens_the_check(context, brief, effect, change):
            return prompts.render("check_changed", path=change.path)
    written = [c.path for c in effect.changes if c.change != "deleted" and c.kind == "file" and not c.moved_from]
    if fault := next(filter(None, (_broken(workspace, effect, path) for path in written[:_MOST_FILES])), None):
        return fault
    if not written:
        return None
    comparison = compared(context, effect.before, effect.after)
    return next(iter(review.faults(comparison, context.job.allow_loss)), None) or _result_over_source(comparison)


def _result_over_source(comparison: review.Comparison) -> str | None:
    """A table has lost rows, and gained columns or rows that a new table has too. So a result was saved twice."""
    tables = [(file, table) for file in comparison.files for table in file.tables]
    results = [table for file, table in tables if file.change == "added"]
    for file, table in tables:
        if file.change == "modified" and table.rows_removed > table.rows_added:
            has_columns = any({*table.added_columns} & {*result.columns} for result in results)
            has_rows = table.rows_added and any(0 <= table.rows_added - one.rows_added <= 1 for one in results)
            if has_columns or has_rows:
                return prompts.render("result_over_source", path=file.path)
    return None


def shortfall(context: Context, brief: Brief, effect: Effect) -> str | None:
    """What the contract promises, and the steps so far have not delivered."""
    if not context.job.uses("checks"):
        return None
    part = brief.part
    if part.has_effect and not effect.changes:
        return prompts.render("nothing_changed")
    gone = [change.path for change in effect.changes if change.change == "deleted"]
    if part.deletes and not paths.matching(part.deletes, gone) and paths.matching(part.deletes, context.files()):
        return prompts.render("not_deleted", entries=part.deletes)
    if part.moves and not paths.matching(part.moves, gone):
        return prompts.render("not_moved", entries=part.moves)
    for entry in part.makes:
        made = [change.path for change in effect.changes if change.change != "deleted" and _is(entry, change.path)]
        if not made and paths.is_one_file(entry) and not part.moves:
            return prompts.render("not_made", path=entry)
        if made and part.reads and paths.is_one_file(entry) and _is_hollow(context, effect, made[0]):
            return prompts.render("hollow", path=entry)
    if effect.output is None or not part.asks:
        return None
    if not effect.output.strip():
        return prompts.render("nothing_printed")
    return prompts.render("no_value") if _NO_VALUE.search(effect.output) else None


def vanished(context: Context, brief: Brief, start: str) -> str:
    """A doubt, if Python code has lost a definition that the task does not name. One that has moved is not lost."""
    spoken = set(paths.tokens(f"{brief.task.text} {brief.part.task}"))
    texts = texts_changed(context, start, lambda path: path.endswith(".py")) if brief.part.edits else {}
    left = {name for _, new in texts.values() for name in module_names(new)}
    for path in paths.matching(brief.part.edits, texts):
        if lost := set(definitions(texts[path][0])) - left - spoken:
            return prompts.render("vanished", path=path, names=sorted(lost))
    return ""


def off_target(context: Context, brief: Brief, start: str) -> str:
    """A doubt, if an edit of text or settings seems to have hit another line than the task speaks of."""
    task = f"{brief.task.text} {brief.part.task}"
    texts = {source.path for source in brief.survey.of(EDITABLE) if not source.path.endswith(".py")}
    for old, new in texts_changed(context, start, texts.__contains__).values():
        if line := missed_line(old, new, task):
            return prompts.render("missed_line", line=line.strip())
    return ""


def unmade(context: Context, brief: Brief, start: str) -> str:
    """A doubt, if files were moved or copied, and the goal gives a new name that still no file has."""
    part = brief.part
    if not (part.moves or part.copies):
        return ""
    old = [change.path for change in context.steps.workspace.changes(context.steps.checkpoint, start)]
    names = paths.unknown_names(brief.task.text, [*context.files(), *old])
    is_example = len(names) == 1 and len(old) > 2 and not (part.makes or any(map(paths.is_one_file, part.wholes)))
    return prompts.render("not_made", path=names[0]) if names and not is_example else ""


def unmoved(context: Context, brief: Brief, start: str) -> str:
    """A doubt, if all files of a sort have stayed that was to move, or that the user named and that was to go."""
    part, words = brief.part, paths.words_of(brief.task.text)
    doomed = [entry for entry in part.deletes if paths.is_spoken_of(entry, words)]
    if not (sorts := [entry for entry in [*part.moves, *doomed] if "*." in entry or "*/" in entry]):
        return ""
    changes = context.steps.workspace.changes(context.steps.checkpoint, start)
    gone, new = ({one.path for one in changes if one.change == how} for how in ("deleted", "added"))
    stayed = [path for path in context.files() if path not in new and not paths.covers(part.keeps, path)]
    idle = [entry for entry in sorts if paths.matching([entry], stayed) and not paths.matching([entry], gone)]
    return prompts.render("not_deleted" if idle[0] in doomed else "not_moved", entries=idle) if idle else ""


def unedited(context: Context, brief: Brief, start: str) -> str:
    """A doubt, if a table was to change beside a new file, and only the new file is there."""
    tables = [source.path for source in brief.survey.of({"table"}) if source.path in brief.part.edits]
    if not (tables and brief.part.makes):
        return ""
    changed = {change.path for change in context.steps.workspace.changes(context.steps.checkpoint, start)}
    return "" if changed & {*tables} else prompts.render("not_changed", path=tables[0])


def texts_changed(context: Context, start: str, is_wanted: Callable[[str], bool]) -> dict[str, tuple[str, str]]:
    """Each as it was at that checkpoint, and as it is."""
    workspace, now = context.steps.workspace, context.steps.checkpoint

    def text(checkpoint: str, path: str) -> str:
        return (content(workspace, checkpoint, path) or b"").decode(errors="replace")

    changed = [change.path for change in workspace.changes(now, start) if is_wanted(change.path)]
    return {path: (text(start, path), text(now, path)) for path in changed[:_MOST_FILES]}


def twins(context: Context, brief: Brief, start: str) -> str:
    """A doubt, if new files that were each made from the data are all the same, or just one of several sources."""
    steps = context.steps
    added = [new for old, new in steps.workspace.delta(steps.checkpoint, start).values() if new and not old]
    made = [entry.data for entry in added if entry.kind == "file"]
    if not brief.part.reads or brief.part.wholes or len(set(made)) != 1:
        return ""
    if len(made) > 1:
        return prompts.render("twins")
    tables = [source.path for source in brief.survey.of({"table"})]
    entries = steps.workspace.entries(start, lambda path, _: path in tables) if len(tables) > 1 else {}
    return next((prompts.render("mere_copy", path=path) for path, one in entries.items() if one.data in made), "")


def compared(context: Context, before: str, after: str | None = None) -> review.Comparison:
    steps = context.steps
    timeout = max(1.0, min(steps.bench.timeout, context.meter.seconds_left))
    after, encoding = after or steps.checkpoint, context.job.sandbox.encoding
    return review.compare(steps.workspace, steps.bench.sandbox, before, after, timeout=timeout, encoding=encoding)


def content(workspace: Workspace, checkpoint: str, path: str) -> bytes | None:
    """None for a file that is missing, or too large to look into."""
    try:
        live = workspace.resolve(path)
        if live.is_file() and live.stat().st_size > _INSPECTED:
            return None
        return workspace.read(checkpoint, path)
    except (OSError, OutsideWorkspace):
        return None


def unasked(part: Part, change: Change, *, is_moved: bool) -> str | None:
    """The name of the fault, if the contract has no room for this change."""
    if part.is_open:
        return None
    if not part.has_effect:
        return "changed_for_question"
    if change.change == "modified":
        # A result may replace that of an earlier run, but never a file that it is made from.
        made = [entry for entry in part.makes if paths.is_one_file(entry) or not paths.covers(part.reads, change.path)]
        return None if paths.covers([*part.edits, *made, *part.moves], change.path) else "not_to_change"
    if change.change == "deleted":
        allowed = [*part.moves, *part.edits] if is_moved else part.deletes
        return None if paths.covers(allowed, change.path) else "not_to_move" if is_moved else "lost"
    # Names of copies and of files made from each of many are for the script to work out.
    is_free = change.moved_from or part.copies or any(not paths.is_one_file(entry) for entry in part.makes)
    return None if is_free or any(_is(entry, change.path) for entry in part.makes) else "not_to_make"


def _is(entry: str, path: str) -> bool:
    """A name that has no ending may get one."""
    spellings = path, posixpath.splitext(path)[0] if not paths.suffix(entry) else path
    return paths.covers([entry], path) or any(f"/{one}".endswith(f"/{entry}") for one in spellings)


def _weakens_the_check(context: Context, brief: Brief, effect: Effect, change: Change) -> bool:
    """A file that judges the work may gain lines, such as a new test. Those that it has must stay."""
    judges = context.check.owns(change.path) if context.check else bool(brief.failure) and is_test_file(change.path)
    if not judges or change.kind != "file":
        return False
    old, new = (content(context.steps.workspace, at, change.path) for at in (effect.before, effect.after))
    if old is None or new is None or not is_test_file(change.path) or brief.failure:
        return True
    before, after = (
        [line for line in data.splitlines() if line.strip() and not line.startswith((b"import ", b"from "))]
        for data in (old, new)
    )
    return any(edit[0] in ("delete", "replace") for edit in difflib.SequenceMatcher(None, before, after).get_opcodes())


def _is_hollow(context: Context, effect: Effect, path: str) -> bool:
    if path.endswith((".xlsx", ".docx")):
        files = (file for file in compared(context, effect.before, effect.after).files if file.path == path)
        new = [file for file in files if file.change == "added" and not file.unchecked]
        return any(not (file.paragraphs or any(table.rows_added for table in file.tables)) for file in new)
    if (data := content(context.steps.workspace, effect.after, path)) is None:
        return False
    header_only = path.endswith((".csv", ".tsv")) and data.strip().count(b"\n") == 0
    empty_zip = data.startswith(b"PK\x05\x06")
    return header_only or empty_zip or data.strip().lower() in (b"", b"{}", b"[]", b"nan", b"none")


def _broken(workspace: Workspace, effect: Effect, path: str) -> str | None:
    if not path.endswith((".py", ".json", ".toml", ".yaml", ".yml")):
        return None
    before, after = (content(workspace, checkpoint, path) for checkpoint in (effect.before, effect.after))
    fault = _syntax_fault(path, after) if after else None
    if not fault or (before and _syntax_fault(path, before)):  # a file that was already broken is not this step's doing
        return None
    return prompts.render("broken", path=path, fault=fault)


def _syntax_fault(path: str, data: bytes) -> str | None:
    try:
        if path.endswith(".py"):
            return python_fault(data)
        if path.endswith(".json"):
            json.loads(data, object_pairs_hook=_require_distinct_keys)
        elif path.endswith(".toml"):
            tomllib.loads(data.decode("utf-8-sig"))
        else:
            list(yaml.parse(data, yaml.SafeLoader))  # only the syntax: no tag is looked up, and no alias followed
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        return str(error).replace('"<byte string>"', path).replace("\n", " ")
    return None


def _require_distinct_keys(pairs: list[tuple[str, object]]) -> None:
    for key, times in Counter(key for key, _ in pairs).most_common(1):
        if times > 1:
            raise ValueError(f"the key {key!r} is there {times} times")
