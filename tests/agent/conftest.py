from dataclasses import dataclass
from functools import partial

import pytest

from offline_agent.agent import Job, Person, run_job
from offline_agent.runs.events import Noted
from offline_agent.runs.log import History
from offline_agent.runs.result import Result
from offline_agent.runs.store import RunStore
from offline_agent.sandbox import SandboxSpec
from tests.scripted import CUT_OFF, ScriptedModel


@dataclass
class Ran:
    result: Result
    model: ScriptedModel
    history: History

    def told(self, turn):
        """The last thing that the model read before its reply of that number."""
        return self.model.requests[turn].messages[-1].text

    @property
    def notes(self):
        return " ".join(event.text for event in self.history.events if isinstance(event, Noted))

    @property
    def commands(self):
        return [step.command["command"] for step in self.history.steps.values()]


@pytest.fixture
def files(folder):
    def write(contents):
        for name, content in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write


@pytest.fixture
def run(folder, any_sandbox):
    def run(goal, *replies, loop="open", context=4096, person=None, **options):
        model = ScriptedModel(*replies, loop=loop, context=context)
        goals = (goal,) if isinstance(goal, str) else tuple(goal)
        job = Job(goals, folder, **{"sandbox": SandboxSpec(kind=any_sandbox), "apply": "yes"} | options)
        result = run_job(job, model, person or Person())
        return Ran(result, model, RunStore().find(result.run_id).history())

    return run


@pytest.fixture
def guided(run):
    return partial(run, loop="guided")


@pytest.fixture
def typed(guided):
    """For a very short file, the first attempt writes it whole. Here that one fails, and the typed edit is kept."""

    def typed(goal, *replies):
        first = next(at for at, reply in enumerate(replies) if str(reply).startswith('{"command"'))
        return guided(goal, *replies[:first], CUT_OFF, *replies[first:], effort="low")

    return typed
