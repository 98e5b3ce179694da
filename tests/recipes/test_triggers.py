import json
import shutil
import signal
import subprocess
import sys
import time

import pytest

from offline_agent.recipes.schedules import Schedule
from offline_agent.recipes.watching import Watcher

ODD = ["a b", "100%", "$HOME", "it's", 'say "x"', "back\\%slash"]


def test_a_file_arrives_once_it_has_stopped_growing(files, folder):
    watcher = Watcher(folder, [], settle=2)
    files({"a.csv": "1", "b.csv.part": "1"})
    assert watcher.arrivals(0) == []
    files({"a.csv": "12"})
    assert [watcher.arrivals(now) for now in (2, 3, 4, 9)] == [[], [], ["a.csv"], []]


def test_only_what_came_from_elsewhere_during_a_run_is_an_arrival(files, folder):
    watcher = Watcher(folder, ["logs"], settle=0)
    files({"report.txt": "ours", "late.csv": "theirs", "logs/a": ""})
    watcher.ignore(["report.txt"])
    assert watcher.arrivals(0) == ["late.csv"]


def test_watching_runs_once_for_each_arrival_and_not_for_its_own_output(files, folder, tmp_path, any_sandbox):
    (tmp_path / "r.toml").write_text('version = 1\n[steps.a]\nshell = "echo run >> runs.txt; ls *.csv | wc -l"')
    files({"a.csv": ""})
    arguments = [
        tmp_path / "r.toml",
        "-w",
        folder,
        "--sandbox",
        any_sandbox,
        "-y",
        "--json",
        "--watch",
        "--settle",
        "0.1s",
    ]
    command = [sys.executable, "-m", "offline_agent", "recipe", "run", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watching:
        try:
            assert json.loads(watching.stdout.readline())["answer"] == "1"
            time.sleep(0.6)
            files({"b.csv": ""})
            assert json.loads(watching.stdout.readline())["answer"] == "2"
        finally:
            watching.send_signal(signal.SIGTERM)
    assert watching.returncode == 130 and (folder / "runs.txt").read_text() == "run\nrun\n"


def test_a_cron_line_hands_over_every_word_as_it_is():
    line = Schedule("r", ["printf", "%s|", *ODD], {"A": "b c"}, "weekday", "7:05").cron_line()
    *fields, command = line.split(" ", 5)
    assert fields == ["5", "7", "*", "*", "1-5"] and "%" not in command.replace("\\%", "")
    assert subprocess.check_output(["sh", "-c", command.replace("\\%", "%")], text=True) == "|".join([*ODD, ""])


def test_a_timer_runs_the_recipe_and_applies_it(program, folder, home):
    called = program("recipe", "schedule", "duplicates", "-w", folder, "--every", "week", "--", "--exclude", "$a 5%")
    assert f'recipe run duplicates -w {folder} --apply yes --exclude "$$a 5%%"\n' in called.out
    assert "OnCalendar=Mon *-*-* 06:00:00" in called.out and f"Environment=OFFLINE_AGENT_HOME={home}" in called.out
    assert program("recipe", "schedule", "duplicates", "-w", folder, "--at", "25:00").code == 2


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_units(tmp_path):
    units = Schedule("my recipe", ["/bin/echo", *ODD], {"A": "b c"}, "hour", "00:15").units()
    for name, text in units.items():
        (tmp_path / name).write_text(text + "\n")
    verified = subprocess.run(["systemd-analyze", "verify", *(tmp_path / name for name in units)], capture_output=True)
    assert verified.returncode == 0 and b"offline-agent" not in verified.stderr
