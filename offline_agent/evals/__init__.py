"""Measuring an agent: suites of tasks, hidden judges, a runner that resumes, and the figures."""

from offline_agent.evals.results import Results, Trial
from offline_agent.evals.runner import Assignment, Contender, Solver, SuiteReport, run_suite
from offline_agent.evals.suites import load_suite, sample, select
from offline_agent.evals.summary import Share, Summary, summarise
from offline_agent.evals.task import Task

__all__ = [
    "Assignment",
    "Contender",
    "Results",
    "Share",
    "Solver",
    "SuiteReport",
    "Summary",
    "Task",
    "Trial",
    "load_suite",
    "run_suite",
    "sample",
    "select",
    "summarise",
]
