import subprocess
import sys
import threading

import pytest

import offline_agent
from offline_agent import Agent, Ended, Run, Started, Stepped, UserError
from offline_agent.commands import Finish, WriteFile

A, B = WriteFile(path="a.txt", content="a\n"), WriteFile(path="b.txt", content="b\n")
DONE = Finish(answer="done")


@pytest.fixture
def agent(script, any_sandbox):
    return lambda *replies, **options: script(*replies) and Agent(sandbox=any_sandbox, memory=False, **options)


def test_importing_the_package_imports_nothing_else():
    code = "import sys, offline_agent; print([m for m in sys.modules if m.startswith(('offline_agent.', 'pydantic'))])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_every_public_name_is_there_and_no_other():
    assert all(getattr(offline_agent, name) for name in offline_agent.__all__)
    assert not hasattr(offline_agent, "Job")


def test_a_run_reaches_the_folder_only_when_applied_and_can_be_undone(agent, folder):
    with agent(A, B, DONE) as working:
        run = working.run("work", folder)
    assert (run.result.status, run.result.applied, list(folder.iterdir())) == ("done", False, [])
    assert "+++ b/a.txt" in run.diff()
    assert run.apply("a.txt") == {} and [path.name for path in folder.iterdir()] == ["a.txt"]
    assert run.apply() == {} and Run("last").result.applied
    (folder / "b.txt").write_text("mine")
    assert list(run.undo()) == ["b.txt"] and [path.read_text() for path in folder.iterdir()] == ["mine"]


def test_events_come_as_they_happen_and_the_last_can_be_applied(agent, folder):
    kinds = []
    with agent(A, DONE) as working:
        for event in working.stream("work", folder):
            kinds.append(type(event))
            if isinstance(event, Started):
                with pytest.raises(UserError, match="still going"):
                    _ = Run(event.run_id).result
                with pytest.raises(UserError, match="another goal"):
                    working.run("more", folder)
            elif isinstance(event, Ended):
                Run(event.result.run_id).apply()
    assert kinds == [type(event) for event in Run("last").events] and kinds.count(Stepped) == 2
    assert (folder / "a.txt").exists()


def test_leaving_the_loop_interrupts_the_run_and_keeps_its_work(agent, folder):
    threads = threading.active_count()
    with agent(A, B, DONE) as working:
        for event in working.stream("work", folder):
            if isinstance(event, Stepped):
                break
        result = Run("last").result
        assert (result.status, [change.path for change in result.changes]) == ("interrupted", ["a.txt"])
        assert threading.active_count() == threads


def test_closing_ends_a_stream_that_was_left_open(agent, folder):
    with agent(A, DONE) as working:
        events = working.stream("work", folder)
        next(events)
    assert Run("last").result.status == "interrupted"
    with pytest.raises(UserError, match="closed"):
        working.run("work", folder)


def test_ctrl_c_reaches_the_caller(agent, folder):
    def press(_):
        raise KeyboardInterrupt

    with agent(A, press) as working, pytest.raises(KeyboardInterrupt):
        working.run("work", folder)
    assert Run("last").result.status == "interrupted"


def test_an_own_command_runs_only_with_a_yes(agent, folder):
    rung = []

    def ring(bell: str) -> None:
        """Ring a bell."""
        rung.append(bell)

    calls = ['{"command": "ring", "bell": "fire"}', '{"command": "ring", "bell": "door"}']
    with agent(*calls, DONE, commands=[ring], approve=lambda _, given: given["bell"] == "door") as working:
        assert working.run("work", folder).result.status == "done"
    assert rung == ["door"]
    with pytest.raises(UserError, match="approve="):
        agent(commands=[ring])


@pytest.mark.parametrize("options", [{"sandbox": "host"}, {"max_steps": 0}, {"threads": -1}, {"model": "no-such"}])
def test_wrong_settings_are_refused_at_once(options):
    with pytest.raises(UserError):
        Agent(**options)
