"""What every sandbox is asked for and gives back."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal, Protocol, Self

from offline_agent.units import GIB, KIB

Kind = Literal["auto", "docker", "bubblewrap"]
Limit = Literal["time", "memory", "processes", "disk", "output"]

WORKSPACE = "/workspace"
AGENT_TOOLS = "/opt/agent"
VENV = "/opt/venv"
BASE_PYTHON = "/opt/python"
MAX_OUTPUT = 64 * KIB


@dataclass(frozen=True)
class Mount:
    """A file or folder of the host, seen read-only inside."""

    host: Path
    inside: PurePosixPath


@dataclass(frozen=True)
class SandboxSpec:
    kind: Kind = "auto"
    memory: int = GIB
    processes: int = 256
    """Threads count too."""
    disk: int = 4 * GIB
    """How much one command may add to the workspace, and the largest file that it may write."""
    lifetime: float = 3600
    """Seconds after which a container expires by itself. The next command gets a new one."""
    image: str | None = None
    mounts: tuple[Mount, ...] = ()
    encoding: str | None = None
    """Of the text files that are not in Unicode. Without it, each file's is guessed."""


@dataclass(frozen=True)
class Outcome:
    exit_code: int
    stdout: str
    stderr: str
    seconds: float
    limit: Limit | None = None
    """The cap that the command ran into. The exit code is then never 0."""


class Sandbox(Protocol):
    """Runs one command at a time. Only the workspace lasts from one command to the next."""

    name: str

    def run(self, argv: Sequence[str], *, stdin: bytes = b"", timeout: float, max_output: int = MAX_OUTPUT) -> Outcome:
        """Of each stream, at most `max_output` bytes are kept: its head and its tail."""

    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def environment(spec: SandboxSpec) -> dict[str, str]:
    """The variables that a command sees, apart from PATH. Of the host's, only the time zone gets in."""
    zone = os.path.realpath("/etc/localtime").partition("/zoneinfo/")[2]
    return {
        "HOME": "/tmp",
        "USER": "agent",
        "LANG": "C.UTF-8",
        "TZ": os.environ.get("TZ") or zone or "UTC",
        "OFFLINE_AGENT_ENCODING": spec.encoding or "",
        "PYTHONDONTWRITEBYTECODE": "1",
        # A script that is killed at a cap still shows how far it came.
        "PYTHONUNBUFFERED": "1",
        "PYTEST_ADDOPTS": "-p no:cacheprovider",
        # A thread for each core would use up the process cap on a large machine.
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
        # ONNX Runtime would otherwise start a thread that tries to report its use.
        "ORT_DISABLE_TELEMETRY": "1",
        # matplotlib lists its fonts anew for each command, as /tmp is emptied. A desktop may have thousands.
        "MPL_IGNORE_SYSTEM_FONTS": "1",
    }


def scratch_size(spec: SandboxSpec) -> int:
    """The size of /tmp, which lives in memory."""
    return spec.memory // 2
