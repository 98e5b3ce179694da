"""Running the host's own programs, for set-up and for bundles."""

import importlib.util
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from offline_agent.errors import UserError


def run_step(purpose: str, argv: Sequence[str | Path], env: Mapping[str, str] | None = None, fix: str = "") -> str:
    """Returns what the program printed, and reports a failure with the last thing that it said."""
    done = subprocess.run(
        argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=env, check=False
    )
    said = done.stdout.decode(errors="replace")
    if done.returncode:
        cause = last_line(said) or f"exit code {done.returncode}"
        raise UserError(f"Could not {purpose} ({cause}): {fix or 'put that right and run this again'}.")
    return said


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip().rstrip(".")[:300]


def pip() -> list[str]:
    """The host's pip, so that the user's index, proxy and certificates apply."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-I", "-m", "pip", "--disable-pip-version-check"]
    # Environments made by uv have no pip, but Python ships one as a wheel that runs as it is.
    for folder in (Path(os.__file__).parent / "ensurepip" / "_bundled", Path("/usr/share/python-wheels")):
        if wheel := next(folder.glob("pip-*.whl"), None):
            return [sys.executable, "-I", str(wheel / "pip"), "--disable-pip-version-check"]
    raise UserError(f"Python packages are fetched with pip, which {sys.executable} lacks: install it.")
