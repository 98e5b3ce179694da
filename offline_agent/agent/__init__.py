"""From a goal to a diff. `run.py` is the way in."""

from offline_agent.agent.runtime.job import MECHANISMS, Budget, Job, Person, Verdict
from offline_agent.agent.runtime.run import replay_job, run_job

__all__ = ["MECHANISMS", "Budget", "Job", "Person", "Verdict", "replay_job", "run_job"]
