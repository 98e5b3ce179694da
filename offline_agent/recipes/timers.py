"""Handing a schedule to the system, and taking it back: to the user's systemd where that runs, else to cron."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path
from typing import Literal

from offline_agent.errors import UserError
from offline_agent.recipes.schedules import Schedule
from offline_agent.recipes.writing import write

Keeper = Literal["systemd", "cron"]


def label(name: str, folder: str) -> str:
    """One recipe may have a schedule for each of several folders."""
    return f"{name}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}"


def switch_on(schedule: Schedule) -> Keeper:
    if shutil.which("systemctl") and not _run("systemctl", "--user", "show-environment").returncode:
        for name, text in schedule.units().items():
            write(_units_folder() / name, text + "\n")
        _require("systemctl", "--user", "daemon-reload")
        _require("systemctl", "--user", "enable", "--now", f"{schedule.unit}.timer")
        return "systemd"
    if not shutil.which("crontab"):
        raise UserError("This machine has neither a systemd for your user nor cron: install cron, and try again.")
    _set_crontab(schedule.unit, [os.fsencode(f"{schedule.cron_line()} # {schedule.unit}")])
    return "cron"


def switch_off(unit: str, keeper: Keeper) -> None:
    if keeper == "cron":
        _set_crontab(unit, [])
    elif (_units_folder() / f"{unit}.timer").exists():
        _require("systemctl", "--user", "disable", "--now", f"{unit}.timer")
        for ending in ("timer", "service"):
            (_units_folder() / f"{unit}.{ending}").unlink(missing_ok=True)
        _require("systemctl", "--user", "daemon-reload")


def _units_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"


def _set_crontab(unit: str, ours: list[bytes]) -> None:
    """Every other line stays byte for byte. A table that cannot be read is not taken for an empty one."""
    listed = _run("crontab", "-l")
    if listed.returncode and b"no crontab" not in listed.stderr:
        raise _refusal(listed)
    others = [line for line in listed.stdout.splitlines() if not line.endswith(f" # {unit}".encode())]
    _require("crontab", "-", stdin=b"".join(line + b"\n" for line in (*others, *ours)))


def _run(*argv: str, stdin: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run(argv, input=stdin, capture_output=True, env=os.environ | {"LC_ALL": "C"}, check=False)


def _require(*argv: str, stdin: bytes = b"") -> None:
    if (done := _run(*argv, stdin=stdin)).returncode:
        raise _refusal(done)


def _refusal(done: "subprocess.CompletedProcess[bytes]") -> UserError:
    said = done.stderr.decode(errors="replace").strip()
    return UserError(f"`{' '.join(done.args)}` failed ({said}): put that right, and try again.")
