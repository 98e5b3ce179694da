import os
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.runs.events import LOG_VERSION, Noted, Started
from offline_agent.runs.store import RunStore
from offline_agent.runs.summary import listing_of
from offline_agent.workspace import Workspace


@pytest.fixture
def make(folder):
    def make(days_old=0, applied=False):
        with RunStore().new() as run:
            with closing(Workspace.create(folder, run.checkpoints)) as workspace:
                (workspace.root / run.id).write_bytes(os.urandom(10_000))
                checkpoint = workspace.checkpoint()
            details = {
                "goals": [],
                "workspace": "",
                "model": None,
                "sandbox": "",
                "check": None,
                "exclude": [],
                "seed": 0,
            }
            run.append(Started(at=datetime.now(UTC), run_id=run.id, **details))
            if applied:
                workspace.apply(checkpoint)
        os.utime(run.log, (time.time() - days_old * 86400,) * 2)
        return run

    return make


def test_runs_expire_by_age_but_never_one_that_an_undo_needs(make, folder):
    old, _, applied = make(31), make(29), make(400, applied=True)
    collected = RunStore().collect()
    assert (collected.removed, [kept.run for kept in collected.applied]) == ([old.id], [applied])
    Workspace.open(applied.checkpoints).undo()
    assert not list(folder.iterdir())


def test_a_run_that_lost_a_stored_copy_is_listed_as_damaged(make):
    run = make(applied=True)
    assert listing_of(run)["status"] != "damaged"
    next((run.checkpoints / "objects").iterdir()).unlink()
    listed = listing_of(run)
    assert (listed["status"], listed["applied"]) == ("damaged", True) and run.id in listed["answer"]


def test_past_the_size_the_oldest_go_first_and_todays_stay(make):
    oldest, older, _ = make(5), make(3), make(0)
    assert RunStore().collect(max_size=25_000).removed == [oldest.id]
    assert RunStore().collect(max_size=1).removed == [older.id]


def test_a_run_in_use_is_left_alone(make):
    with make(100).held():
        assert RunStore().collect().removed == []


def test_a_line_cut_off_by_a_kill_is_passed_over_and_then_mended(make):
    run = make()
    with run.log.open("ab") as log:
        log.write(b'{"event": "no')
    assert len(run.history().events) == 1
    run.append(Noted(text="later"))
    assert run.history().events[1:] == [Noted(text="later")]


def test_a_log_from_a_newer_release_is_refused_and_never_collected(make):
    run = make()
    run.log.write_text(run.log.read_text().replace(f'"version": {LOG_VERSION}', f'"version": {LOG_VERSION + 1}'))
    os.utime(run.log, (0, 0))
    with pytest.raises(UserError, match="upgrade"):
        run.history()
    assert RunStore().collect().removed == []


def test_the_home_folder_is_private(home):
    home.chmod(0o755)
    assert home_dir().stat().st_mode & 0o777 == 0o700


def test_a_folder_that_is_no_run_is_never_collected(home):
    (home / "runs/experiment").mkdir(parents=True)
    os.utime(home / "runs/experiment", (0, 0))
    assert RunStore().collect().removed == [] and (home / "runs/experiment").exists()


def test_a_log_of_the_first_version_still_opens(make):
    run = make()
    run.log.write_text(
        '{"event": "started", "version": 1, "at": "2026-01-05 10:00:00+00:00", "run_id": "x", "goals": ["g"], '
        '"workspace": "/w", "model": "m", "sandbox": "docker", "check": null, "exclude": [], "seed": 0}\n'
        '{"event": "planned", "tasks": ["g"], "current": 0}\n'
        '{"event": "stepped", "step": 1, "parent": 0, "command": {"command": "list_files", "args": {}}, "ok": true, '
        '"output": "", "changes": [], "checkpoint": "c", "seconds": 0.1}\n'
    )
    history = run.history()
    assert (history.goals, history.checkpoint, history.spent.seconds) == (["g"], "c", 0)


def test_a_start_expires_runs_at_most_once_an_hour(make):
    first = make(days_old=40)
    RunStore().collect_if_due()
    second = make(days_old=40)
    RunStore().collect_if_due()
    assert not first.path.exists() and second.path.exists()
