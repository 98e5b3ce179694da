"""The loop: work through the plan, a part at a time."""

from offline_agent.agent import prompts
from offline_agent.agent.delegation import instructions
from offline_agent.agent.explore import opening_size
from offline_agent.agent.job import Ending, Job
from offline_agent.agent.part import do_part
from offline_agent.agent.plan import Task, plan
from offline_agent.agent.state import Agent
from offline_agent.commands import Finish
from offline_agent.engine import Model
from offline_agent.errors import UserError
from offline_agent.runs.events import Planned

_ROOM_TO_WORK = 600


def work(agent: Agent) -> Ending:
    job, check = agent.job, agent.check
    given = [instructions(agent, goal) for goal in job.goals]
    goals, already_read = [goal.text for goal in given], {path for goal in given for path in goal.paths}
    files = agent.steps.workspace.files()
    tasks = [task for goal in goals for task in plan(goal, files)] if job.uses("plan") else [Task("\n".join(goals))]
    # Of several parts, none can be held to the check alone.
    checked = 0 if len(tasks) == 1 else None
    endings: list[Ending] = []
    revised = False
    while (current := len(endings)) < len(tasks):
        agent.emit(Planned(tasks=[task.text for task in tasks], current=current))
        ending = do_part(agent, tasks[: current + 1], already_read, check if current == checked else None)
        if ending.status == "done":
            endings.append(ending)
        elif not revised and current + 1 < len(tasks) and len(goals) == 1:
            # The split may have cut one piece of work in two.
            tasks[current : current + 2] = [tasks[current].joined(tasks[current + 1])]
            revised = True
        else:
            where = f"Part {current + 1} of {len(tasks)} failed. " if len(tasks) > 1 else ""
            return Ending(ending.status, where + ending.answer)
        if len(endings) == len(tasks) and check and not check.run().ok:
            checked = len(tasks)
            tasks.append(Task(prompts.render("make_check_pass"), " ".join(goals)))
    return _finish(agent, endings)


def require_fit(job: Job, model: Model) -> None:
    size = opening_size(job, model)
    if size + _ROOM_TO_WORK > model.context:
        raise UserError(
            f"The goal and instructions take {size} tokens, which leaves no room in a context of {model.context}: "
            "shorten the goal, put its details in a file, or raise --context."
        )


def _finish(agent: Agent, endings: list[Ending]) -> Ending:
    """The answer is what was printed or read, and the changes are told from the diff: the model restates neither."""
    changes = agent.steps.workspace.changes(agent.steps.checkpoint)
    answers = [ending.answer for ending in endings if ending.answer]
    answer = "\n".join(answers) or prompts.render("changes", changes=changes)
    if not agent.steps.has_finished:
        agent.steps.run(Finish(answer=answer))
    return Ending("done", answer, "agreed" if all(ending.evidence == "agreed" for ending in endings) else "none")
