"""Attempts at one task, each from the same files, until the check passes or two have the same effect."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice

from offline_agent.agent import prompts
from offline_agent.agent.candidates import Candidate
from offline_agent.agent.measure import DERIVED
from offline_agent.agent.methods import Method, Trial
from offline_agent.agent.runtime.job import Ending, StopRun
from offline_agent.agent.state import Agent, Brief
from offline_agent.agent.wording import says
from offline_agent.engine import Message
from offline_agent.runs.events import Noted

# Below this share of a budget, a result in hand is worth more than evidence for it.
_RESERVE = 0.3
_TRIES_WITHOUT_A_COLUMN = 4


@dataclass(frozen=True)
class Effort:
    attempts: int
    results: int  # enough of these and it stops looking for agreement
    votes: int  # this many with the same effect end the search


EFFORTS = {"low": Effort(2, 1, 2), "normal": Effort(6, 4, 2), "high": Effort(10, 6, 3)}


@dataclass
class _Search:
    found: list[Candidate] = field(default_factory=list)
    lesson: str = ""  # of the last attempt
    absent: str = ""  # a column that an attempt looked for in vain


def solve(
    agent: Agent,
    brief: Brief,
    methods: Sequence[Method],
    witnesses: Sequence[Candidate] = (),
    on_kept: Callable[[list[int]], None] = lambda steps: None,
) -> Ending:
    """`witnesses` have already run from the same files. They may confirm an attempt, but neither win nor dissent.

    `on_kept` is told the last step of each attempt that had the effect which is kept.
    """
    steps, search = agent.steps, _Search()
    start = steps.head
    try:
        settled = _search(agent, brief, methods, witnesses, search)
    except (KeyboardInterrupt, StopRun):
        if search.found:
            steps.move(search.found[0].step, "the attempt in hand is kept")
        raise
    if settled:
        on_kept([steps.head])
        return Ending("done", settled.answer)
    found, absent = search.found, search.absent
    best = max(found, key=lambda one: one.standing(found), default=None)
    backers = best.backers(found) if best else []
    if absent and (len(backers) < 2 or len({one.method for one in backers}) < len(set(methods))):
        # Refused a column, the model works with another, or makes values up. Only agreement, by every method,
        # shows a real derivation.
        failure = prompts.render("no_such_column", name=absent)
    elif best is None:
        failure = prompts.render("no_attempt_worked", lesson=search.lesson)
    elif _is_guesswork(brief, best, found):
        failure = prompts.render("only_guesses")
    elif best.trial.gave_up:
        failure = best.trial.answer
    else:
        if len(best.backers(found)) < len(found):
            others = [other.trial.answer for other in found if other not in best.backers(found)]
            agent.emit(Noted(text=prompts.render("dissent", answers=list(filter(None, others)))))
        steps.move(best.step, "that attempt is kept")
        on_kept([candidate.step for candidate in best.backers(found)])
        return Ending("done", best.trial.answer, "agreed" if best.is_agreed(found) else "none")
    steps.move(start, "no attempt is kept")
    return Ending("failed", failure)


def _search(
    agent: Agent, brief: Brief, methods: Sequence[Method], witnesses: Sequence[Candidate], search: _Search
) -> Trial | None:
    """Fill `search`, unless one attempt settles the matter by itself."""
    effort = EFFORTS[agent.job.effort] if agent.job.uses("attempts") else Effort(1, 1, 2)
    steps, found = agent.steps, search.found
    start, files_at_start = steps.head, steps.checkpoint
    tried: list[Method] = []
    # Two gain nothing together, since the second mostly copies the first.
    if len(methods) == 1 and effort.votes > 2 and not (witnesses or brief.failure):
        methods[0].together = effort.votes
    for method in islice(cycle(methods), effort.attempts):
        steps.move(start, "for an independent attempt")
        trial = _attempt(agent, brief, method, tried.count(method), search.lesson)
        tried.append(method)
        search.lesson = trial.fault or trial.doubt
        if trial.fault:
            search.absent = search.absent or _absent_column(brief, trial.fault)
        elif (brief.failure and not trial.gave_up) or steps.is_edited:
            return trial  # the check failed before and passes now, or the command is the user's own
        else:
            found.append(Candidate.of(steps, files_at_start, trial, method))
            found += [one for one in witnesses if one not in found and found[-1].backers([one])]
        if found and (_enough(found, effort, method) or agent.meter.share_left < _RESERVE):
            break
        if search.absent and len(tried) >= _TRIES_WITHOUT_A_COLUMN:
            break
    return None


def _attempt(agent: Agent, brief: Brief, method: Method, variant: int, lesson: str) -> Trial:
    """A try in a clean context and, if it goes wrong, repairs with the fault in view, while the fault is a new one."""
    start, faults = agent.steps.head, set()
    messages = method.opening(variant, lesson)
    for _ in range(1 + method.repairs):
        trial = method.play(messages, variant)
        method.together = 1
        if not trial.fault and not trial.gave_up and brief.check and not (seen := brief.check.run()).ok:
            trial = Trial(trial.messages, fault=prompts.render("check_fails", line=brief.check.line, output=seen.text))
        if not trial.fault or _absent_column(brief, trial.fault):
            break
        agent.steps.move(start, "that attempt failed")
        if not trial.messages or trial.fault in faults:
            break
        faults.add(trial.fault)
        messages = (*trial.messages, Message("user", prompts.render("repair", fault=trial.fault)))
    return trial


def _is_guesswork(brief: Brief, best: Candidate, found: Sequence[Candidate]) -> bool:
    """Asked about something that the files do not mention, the model invents, and differently each time."""
    unfounded = brief.wording.asks and not brief.wording.changes and brief.survey.coverage <= 1 / 2
    return unfounded and len(found) > 1 and len(best.backers(found)) == 1


def _absent_column(brief: Brief, fault: str) -> str:
    """The column that a script looked for in vain, if the task asks about it and no file has anything like it."""
    wanted = re.search(r"KeyError: \W*(?:Column not found: )?([\w ]+)|no such column: (?:\w+\.)?([\w ]+)", fault)
    name = (wanted[1] or wanted[2]).replace("_", " ").strip().lower() if wanted else ""
    known = " ".join(source.about for source in brief.survey.sources).replace("_", " ").lower()
    asked = bool(name) and says(brief.task.text, f"{name}s?") and not re.search(rf"\b{name}", known)
    made = says(brief.task.text, f"{name} (?:is(?! in| there)|=|means)|(?:add|new|called|named|columns)\\b.*{name}")
    return name if asked and not made and not says(name, DERIVED) else ""


def _enough(found: Sequence[Candidate], effort: Effort, method: Method) -> bool:
    sure = [candidate for candidate in found if not candidate.trial.doubt]
    if any(len(candidate.backers(found)) >= effort.votes for candidate in sure):
        return True
    return len(sure) >= (effort.results if method.repeatable else 1) or len(found) > effort.results
