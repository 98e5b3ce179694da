"""Gathering the facts for one part: its files, what the memory has, and what the check says."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from offline_agent.agent import paths, prompts
from offline_agent.agent.context import Brief, Context, Subtask
from offline_agent.agent.contract import Part
from offline_agent.agent.runtime.check import own_tests
from offline_agent.agent.survey import Survey, details
from offline_agent.commands import Form, Offer
from offline_agent.memory import Hit
from offline_agent.runs.events import Noted

_NOTES_SHOWN, _LABEL_TOKENS = 6, 30


def false_premise(context: Context, part: Part) -> str:
    """Why the part cannot be done, where that is known before any attempt."""
    if part.impossible and not part.calls:
        return prompts.render("impossible", needs=part.impossible)
    files = context.files()
    indexed = context.memory.documents_seen if context.memory else ()
    wanted = [entry for entry in part.inputs if paths.is_one_file(entry) and entry not in (*indexed, *part.makes)]
    missing = next((entry for entry in wanted if not paths.matching([entry], files)), None)
    return prompts.render("no_such_file", name=missing, files=files) if missing else ""


def brief_for(context: Context, task: Subtask, part: Part, done: Sequence[str], *, checked: bool) -> Brief:
    """`checked`: the user's check must pass after this part."""
    job, steps, files = context.job, context.steps, context.files()
    hits = _bearing(context, task, part)
    read = paths.matching([*part.edits, *part.reads], files)
    if not part.inputs and (part.is_open or (part.asks and not part.makes and not part.calls)):
        read = files  # it does not say where to look, so the survey finds what matches best
    listed = [path for path in paths.matching(part.wholes, files) if not paths.covers(part.keeps, path)]
    check = context.check if checked else None
    failure = check.run().text if check and not check.run().ok else ""
    survey = Survey(sample=[*read, *listed][:16])
    if job.uses("survey"):
        query = "\n".join(" ".join(text.split()) for text in (task.text, part.task, prompts.gist(failure, 4)))
        survey = details(steps, query, read, listed, part, "file" * (not part.has_effect))
        if label := _label(context, task, part, survey):
            survey = details(steps, query, read, listed, part, label)
    notes = [note for source in survey.sources[:3] for note in source.notes]
    notes += [f"{source.path} is left out. {source.problem}" for source in survey.sources if source.problem]
    for note in notes[:_NOTES_SHOWN]:
        context.emit(Noted(text=note))
    changes_code = any(path.endswith(".py") for path in paths.matching(part.edits, files))
    tests = own_tests(job, steps) if changes_code and not context.roams else None
    if tests and not tests.before.ok:
        failure = tests.before.text
    # One part of several may lean on another: "Release 2.0. Set the version in a.toml."
    is_a_step = len(job.goals) == 1 and not task.text.startswith(job.goals[0])
    background = prompts.render("background", done=done, job=job, is_a_step=is_a_step and bool(part.edits))
    recalled = context.memory.told(hits) if context.memory and hits else ""
    return Brief(task, part, survey, background, recalled, hits, check, failure, tests)


class Origin(Form):
    needs_file_name: bool
    heading: str = ""


def _label(context: Context, task: Subtask, part: Part, survey: Survey) -> str:
    """The heading of a column for each row's file. A plain merge must not gain one, so the model is asked."""
    stacked = next((source for source in survey.of({"table"}) if source.count > 1), None)
    if not (stacked and part.makes) or part.wholes or context.roams:
        return ""
    messages = context.opening("origin", _LABEL_TOKENS, task=task, part=part, source=stacked)
    offer = Offer(Origin, {"heading": {"minLength": 1, "maxLength": 30}})
    origin = context.decider.ask("origin", messages, [offer], max_tokens=_LABEL_TOKENS).decision
    if not (origin and origin.needs_file_name):
        return ""
    taken = {name.casefold() for name in (*stacked.columns, *(PurePosixPath(path).stem for path in part.makes))}
    if taken & set(origin.heading.casefold().replace(",", " ").split()):
        return ""  # it has named a column that the files have already, or the new file
    return origin.heading or "file"


def _bearing(context: Context, task: Subtask, part: Part) -> list[Hit]:
    """Any task resembles some page of a manual, so passages count only where the part reads them or nothing else."""
    if not (memory := context.memory):
        return []
    hits = context.recall(task.text, ["fact", "passage"])
    only_asks = part.asks and not part.has_effect and not part.inputs
    kept = [h for h in hits if h.entry.kind == "fact" or only_asks or paths.covers(part.reads, memory.name_of(h.entry))]
    # Shown an old script, a typed action copies it, values and all.
    return kept + memory.bearing_on(task.text, ["experience"]) if context.roams else kept
