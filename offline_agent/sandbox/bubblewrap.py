"""The embedded sandbox: new namespaces for each command, over the host's read-only /usr."""

import contextlib
import os
import selectors
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.folders import bundled
from offline_agent.linux import processes
from offline_agent.sandbox.bwrap_program import explain, find_bwrap
from offline_agent.sandbox.contract import (
    AGENT_TOOLS,
    BASE_PYTHON,
    MAX_OUTPUT,
    VENV,
    WORKSPACE,
    Limit,
    Outcome,
    Sandbox,
    SandboxSpec,
    environment,
    scratch_size,
)
from offline_agent.sandbox.mounts import python_mounts
from offline_agent.sandbox.supervision import STDERR, STDOUT, Supervisor
from offline_agent.sandbox.toolbox import has_other_toolbox, toolbox_dir
from offline_agent.units import KIB, MIB

_NIXOS = Path("/etc/NIXOS")
_SYSTEM = ("/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SETTINGS = ("/etc/alternatives", "/etc/ld.so.cache", "/etc/mime.types", "/etc/os-release")
# The watch names the cap. The rlimit is set above it, to stop a fork bomb between two looks.
_RLIMIT_HEADROOM = 512


class BubblewrapSandbox(Sandbox):
    name = "bubblewrap"

    def __init__(self, spec: SandboxSpec, workdir: Path) -> None:
        if sys.platform != "linux":
            raise UserError("bubblewrap runs only on Linux: use Docker Desktop or Colima.")
        if spec.image:
            raise UserError("bubblewrap cannot run an image: use Docker, or --mount your tools instead.")
        if _NIXOS.exists():
            raise UserError("bubblewrap's sandbox takes its programs from /usr, and NixOS has none there: use Docker.")
        if not (program := find_bwrap()):
            raise UserError("bubblewrap is not installed: run `offline-agent setup`.")
        if not toolbox_dir().is_dir():
            state = "out of date" if has_other_toolbox() else "not installed"
            raise UserError(f"bubblewrap's Python tools are {state}: run `offline-agent setup`.")
        self._spec = spec
        self._launcher = [program, *_isolation(), *_file_system(spec, workdir), "--"]
        rlimit = spec.processes + _RLIMIT_HEADROOM if processes.process_limit_is_per_namespace() else 0
        self._supervisor = Supervisor(self.name, workdir, spec.disk, rlimit, self._start)
        probe = self.run(["python", "-S", "-c", ""], timeout=30)
        if probe.exit_code:
            raise UserError(explain(program, probe))

    def run(self, argv: Sequence[str], *, stdin: bytes = b"", timeout: float, max_output: int = MAX_OUTPUT) -> Outcome:
        return self._supervisor.run(argv, stdin, timeout, max_output)

    def close(self) -> None:
        """Nothing lasts between commands."""

    def _start(self, argv: list[str], stdin: bytes) -> "_Command":
        return _Command([*self._launcher, *argv], stdin, self._spec)


class _Command:
    def __init__(self, argv: list[str], stdin: bytes, spec: SandboxSpec) -> None:
        self._spec = spec
        # bwrap dies with the thread that starts it, which is the one that waits in run().
        self._process = subprocess.Popen(
            argv,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment(spec) | {"PATH": f"{VENV}/bin:/usr/local/bin:/usr/bin:/bin"},
            start_new_session=True,
        )
        assert self._process.stdout and self._process.stderr
        self._pipes = {STDOUT: self._process.stdout, STDERR: self._process.stderr}
        self._selector = selectors.PollSelector()
        for stream, pipe in self._pipes.items():
            self._selector.register(pipe, selectors.EVENT_READ, stream)
        threading.Thread(target=self._feed, args=(stdin,), daemon=True).start()

    def read(self, wait: float) -> list[tuple[int, bytes]] | None:
        if not self._selector.get_map():
            return None
        chunks = []
        for key, _ in self._selector.select(wait):
            if chunk := os.read(key.fd, 64 * KIB):
                chunks.append((key.data, chunk))
            else:
                self._selector.unregister(key.fd)
        return chunks

    def exceeded(self) -> Limit | None:
        tree = processes.descendants(self._process.pid)
        if len(tree) > self._spec.processes or processes.count_threads(tree) > self._spec.processes:
            return "processes"
        return "memory" if processes.memory_exceeds(tree, self._spec.memory) else None

    def kill(self) -> None:
        processes.end_namespace(self._process)

    def finish(self, *, reusable: bool) -> None:
        # bwrap holds the pipes until its namespace is empty, so after their end only its exit is left.
        if self._selector.get_map():
            self.kill()
        self._process.wait()
        for pipe in self._pipes.values():
            pipe.close()

    def _feed(self, data: bytes) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError), self._process.stdin as pipe:
            pipe.write(data)


def _isolation() -> list[str]:
    return [
        *("--unshare-all", "--unshare-user", "--disable-userns", "--hostname", "sandbox"),
        # Started by root, bwrap would keep root's capabilities.
        *("--cap-drop", "ALL"),
        # With the supervisor as process 1, bwrap exits only after the kernel has ended all the others.
        *("--as-pid-1", "--die-with-parent", "--new-session"),
    ]


def _file_system(spec: SandboxSpec, workdir: Path) -> list[str]:
    options = ["--ro-bind", "/usr", "/usr"]
    for path in _SYSTEM:
        link = os.path.islink(path)
        options += ["--symlink", os.readlink(path), path] if link else ["--ro-bind-try", path, path]
    for path in _SETTINGS:
        options += ["--ro-bind-try", path, path]
    options += ["--proc", "/proc", "--dev", "/dev"]
    options += ["--size", str(64 * MIB), "--tmpfs", "/dev/shm", "--remount-ro", "/dev"]
    options += ["--size", str(scratch_size(spec)), "--tmpfs", "/tmp"]
    python = Path(sys.base_prefix).resolve()
    for mount in (*python_mounts(python), *spec.mounts):
        options += ["--ro-bind", str(mount.host), str(mount.inside)]
    options += ["--symlink", str(python), BASE_PYTHON, "--ro-bind", str(toolbox_dir()), VENV]
    options += ["--symlink", f"{VENV}/hosts", "/etc/hosts"]
    options += ["--ro-bind", str(bundled("sandbox") / "tools"), AGENT_TOOLS]
    return [*options, "--bind", str(workdir), WORKSPACE, "--chdir", WORKSPACE, "--remount-ro", "/"]
