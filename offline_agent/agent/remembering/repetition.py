"""Attempts at a task, after trying the scripts that did it before."""

import time
from collections.abc import Sequence
from dataclasses import replace

from offline_agent.agent import prompts
from offline_agent.agent.actions import actions_for
from offline_agent.agent.actions._scripts import Scripted
from offline_agent.agent.actions.script import data_of
from offline_agent.agent.attempts import Attempts
from offline_agent.agent.candidates import Candidate
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.remembering.experience import Procedure, Reuse, Setting, UnfitError, procedure_of, reuse
from offline_agent.agent.remembering.recall import RunMemory
from offline_agent.agent.runtime.job import Ending
from offline_agent.memory import Hit, coverage
from offline_agent.runs.events import Noted, Solved

_LOGGED = 5


def solve_with_experience(context: Context, brief: Brief) -> Ending:
    actions = actions_for(context, brief)
    steps, job, memory, script = context.steps, context.job, context.memory, actions[0]
    start, setting, witnesses = steps.head, Setting(), []

    def solved(ends: list[int]) -> None:
        if memory:
            context.emit(Solved(task=brief.task.text, start=start, steps=ends, setting=setting.model_dump()))

    if memory and isinstance(script, Scripted):
        told = [job.role, job.instructions, brief.background, brief.recalled]
        setting = Setting.of(told, data_of(brief), steps.workspace.files())
        if best := _best(memory, brief.task.text, setting):
            number, procedure, old = best
            # The first script is what the model will write first again, so only a later attempt's can confirm that.
            scripts = old.scripts if brief.failure else old.scripts[1:] if old.unsure else old.scripts[:2]
            later = actions[-1] if isinstance(actions[-1], Scripted) else script
            by = {code: script if code == old.scripts[0] else later for code in scripts}
            found = [one for code in scripts if (one := _rerun(context, brief, by[code], code))]
            if not old.unsure and job.effort != "high" and (ending := _enough(brief, found)):
                steps.move(found[0].step, "the remembered script is kept")
                context.emit(Noted(text=f"Done by the scripts of memory entry {number}, with no new attempt."))
                setting = setting.model_copy(update={"reused": number})
                solved([found[0].step])
                return ending
            if len(found) == len(scripts) and len(old.scripts) > 1 and not brief.failure:
                witnesses = [] if len(found[0].backers(found)) < len(found) else found[-1:]
            elif procedure.lesson:
                recalled = f"{brief.recalled}\n{prompts.render('lesson', lesson=procedure.lesson)}".strip()
                for action in actions:
                    action.brief = replace(brief, recalled=recalled)
    return Attempts(context, brief, actions).run(witnesses, solved)


def _best(memory: RunMemory, task: str, setting: Setting) -> tuple[int, Procedure, Reuse] | None:
    """Found by words and shapes alone. Vectors would call "sales in 2023" and "sales in 2024" the same."""
    started, fitting, hits = time.monotonic(), [], []
    for entry in sorted(memory.experience(), key=lambda entry: -entry.created):
        likeness = min(coverage(task, entry.text), coverage(entry.text, task))
        if likeness and (procedure := procedure_of(entry)):
            try:
                fitting.append((entry, likeness, procedure, reuse(entry.text, procedure, task, setting)))
            except UnfitError as error:
                hits.append(Hit(entry, likeness, False, str(error)))
    hits.sort(key=lambda hit: -hit.score)
    fitting.sort(key=lambda one: bool(one[3].unsure))
    hits[:0] = [Hit(entry, likeness, False, "another fits as well") for entry, likeness, _, _ in fitting]
    if fitting:
        unsure = fitting[0][3].unsure
        why = f"{unsure}, so it may only confirm a new attempt" if unsure else "the same task on files of this shape"
        hits[0] = replace(hits[0], kept=True, why=why)
    if hits:
        memory.log(task, hits[:_LOGGED], started)
    return (fitting[0][0].id, fitting[0][2], fitting[0][3]) if fitting else None


def _rerun(context: Context, brief: Brief, action: Scripted, code: str) -> Candidate | None:
    """Under the checks of any attempt. The files are left as they were."""
    steps = context.steps
    start, files = steps.head, steps.checkpoint
    trial = action.run(code)
    sound = not (trial.fault or trial.doubt or (brief.check and not brief.check.run().ok))
    candidate = Candidate.of(files, trial, action) if sound else None
    steps.move(start, "for an independent attempt")
    return candidate


def _enough(brief: Brief, found: Sequence[Candidate]) -> Ending | None:
    if found and brief.failure:
        return Ending("done", found[0].trial.answer)
    # The same script twice is one step, and shows nothing about new data.
    if found and len(found[0].backers(found)) == len(found) > 1:
        return Ending("done", found[0].trial.answer, "agreed")
    return None
