"""The loop: work through the plan, a part at a time."""

from offline_agent.agent import prompts, wording
from offline_agent.agent.attempts import solve
from offline_agent.agent.delegation import instructions
from offline_agent.agent.explore import explore, opening_size
from offline_agent.agent.job import Ending, Job
from offline_agent.agent.methods import choose
from offline_agent.agent.plan import Task, plan
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import bare_survey, survey
from offline_agent.commands import Finish
from offline_agent.engine import Model
from offline_agent.errors import UserError
from offline_agent.runs.events import Noted, Planned

_ROOM_TO_WORK = 600


def work(agent: Agent) -> Ending:
    job = agent.job
    given = [instructions(agent, goal) for goal in job.goals]
    goals, already_read = [goal.text for goal in given], {path for goal in given for path in goal.paths}
    tasks = [task for goal in goals for task in plan(goal)] if job.uses("plan") else [Task("\n".join(goals))]
    endings: list[Ending] = []
    revised = False
    while (current := len(endings)) < len(tasks):
        agent.emit(Planned(tasks=[task.text for task in tasks], current=current))
        ending = _do(agent, tasks, current, already_read)
        if ending.status == "done":
            endings.append(ending)
        elif not revised and current + 1 < len(tasks) and len(job.goals) == 1:
            # The split may have cut one piece of work in two.
            tasks[current : current + 2] = [tasks[current].joined(tasks[current + 1])]
            revised = True
        else:
            where = f"Part {current + 1} of {len(tasks)} failed. " if len(tasks) > 1 else ""
            return Ending(ending.status, where + ending.answer)
    return _finish(agent, endings)


def require_fit(job: Job, model: Model) -> None:
    size = opening_size(job, model)
    if size + _ROOM_TO_WORK > model.context:
        raise UserError(
            f"The goal and instructions take {size} tokens, which leaves no room in a context of {model.context}: "
            "shorten the goal, put its details in a file, or raise --context."
        )


def _do(agent: Agent, tasks: list[Task], current: int, already_read: set[str]) -> Ending:
    task, steps = tasks[current].after(tasks[current - 1]) if current else tasks[0], agent.steps
    words = wording.read(task.text, steps.workspace.files(), task.background)
    if words.needs_network:
        return Ending("failed", prompts.render("needs_network"))
    earlier = " ".join([task.background, *(done.text for done in tasks[:current])])
    seen = survey(steps, task.text, earlier) if agent.job.uses("survey") else bare_survey(steps)
    seen = seen.model_copy(update={"sources": [source for source in seen.sources if source.path not in already_read]})
    if absent := [name for name in words.missing if not any(name in source.about for source in seen.sources)]:
        return Ending("failed", prompts.render("no_such_file", name=absent[0], survey=seen))
    brief = Brief(task, words, seen, agent.check if current == len(tasks) - 1 else None)
    for source in seen.focus(frozenset({"table"})):
        for note in source.notes:
            agent.emit(Noted(text=f"{source.path}: {note}"))
    if agent.decider.model.profile.loop == "open" or not agent.job.uses("guide"):
        return explore(agent, brief)
    return solve(agent, brief, choose(agent, brief))


def _finish(agent: Agent, endings: list[Ending]) -> Ending:
    """The answer is what was printed or read, and the changes are told from the diff: the model restates neither."""
    changes = agent.steps.workspace.changes(agent.steps.checkpoint)
    answers = [ending.answer for ending in endings if ending.answer]
    answer = "\n".join(answers) or prompts.render("changes", changes=changes)
    if not agent.steps.has_finished:
        agent.steps.run(Finish(answer=answer))
    return Ending("done", answer, "agreed" if all(ending.evidence == "agreed" for ending in endings) else "none")
