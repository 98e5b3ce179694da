"""From a goal to a diff. `runtime/run.py` is the way in, and `loop.py` the place to start reading."""

from offline_agent.agent.runtime.job import MECHANISMS, Budget, Job, Person, Verdict
from offline_agent.agent.runtime.run import replay_job, run_job

__all__ = ["MECHANISMS", "Budget", "Job", "Person", "Verdict", "replay_job", "run_job"]
