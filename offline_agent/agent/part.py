"""One part of the plan: look at the files and the memory, then pick the way to do it."""

import time
from dataclasses import replace

from offline_agent.agent import prompts, wording
from offline_agent.agent.attempts import solve
from offline_agent.agent.dictation import dictated
from offline_agent.agent.explore import explore
from offline_agent.agent.methods import choose
from offline_agent.agent.methods.lookup import Lookup
from offline_agent.agent.methods.remembered import Remembered, may_answer
from offline_agent.agent.outside import consult, reaches_outside
from offline_agent.agent.plan import Task
from offline_agent.agent.premises import false_premise
from offline_agent.agent.remembering.experience import Setting
from offline_agent.agent.remembering.recall import RunMemory
from offline_agent.agent.remembering.repetition import solve_with_experience
from offline_agent.agent.runtime.check import Check, own_tests
from offline_agent.agent.runtime.job import Ending
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.survey import DATA, EDITABLE, bare_survey, survey
from offline_agent.commands.memory import Remember
from offline_agent.memory import Hit, Kind
from offline_agent.runs.events import Noted, Solved

_OF_DOCUMENTS = (
    r"according to|as (?:described|stated|given|specified)|docs|document(?:ation|ed)?|manuals?|handbook"
    r"|guide(?:lines?)?|polic(?:y|ies)|contract|spec(?:ification)?|runbook|regulations?|wiki|look up"
)


def do_part(agent: Agent, so_far: list[Task], already_read: set[str], check: Check | None) -> Ending:
    """The last of these tasks."""
    job, steps, memory = agent.job, agent.steps, _memory(agent)
    *done, task = so_far
    task = task.after(done)
    fact, rest = dictated(task.text)
    if fact and (memory or not rest):
        step = steps.run(Remember(text=fact))
        if not (step.ok and rest):
            return Ending("done" if step.ok else "failed", step.output)
        task = Task(rest, f"{task.background} {fact}".strip())
    words = wording.read(task.text, steps.workspace.files(), task.background)
    outside = reaches_outside(job, task.text)
    if words.needs_network and not outside:
        return Ending("failed", prompts.render("needs_network"))
    roams = (job.loop or agent.decider.model.profile.loop) == "open" or words.explores or not job.uses("guide")
    recalled = memory.bearing_on(task.text, _kinds(task, words, roams)) if memory else []
    facts = [hit.entry.text for hit in recalled if hit.entry.kind == "fact"]
    earlier = " ".join([task.background, *(part.text for part in done), *facts])
    seen = survey(steps, task.text, earlier) if job.uses("survey") else bare_survey(steps)
    seen = seen.model_copy(update={"sources": [source for source in seen.sources if source.path not in already_read]})
    documents = [hit.entry.source for hit in recalled if hit.entry.kind == "passage"]
    known = " ".join([*(f"{source.paths} {source.about}" for source in seen.sources), *documents])
    if not outside and (absent := [name for name in words.missing if name not in known]):
        return Ending("failed", prompts.render("no_such_file", name=absent[0], survey=seen))
    for source in seen.focus(DATA | EDITABLE):
        for note in source.notes:
            agent.emit(Noted(text=f"{source.path}: {note}"))
    check = check or (None if roams or outside else own_tests(job, steps, task.text, agent.emit))
    failure = check.run().text if check and not check.run().ok else ""
    if failure and not words.changes:
        words = replace(words, asks=False)  # "can you look at the tests?" is no mere question while they fail
    brief = Brief(task, words, seen, check, failure, memory.told(recalled) if memory and recalled else "")
    consulted = consult(agent, brief) if outside else brief
    if isinstance(consulted, Ending):
        return consulted
    if not (failure or outside) and job.uses("checks") and (why := false_premise(agent, consulted)):
        return Ending("failed", why)
    return _explore(agent, consulted) if roams else _guide(agent, consulted, recalled)


def _explore(agent: Agent, brief: Brief) -> Ending:
    start = agent.steps.head
    ending = explore(agent, brief)
    if ending.status == "done" and _memory(agent):
        agent.emit(Solved(task=brief.task.text, start=start, steps=[agent.steps.head], setting=Setting().model_dump()))
    return ending


def _guide(agent: Agent, brief: Brief, recalled: list[Hit]) -> Ending:
    methods = choose(agent, brief)
    if not (memory := _memory(agent)):
        return solve(agent, brief, methods)
    if recalled and may_answer(brief, methods):
        ending = solve(agent, brief, [Remembered(agent, brief, memory.cited(recalled))])
        if ending.status == "done" or isinstance(methods[0], Lookup):
            return ending
    passages = [hit for hit in recalled if hit.entry.kind == "passage"]
    if passages and not wording.says(brief.task.text, _OF_DOCUMENTS):
        dropped = [replace(hit, kept=False, why="the answer is worked out from the files") for hit in passages]
        memory.log(brief.task.text, dropped, time.monotonic())
        facts = [hit for hit in recalled if hit not in passages]
        brief = replace(brief, recalled=memory.told(facts) if facts else "")
        methods = choose(agent, brief)
    return solve_with_experience(agent, brief, methods, memory)


def _kinds(task: Task, words: wording.Wording, roams: bool) -> list[Kind]:
    """A manual has a passage near to any task. And shown an old script, a guided attempt copies it, values and all."""
    kinds: list[Kind] = ["fact"]
    if words.asks or wording.says(task.text, _OF_DOCUMENTS):
        kinds.append("passage")
    return [*kinds, "experience"] if roams else kinds


def _memory(agent: Agent) -> RunMemory | None:
    memory = agent.steps.bench.memory
    return memory if isinstance(memory, RunMemory) and memory.on else None
