"""Attempts at one task, each from the same files, until the check passes or two have the same effect."""

from collections.abc import Sequence
from dataclasses import dataclass

from offline_agent.agent import prompts
from offline_agent.agent.job import Ending
from offline_agent.agent.methods import Method, Trial
from offline_agent.agent.state import Agent, Brief
from offline_agent.engine import Message

# Below this share of a budget, a result in hand is worth more than evidence for it.
_RESERVE = 0.3


@dataclass(frozen=True)
class Effort:
    attempts: int
    results: int  # enough of these and it stops looking for agreement
    votes: int  # this many with the same effect end the search


EFFORTS = {"low": Effort(2, 1, 2), "normal": Effort(4, 3, 2), "high": Effort(8, 6, 3)}


@dataclass(frozen=True)
class _Candidate:
    step: int
    checkpoint: str
    trial: Trial

    def agrees(self, other: "_Candidate") -> bool:
        ours, theirs = self.trial.facts, other.trial.facts
        alike = ours == theirs or bool(ours and theirs and (ours < theirs or theirs < ours) and len(ours ^ theirs) < 4)
        return self.checkpoint == other.checkpoint and self.trial.gave_up == other.trial.gave_up and alike


def solve(agent: Agent, brief: Brief, methods: Sequence[Method]) -> Ending:
    effort = EFFORTS[agent.job.effort] if agent.job.uses("attempts") else Effort(1, 1, 2)
    steps, start = agent.steps, agent.steps.head
    found: list[_Candidate] = []
    tried: list[Method] = []
    lesson = ""
    for number in range(effort.attempts):
        steps.move(start, "for an independent attempt")
        method = methods[number % len(methods)]
        trial = _attempt(agent, brief, method, tried.count(method), lesson)
        tried.append(method)
        if trial.fault:
            lesson = trial.fault
        elif brief.check and not brief.check.before.ok and not trial.gave_up:
            return Ending("done", trial.answer)
        else:
            lesson = trial.doubt
            found.append(_Candidate(steps.head, steps.checkpoint, trial))
        if found and (_enough(found, effort, method) or agent.meter.share_left < _RESERVE):
            break
    if not found:
        return Ending("failed", prompts.render("no_attempt_worked", lesson=lesson))
    best = max(found, key=lambda candidate: (not candidate.trial.doubt, _votes(candidate, found)))
    if best.trial.gave_up:
        steps.move(start, "the task cannot be done")
        return Ending("failed", best.trial.answer)
    steps.move(best.step, "that attempt is kept")
    agreed = _votes(best, found) > max(1, len(found) / 2) and not best.trial.doubt
    return Ending("done", best.trial.answer, "agreed" if agreed else "none")


def _attempt(agent: Agent, brief: Brief, method: Method, variant: int, lesson: str) -> Trial:
    """A try in a clean context and, if it goes wrong, one more with the fault in view."""
    start = agent.steps.head
    messages = method.opening(variant, lesson)
    for repair in (False, True):
        trial = method.play(messages, variant, repair)
        if not trial.fault and not trial.gave_up and brief.check and not (seen := brief.check.run()).ok:
            trial = Trial(trial.messages, fault=prompts.render("check_fails", line=brief.check.line, output=seen.text))
        if not trial.fault:
            break
        agent.steps.move(start, "that attempt failed")
        if not trial.messages:
            break
        messages = (*trial.messages, Message("user", prompts.render("repair", fault=trial.fault)))
    return trial


def _votes(candidate: _Candidate, found: Sequence[_Candidate]) -> int:
    return sum(candidate.agrees(other) for other in found)


def _enough(found: Sequence[_Candidate], effort: Effort, method: Method) -> bool:
    sure = [candidate for candidate in found if not candidate.trial.doubt]
    if any(_votes(candidate, found) >= effort.votes for candidate in sure):
        return True
    return len(sure) >= (effort.results if method.repeatable else 1) or len(found) > effort.results
