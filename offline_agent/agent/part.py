"""One part of the plan: look at the files, then pick the way to do it."""

from dataclasses import replace

from offline_agent.agent import prompts, wording
from offline_agent.agent.attempts import solve
from offline_agent.agent.check import Check
from offline_agent.agent.explore import explore
from offline_agent.agent.job import Ending
from offline_agent.agent.methods import choose
from offline_agent.agent.plan import Task
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import DATA, EDITABLE, bare_survey, survey
from offline_agent.runs.events import Noted


def do_part(agent: Agent, so_far: list[Task], already_read: set[str], check: Check | None) -> Ending:
    """The last of these tasks."""
    job, steps = agent.job, agent.steps
    *done, task = so_far
    task = task.after(done[-1]) if done else task
    words = wording.read(task.text, steps.workspace.files(), task.background)
    if words.needs_network:
        return Ending("failed", prompts.render("needs_network"))
    earlier = " ".join([task.background, *(part.text for part in done)])
    seen = survey(steps, task.text, earlier) if job.uses("survey") else bare_survey(steps)
    seen = seen.model_copy(update={"sources": [source for source in seen.sources if source.path not in already_read]})
    if absent := [name for name in words.missing if not any(name in source.about for source in seen.sources)]:
        return Ending("failed", prompts.render("no_such_file", name=absent[0], survey=seen))
    for source in seen.focus(DATA | EDITABLE):
        for note in source.notes:
            agent.emit(Noted(text=f"{source.path}: {note}"))
    failure = check.run().text if check and not check.run().ok else ""
    if failure and not words.changes:
        words = replace(words, asks=False)  # "can you look at the tests?" is no mere question while they fail
    brief = Brief(task, words, seen, check, failure)
    if (job.loop or agent.decider.model.profile.loop) == "open" or words.explores or not job.uses("guide"):
        return explore(agent, brief)
    return solve(agent, brief, choose(agent, brief))
