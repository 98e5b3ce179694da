"""The loop: read the next task, act on it, verify the result, and go on or give up."""

from dataclasses import replace

from offline_agent.agent import paths, prompts
from offline_agent.agent.briefing import brief_for, false_premise
from offline_agent.agent.closing import finish
from offline_agent.agent.context import Context, Subtask
from offline_agent.agent.contract import Part
from offline_agent.agent.outside import consult
from offline_agent.agent.reading import read
from offline_agent.agent.remembering.repetition import solve_with_experience
from offline_agent.agent.runtime.check import Check
from offline_agent.agent.runtime.job import Advice, Ending, Job
from offline_agent.agent.runtime.progress import Progress
from offline_agent.agent.runtime.retrace import Retracer
from offline_agent.agent.runtime.sitting import Sitting
from offline_agent.agent.runtime.standing import with_standing_instructions
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.agent.runtime.turns import take_back
from offline_agent.commands.memory import Remember
from offline_agent.engine import Message, Model
from offline_agent.errors import UserError

_OUR_WORDS, _ROOM_TO_WORK = 300, 600  # in tokens
_FILES_FOLLOWED, _LONGEST_INSTRUCTIONS = 8, 3000


def work(run: Sitting, model: Model, steps: Stepper, check: Check | None) -> Ending:
    job = with_standing_instructions(run.job, steps.workspace, model, run.emit)
    retracer = Retracer(job, model, run.meter, run.person, run.emit)
    context = Context(job, steps, retracer, check, run.meter, run.emit)
    progress, continued = Progress([Subtask(goal) for goal in job.goals]), False
    if logged := Progress.logged(run.events):
        progress, changed = logged, steps.workspace.changed_meanwhile
        continued = retracer.retrace(steps, run.events, "to take the part up again", premise_changed=changed)
    retracer.takes_corrections = True
    while not progress.is_complete:
        try:
            if progress.task.part is None and (ending := _understand(context, progress)):
                return ending
            context.emit(progress.event(steps.head, continued=continued))
            ending = _do(context, progress)
        except Advice as advice:
            progress.replace([progress.task.corrected(advice.text)])
            continued = retracer.retrace(steps, run.events, "to follow what you said", premise_changed=True)
            continue
        retracer.end_part()
        continued = False
        if ending.status == "done":
            progress.advance(ending)
        elif not _reworded(context, progress, ending.answer):
            where = f"Part {progress.current + 1} of {len(progress.tasks)} failed. " * (len(progress.tasks) > 1)
            return Ending(ending.status, where + ending.answer)
        if progress.is_complete and check and not check.run().ok:
            progress.add_checked(Subtask(prompts.render("make_check_pass")))
    retracer.takes_corrections = False
    return finish(context, progress)


def require_fit(job: Job, model: Model) -> None:
    # Counting waits for the model to load, so it is done only where it could matter. A token is at least a byte.
    given = "\n".join([*job.goals, job.role or "", job.instructions])
    if len(given.encode(errors="replace")) + _OUR_WORDS + _ROOM_TO_WORK <= model.context:
        return
    size = model.count_tokens([Message("system", ""), Message("user", given)]) + _OUR_WORDS
    if size + _ROOM_TO_WORK > model.context:
        raise UserError(
            f"The goal and instructions take {size} tokens, which leaves no room in a context of {model.context}: "
            "shorten the goal, put its details in a file, or raise --context."
        )


def _understand(context: Context, progress: Progress) -> Ending | None:
    """Put the parts that the model reads in the task in its place."""
    job, followed = context.job, 0
    while progress.task.part is None:
        tasks = read(context, progress.task, progress.done)
        if not tasks:
            return Ending("failed", prompts.render("not_understood"))
        if (name := tasks[0].part and tasks[0].part.follows) and followed < _FILES_FOLLOWED:
            # Only here is a file's text taken as the user's words, and only a file that the goal spells out.
            followed, text = followed + 1, (context.text_of(name) or "").strip()
            if not 0 < len(text) <= _LONGEST_INSTRUCTIONS:
                return Ending("failed", prompts.render("cannot_follow", name=name, most=_LONGEST_INSTRUCTIONS))
            tasks[0] = Subtask(text)
        progress.replace(tasks)
        if not progress.revised and (job.edit_plan or (job.approve == "each" and len(progress.tasks) > 1)):
            progress.edit(context.steps.consult(lambda person: person.edits_plan([t.text for t in progress.tasks])))
    return None


def _do(context: Context, progress: Progress) -> Ending:
    task, part = progress.task, progress.task.part or Part(task=progress.task.text, answer="none")
    if why := false_premise(context, part):
        return Ending("failed", why)
    if part.undo and (why := take_back(context.job.earlier[-1], context.steps)):
        return Ending("failed", why)
    said = ""
    if part.remembers:
        step = context.steps.run(Remember(text=part.remembers))
        if not step.ok and not part.inputs:
            return Ending("failed", step.output)
        said = step.output
    if (part.undo or part.remembers) and not (part.inputs or part.makes or part.calls):
        return Ending("done", said)
    brief = brief_for(context, task, part, progress.done, checked=progress.is_checked)
    needed = [entry for entry in part.inputs if not paths.covers(part.wholes, entry)]
    if unreadable := next((s for s in brief.survey.sources if s.problem and s.path in needed), None):
        return Ending("failed", prompts.render("unreadable", source=unreadable))
    if part.calls and not context.roams:
        ending = consult(context, brief)
        if ending.status != "done" or not (part.has_effect or paths.matching(part.reads, context.files())):
            return ending
        brief = replace(brief, background=f"{brief.background}\n{ending.answer}".strip())
    return solve_with_experience(context, brief)


def _reworded(context: Context, progress: Progress, why: str) -> bool:
    """Rather than give up on a part, ask whoever is there."""
    old = progress.task.text
    text = context.steps.may_ask and context.steps.consult(lambda person: person.rewords(old, why))
    if not text or text == old:
        return False
    progress.replace([Subtask(text)])
    context.steps.forget()  # what was wrong for the old words may be right for these
    return True
