"""A recipe's run as a systemd timer or a cron line. The system keeps the time; nothing of ours stays running."""

import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from offline_agent.errors import UserError

Period = Literal["hour", "day", "weekday", "week", "month"]

_KEPT_VARIABLES = ("OFFLINE_AGENT_HOME", "OFFLINE_AGENT_MODELS", "DOCKER_HOST", "DOCKER_CONTEXT")
# cron's day, month and weekday, and the same for systemd.
_DAYS = {
    "hour": ("* * *", "*-*-*"),
    "day": ("* * *", "*-*-*"),
    "weekday": ("* * 1-5", "Mon..Fri *-*-*"),
    "week": ("* * 1", "Mon *-*-*"),
    "month": ("1 * *", "*-*-01"),
}


@dataclass(frozen=True)
class Schedule:
    name: str
    argv: Sequence[str]
    environment: Mapping[str, str]
    every: Period
    at: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"([01]?\d|2[0-3]):[0-5]\d", self.at):
            raise UserError(f"{self.at!r} is not a time of day: write it like 07:30.")
        if bad := [word for word in (*self.argv, *self.environment.values()) if re.search(r"[\0-\x1f]", word)]:
            raise UserError(f"{bad[0]!r} holds a line end or a control code, which a schedule cannot: remove it.")

    def cron_line(self) -> str:
        hour, minute = map(int, self.at.split(":"))
        words = ["env", *self._assignments] * bool(self.environment) + list(self.argv)
        # cron ends the line at a bare %, and drops the backslash of \%. Quotes keep that from one of the word's own.
        command = shlex.join(words).replace("\\%", "\\''%").replace("%", "\\%")
        return f"{minute} {'*' if self.every == 'hour' else hour} {_DAYS[self.every][0]} {command}"

    @property
    def unit(self) -> str:
        return "offline-agent-" + re.sub(r"[^\w-]", "_", self.name, flags=re.ASCII)

    def units(self) -> dict[str, str]:
        """The files of a systemd user timer, by name."""
        hour, minute = map(int, self.at.split(":"))
        head = f"[Unit]\nDescription={self.unit}\n\n"
        service = [
            "[Service]",
            "Type=oneshot",
            *(f"Environment={_quoted(assignment)}" for assignment in self._assignments),
            "ExecStart=" + " ".join(_quoted(word.replace("$", "$$")) for word in self.argv),
        ]
        timer = [
            "[Timer]",
            f"OnCalendar={_DAYS[self.every][1]} {'*' if self.every == 'hour' else f'{hour:02}'}:{minute:02}:00",
            "Persistent=true\n",
            "[Install]",
            "WantedBy=timers.target",
        ]
        return {f"{self.unit}.service": head + "\n".join(service), f"{self.unit}.timer": head + "\n".join(timer)}

    @property
    def _assignments(self) -> list[str]:
        return [f"{name}={value}" for name, value in self.environment.items()]


def schedule_of(
    name: str, recipe: str, folder: Path, pairs: Sequence[str], every: Period, at: str, options: Sequence[str] = ()
) -> Schedule:
    """Runs the recipe with these NAME=VALUE parameters and applies it, in the home and with the Docker of today."""
    argv = [sys.executable, "-m", "offline_agent", "recipe", "run", recipe, "-w", str(folder), "--apply", "yes"]
    argv += [*(word for pair in pairs for word in ("-p", pair)), *options]
    environment = {key: os.environ[key] for key in _KEPT_VARIABLES if os.environ.get(key)}
    environment |= {key: os.path.abspath(os.path.expanduser(v)) for key, v in environment.items() if "AGENT" in key}
    return Schedule(name, argv, environment, every, at)


def _quoted(word: str) -> str:
    word = word.replace("%", "%%")
    if re.fullmatch(r"[\w@%+=:,./-]+", word, re.ASCII):
        return word
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'
