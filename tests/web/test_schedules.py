"""The system's own crontab and systemd must stay as they are, so programs of the same names stand in for them."""

import pytest

from tests.web.site import RefusedError

PLAN = {"name": "duplicates", "parameters": {"delete": "true"}, "every": "weekday", "at": "07:30"}


@pytest.fixture
def program(site, tmp_path, monkeypatch):
    site.errand("ready")  # which needs the real PATH
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))

    def write(name, script):
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\ncd '{tmp_path}'\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)

    return write


def switch_off(site):
    [schedule] = site.call("triggers/active")["schedules"]
    site.call("triggers/unschedule", id=schedule["id"])
    assert site.call("triggers/active")["schedules"] == []


def test_cron_gets_one_line_and_keeps_its_others(site, program, tmp_path):
    program("crontab", 'if [ "$1" = -l ]; then cat table; else cat >table; fi')
    (tmp_path / "table").write_bytes(mine := b"# caf\xe9\n0 1 * * * backup\n")
    site.call("triggers/schedule", folder=site.folder, **PLAN)
    added = (tmp_path / "table").read_bytes().removeprefix(mine).decode()
    assert added.startswith("30 7 * * 1-5 ") and f"duplicates -w {site.folder} --apply yes -p delete=true" in added
    switch_off(site)
    assert (tmp_path / "table").read_bytes() == mine


def test_systemd_gets_a_timer_that_is_enabled(site, program, tmp_path):
    program("systemctl", 'echo "$@" >>calls')
    site.call("triggers/schedule", folder=site.folder, **PLAN)
    [timer] = (tmp_path / "config" / "systemd" / "user").glob("*.timer")
    assert "Mon..Fri *-*-* 07:30:00" in timer.read_text()
    assert f"--user enable --now {timer.name}" in (tmp_path / "calls").read_text()
    switch_off(site)
    assert list(timer.parent.iterdir()) == []


def test_a_crontab_that_is_missing_or_cannot_be_read_is_not_written(site, program, tmp_path):
    with pytest.raises(RefusedError, match="install cron"):
        site.call("triggers/schedule", folder=site.folder, **PLAN)
    program("crontab", 'if [ "$1" = -l ]; then echo not allowed >&2; exit 1; else cat >table; fi')
    with pytest.raises(RefusedError, match="not allowed"):
        site.call("triggers/schedule", folder=site.folder, **PLAN)
    assert not (tmp_path / "table").exists() and site.call("triggers/active")["schedules"] == []
