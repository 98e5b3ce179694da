"""The loop: work through the plan, a part at a time."""

from offline_agent.agent import prompts
from offline_agent.agent.delegation import instructions
from offline_agent.agent.explore import opening_size
from offline_agent.agent.part import do_part
from offline_agent.agent.plan import Task, plan
from offline_agent.agent.runtime.check import Check
from offline_agent.agent.runtime.job import Advice, Ending, Job
from offline_agent.agent.runtime.progress import Progress
from offline_agent.agent.runtime.retrace import Retracer
from offline_agent.agent.runtime.sitting import Run
from offline_agent.agent.runtime.standing import with_standing_instructions
from offline_agent.agent.runtime.steps import Stepper
from offline_agent.agent.state import Agent
from offline_agent.commands import Finish
from offline_agent.engine import Model
from offline_agent.errors import UserError

_OUR_WORDS, _ROOM_TO_WORK = 300, 600  # in tokens


def work(run: Run, model: Model, steps: Stepper, check: Check | None) -> Ending:
    job, events = with_standing_instructions(run.job, steps.workspace, model, run.emit), run.events
    retracer = Retracer(job, model, run.meter, run.person, run.emit)
    agent = Agent(job, steps, retracer, check, run.meter, run.emit)
    given = [instructions(agent, goal) for goal in job.goals]
    goals, already_read = [goal.text for goal in given], {path for goal in given for path in goal.paths}
    if progress := Progress.logged(events):
        changed = steps.workspace.changed_meanwhile
        continued = retracer.retrace(steps, events, "to take the part up again", premise_changed=changed)
    else:
        progress, continued = _first_plan(agent, goals), False
    while not progress.is_complete:
        agent.emit(progress.event(steps.head, continued=continued))
        its_check = check if progress.current == progress.checked else None
        try:
            ending = do_part(agent, progress.tasks[: progress.current + 1], already_read, its_check)
        except Advice as advice:
            progress.advise(advice.text)
            continued = retracer.retrace(steps, events, "to follow your advice", premise_changed=True)
            continue
        retracer.end_part()
        continued = False
        if ending.status == "done":
            progress.advance(ending)
        elif not (len(goals) == 1 and progress.join_next()) and not _reworded(agent, progress, ending.answer):
            where = f"Part {progress.current + 1} of {len(progress.tasks)} failed. " * (len(progress.tasks) > 1)
            return Ending(ending.status, where + ending.answer)
        if progress.is_complete and check and not check.run().ok:
            progress.add_checked(Task(prompts.render("make_check_pass"), " ".join(goals)))
    return _finish(agent, progress)


def require_fit(job: Job, model: Model) -> None:
    # Counting waits for the model to load, so it is done only where it could matter. A token is at least a byte.
    given = "".join([*job.goals, job.role or "", job.instructions])
    if len(given.encode(errors="replace")) + _OUR_WORDS + _ROOM_TO_WORK <= model.context:
        return
    size = opening_size(job, model)
    if size + _ROOM_TO_WORK > model.context:
        raise UserError(
            f"The goal and instructions take {size} tokens, which leaves no room in a context of {model.context}: "
            "shorten the goal, put its details in a file, or raise --context."
        )


def _first_plan(agent: Agent, goals: list[str]) -> Progress:
    job, files = agent.job, agent.steps.workspace.files()
    tasks = [task for goal in goals for task in plan(goal, files)] if job.uses("plan") else [Task("\n".join(goals))]
    if job.edit_plan or (job.approve == "each" and len(tasks) > 1):
        planned = {task.text: task for task in tasks}
        edited = agent.steps.consult(lambda person: person.edits_plan([task.text for task in tasks]))
        tasks = [planned.get(text, Task(text, tasks[0].background)) for text in edited]
    tasks = [Task(task.text, f"{job.background} {task.background}".strip()) for task in tasks]
    # Of several parts, none can be held to the check alone.
    return Progress(tasks, checked=0 if len(tasks) == 1 else None)


def _reworded(agent: Agent, progress: Progress, why: str) -> bool:
    """Rather than give up on a part, ask whoever is there."""
    text = agent.steps.may_ask and agent.steps.consult(lambda person: person.rewords(progress.text, why))
    if not text or text == progress.text:
        return False
    progress.reword(text)
    agent.steps.forget()  # what was wrong for the old words may be right for these
    return True


def _finish(agent: Agent, progress: Progress) -> Ending:
    """The answer is what was printed or read, and the changes are told from the diff: the model restates neither."""
    changes = agent.steps.workspace.changes(agent.steps.checkpoint, agent.steps.origin)
    answer = "\n".join(filter(None, progress.answers)) or prompts.render("changes", changes=changes)
    if not agent.steps.has_finished:
        agent.steps.run(Finish(answer=answer))
    return Ending("done", answer, "agreed" if progress.agreed else "none")
