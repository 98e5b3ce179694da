"""The programs that set-up runs on the host."""

import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.linux.packages import install_commands


def install_package(package: str, confirm: Callable[[str], bool], say: Callable[[str], None]) -> None:
    commands = install_commands(package)
    if not commands:
        raise UserError(f"{package} is missing: install it, then run `offline-agent setup` again.")
    line = " && ".join(map(shlex.join, commands))
    if not shutil.which(commands[0][0]) or not confirm(f"Install {package} with `{line}`?"):
        raise UserError(f"{package} is missing: have `{line}` run, then run `offline-agent setup` again.")
    say(f"Installing {package}")
    # One unreachable source fails a refresh, though the package may well come from another.
    for refresh in commands[:-1]:
        subprocess.run(refresh, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    run_step(f"install {package}", commands[-1])


def run_step(purpose: str, argv: Sequence[str | Path]) -> None:
    """Runs a step of the set-up on the host, and reports a failure with the last thing that it said."""
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if done.returncode:
        cause = last_line(done.stdout.decode(errors="replace")) or f"exit code {done.returncode}"
        raise UserError(f"Could not {purpose} ({cause}): put that right and run `offline-agent setup` again.")


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip().rstrip(".")[:300]
