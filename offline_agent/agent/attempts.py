"""Attempts at one part, each from the same files, until the check passes, two agree, or a cause keeps coming back."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice

from offline_agent import review
from offline_agent.agent import paths, prompts
from offline_agent.agent.actions import Action, Attempt
from offline_agent.agent.candidates import Candidate
from offline_agent.agent.context import Brief, Context
from offline_agent.agent.examples import Examples
from offline_agent.agent.runtime.job import Ending, ResultTaken, StopRun
from offline_agent.agent.verify import compared, off_target, twins, unedited, unmade, unmoved, vanished
from offline_agent.engine import Message
from offline_agent.runs.events import Noted, Proposed

# Below this share of a budget, a result in hand is worth more than evidence for it.
_RESERVE = 0.3
_SAME_FAULT, _LINES_PROPOSED = 3, 24
_SIGNS = (vanished, off_target, twins, unmade, unmoved, unedited)
_MISSING_LIBRARY = re.compile(r"No module named '(\w+)|Missing optional dependency '(\w+)")
_MISSING_COLUMN = re.compile(r"KeyError: \W*(?:Column not found: )?([\w ]+)|no such column: (?:\w+\.)?([\w ]+)")


@dataclass(frozen=True)
class Effort:
    attempts: int
    results: int  # enough of these and it stops looking for agreement
    votes: int  # this many with the same effect end the search
    checks: int  # the most attempts after the first sound result, apart from doubtful ones. Twice that in a tie
    failures: int  # this many failed replies, repairs included, end a search that has no result and no check to go by


EFFORTS = {"low": Effort(2, 1, 2, 0, 4), "normal": Effort(6, 5, 2, 2, 6), "high": Effort(10, 6, 3, 9, 20)}


class Attempts:
    def __init__(self, context: Context, brief: Brief, actions: Sequence[Action]) -> None:
        self._context, self._brief, self._actions, self._steps = context, brief, actions, context.steps
        self._effort = EFFORTS[context.job.effort] if context.job.uses("attempts") else Effort(1, 1, 2, 0, 2)
        self._start, self._files_at_start = context.steps.head, context.steps.checkpoint
        self._examples = Examples(context, brief)
        self._found: list[Candidate] = []
        self._faults: list[str] = []
        self._failures = 0
        self._proposed = 0  # the step that was shown as a first result
        self._told: set[str] = set()

    def run(self, witnesses: Sequence[Candidate], on_kept: Callable[[list[int]], None]) -> Ending:
        """`witnesses` have already run from the same files. They may confirm an attempt, but neither win nor dissent.

        `on_kept` is told the last step of each attempt that had the effect which is kept.
        """
        try:
            settled = self._search(witnesses)
        except ResultTaken:
            settled, self._found = None, [next(one for one in self._found if one.step == self._proposed)]
        except (KeyboardInterrupt, StopRun):
            if self._found:
                self._steps.move(self._found[0].step, "the attempt in hand is kept")
                self._tell(self._found[0].trial)
            raise
        finally:
            self._context.decider.offers_a_result = False
        if settled:
            if not settled.gave_up:
                self._tell(settled)
                on_kept([self._steps.head])
            return Ending("failed" if settled.gave_up else "done", settled.answer)
        found = self._found
        best = max(found, key=lambda one: one.standing(found), default=None)
        if best is None or best.trial.gave_up or (self._absent_column() and not best.is_agreed(found)):
            self._steps.move(self._start, "no attempt is kept")
            return Ending("failed", best.trial.answer) if best and best.trial.gave_up else self._without_result()
        backers = best.backers(found)
        if others := [other.trial.answer for other in found if other.step not in {one.step for one in backers}]:
            dissent = prompts.render("dissent", same=len(backers), count=len(others), answers=[*filter(None, others)])
            self._context.emit(Noted(text=dissent))
        if part := _confirmed_part(best, backers):
            self._context.emit(Noted(text=prompts.render("partly_agreed", answer=part)))
        self._tell(best.trial)
        if best.trial.doubt:
            self._context.emit(Noted(text=prompts.render("in_doubt", doubt=best.trial.doubt)))
        self._steps.move(best.step, "that is the result to review")
        on_kept([candidate.step for candidate in backers])
        # Every attempt has the table from one reader, so none has checked what that reader had to guess.
        guessed = [column for source in self._brief.survey.sources for column in source.guessed]
        agreed = best.is_agreed(found) and not any(column in one.trial.code for one in backers for column in guessed)
        return Ending("done", best.trial.answer, "agreed" if agreed else "none")

    def _search(self, witnesses: Sequence[Candidate]) -> Attempt | None:
        """Collect results, unless one attempt settles the matter by itself."""
        steps, found, checks = self._steps, self._found, 0
        tried: list[Action] = []
        lessons: dict[Action, str] = {}  # an error of pandas would only mislead a query
        for action in islice(cycle(self._actions), self._effort.attempts):
            steps.move(self._start, "for an independent attempt")
            trial = self._attempt(action, tried.count(action), lessons.get(action, ""))
            tried.append(action)
            if trial.is_skipped:
                continue
            checks += bool(self._proposed and not trial.doubt)
            lessons[action] = trial.fault or trial.doubt
            if trial.fault:
                self._faults.append(trial.fault)
            elif trial.is_final or steps.is_edited or (self._brief.failure and not (trial.gave_up or trial.doubt)):
                return trial  # or the command is the user's own, or what failed before passes now
            else:
                found.append(Candidate.of(self._files_at_start, trial, action))
                found += [one for one in witnesses if one not in found and found[-1].backers([one])]
            if (self._is_enough(action) if found else self._is_stuck()) or 0 < self._most_checks() <= checks:
                break
            if not (self._proposed or trial.fault or trial.doubt or trial.gave_up):
                self._propose(trial)
        return None

    def _most_checks(self) -> int:
        """More while sound results differ, and nothing decides between them."""
        sure = [one for one in self._found if not one.trial.doubt]
        is_tied = len({one.step for one in sure}) > 1 and not any(
            one.trial.wins_ties or len(one.backers(sure)) > 1 for one in sure
        )
        return self._effort.checks * (1 + is_tied)

    def _propose(self, trial: Attempt) -> None:
        context, steps, shown = self._context, self._steps, []
        if steps.is_watched and steps.checkpoint != self._files_at_start:
            shown = [line.text for line in review.shares(compared(context, self._files_at_start), _LINES_PROPOSED)]
        self._tell(trial)
        self._proposed, context.decider.offers_a_result = steps.head, True
        context.emit(Proposed(step=steps.head, answer=trial.answer, changes="\n".join(shown)))

    def _tell(self, trial: Attempt) -> None:
        for remark in trial.remarks:
            if remark not in self._told:
                self._told.add(remark)
                self._context.emit(Noted(text=remark))

    def _attempt(self, action: Action, variant: int, lesson: str) -> Attempt:
        """A try in a clean context. Until a result is in hand, a new fault is shown to the model for repair."""
        brief, remarks, faults = self._brief, self._context.remarks, set()
        messages = action.opening(variant, lesson)
        for _ in range(1 + action.repairs * (not self._proposed)):
            remarks.clear()
            trial = replace(action.play(messages, variant), remarks=tuple(remarks))
            if not (trial.fault or trial.gave_up or trial.is_skipped):
                trial = self._checked(trial)
            if not trial.fault:
                break
            self._failures += 1
            self._steps.move(self._start, "that attempt failed")
            if not trial.messages or trial.fault in faults or _is_absent(brief, trial.fault):
                break
            faults.add(trial.fault)
            messages = (*trial.messages, Message("user", prompts.render("repair", fault=trial.fault)))
        return trial

    def _checked(self, trial: Attempt) -> Attempt:
        check, tests = self._brief.check, self._brief.tests
        if check and not (seen := check.run()).ok:
            return Attempt(trial.messages, fault=prompts.render("check_fails", line=check.line, output=seen.text))
        # The folder's own tests may be about something else, or describe the behaviour that is to change.
        if tests and not (seen := tests.run()).ok:
            return replace(trial, doubt=prompts.render("check_fails", line=tests.line, output=seen.text))
        if self._context.job.uses("checks") and not trial.doubt:
            given = self._context, self._brief, self._files_at_start
            doubt = next(filter(None, (sign(*given) for sign in _SIGNS)), "")
            return replace(trial, doubt=doubt) if doubt else self._examples.tried(trial)
        return trial

    def _is_enough(self, action: Action) -> bool:
        found, effort, job = self._found, self._effort, self._context.job
        if self._context.meter.share_left < _RESERVE or any(one.is_agreed(found, effort.votes) for one in found):
            return True
        sure = [one for one in found if not one.trial.doubt]
        if not sure and any(found[-1].shares_a_doubt_with(one) for one in found[:-1]):
            return True
        insists, first = action.is_repeatable and (job.require_evidence or job.effort == "high"), self._actions[0]
        compares = action.is_compared or first.is_compared or insists
        results = effort.results if insists else min(effort.results, first.most_results)
        return len(sure) >= (results if compares else 1) or len(found) >= results + compares

    def _is_stuck(self) -> bool:
        """More of the same will not help. A failing check is the exception: it says the same of every wrong fix."""
        causes = Counter(prompts.gist(fault) for fault in self._faults)
        lacking = sum(bool(_MISSING_LIBRARY.search(fault) or _is_absent(self._brief, fault)) for fault in self._faults)
        is_rambling = causes[prompts.render("cut_off")] > 1  # each such reply takes as long as a whole task
        is_lost = max(causes.values()) >= _SAME_FAULT or self._failures >= self._effort.failures
        return lacking > 1 or ((is_rambling or is_lost) and not self._brief.failure)

    def _absent_column(self) -> str:
        """One that the question names, or that several attempts have needed to work the answer out."""
        if asked := next(filter(None, (_is_absent(self._brief, fault) for fault in self._faults)), ""):
            return asked
        needed = Counter(filter(None, (_lacking(self._brief, fault) for fault in self._faults)))
        return next((name for name, times in needed.items() if times > 1), "")

    def _without_result(self) -> Ending:
        faults = self._faults
        if name := self._absent_column():
            return Ending("failed", prompts.render("no_such_column", name=name))
        if library := next(filter(None, map(_MISSING_LIBRARY.search, faults)), None):
            return Ending("failed", prompts.render("no_library", name=library[1] or library[2]))
        if all(prompts.gist(fault) == prompts.render("nothing_changed") for fault in faults):
            endings = [action.unchanged(len(faults)) for action in self._actions]
            return max(endings, key=lambda ending: ending.status == "done")
        cause, times = Counter(prompts.gist(fault, 2) for fault in reversed(faults)).most_common(1)[0]
        return Ending("failed", prompts.render("no_attempt_worked", cause=cause, times=times))


def _confirmed_part(best: Candidate, backers: Sequence[Candidate]) -> str:
    """An attempt that says "Oslo" backs "Oslo, 12", but says nothing of the 12."""
    others = [one.trial for one in backers if one.step != best.step]
    return others[0].answer if others and all(one.facts < best.trial.facts for one in others) else ""


def _is_absent(brief: Brief, fault: str) -> str:
    """A column that is lacking, if the question names it."""
    name, asked = _lacking(brief, fault), f" {' '.join(paths.tokens(brief.part.task.lower()))} "
    return name if f" {name} " in asked else ""


def _lacking(brief: Brief, fault: str) -> str:
    """The column that a script looked for in vain to answer a question, if no file has anything like it."""
    if brief.part.has_effect or not (wanted := _MISSING_COLUMN.search(fault)):
        return ""
    name = (wanted[1] or wanted[2]).replace("_", " ").strip().lower()
    known = " ".join(source.about for source in brief.survey.sources).replace("_", " ").lower()
    return "" if re.search(rf"\b{name}", known) else name
