"""Choosing a sandbox: the first that really works, and never the bare host."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.folders import mountable_dir
from offline_agent.sandbox.bubblewrap import BubblewrapSandbox
from offline_agent.sandbox.bwrap_program import find_bwrap
from offline_agent.sandbox.contract import Kind, Sandbox, SandboxSpec
from offline_agent.sandbox.mounts import resolve_mounts
from offline_agent.sandbox.steps import install_package
from offline_agent.sandbox.toolbox import compile_own_tools, install_toolbox
from offline_agent.units import MIB, format_size

_MIN_MEMORY = 32 * MIB


def open_sandbox(spec: SandboxSpec, workdir: Path) -> Sandbox:
    """A sandbox that has just run a command, with `workdir` as its /workspace."""
    if spec.memory < _MIN_MEMORY:
        raise UserError(f"No command can run in so little memory: allow at least {format_size(_MIN_MEMORY)}.")
    if not workdir.is_dir():
        raise UserError(f"The sandbox's folder {workdir} is missing: start the run again.")
    spec, workdir = replace(spec, mounts=resolve_mounts(spec.mounts)), workdir.resolve()
    faults = []
    for name in _candidates("docker" if spec.image and spec.kind == "auto" else spec.kind):
        try:
            return _open_docker(spec, workdir) if name == "docker" else BubblewrapSandbox(spec, workdir)
        except UserError as fault:
            faults.append(fault)
    raise _none_works(faults)


def install(kind: Kind, *, confirm: Callable[[str], bool], say: Callable[[str], None]) -> str:
    """Makes a sandbox ready, proves it with a command, and returns its name."""
    compile_own_tools()
    faults: list[UserError] = []
    for name in _candidates(kind):
        try:
            if name == "docker":
                _install_docker(confirm, say)
            else:
                _install_bubblewrap(confirm, say)
            prove(name)
        except UserError as fault:
            faults.append(fault)
        else:
            return name
    raise _none_works(faults)


def prove(kind: Kind) -> None:
    """Runs a command in that sandbox, or says why it cannot."""
    with mountable_dir() as folder:
        open_sandbox(SandboxSpec(kind=kind), folder).close()


def _candidates(kind: Kind) -> list[Kind]:
    if kind != "auto":
        return [kind]
    return ["docker", "bubblewrap"] if sys.platform == "linux" else ["docker"]


def _none_works(faults: list[UserError]) -> UserError:
    if len(faults) == 1:
        return faults[0]
    return UserError(" ".join(["No sandbox works, and either would do.", *map(str, reversed(faults))]))


def _open_docker(spec: SandboxSpec, workdir: Path) -> Sandbox:
    from offline_agent.sandbox.container import DockerSandbox  # The docker library is slow to import.

    return DockerSandbox(spec, workdir)


def _install_docker(confirm: Callable[[str], bool], say: Callable[[str], None]) -> None:
    from offline_agent.sandbox.image import install_image

    install_image(confirm, say)


def _install_bubblewrap(confirm: Callable[[str], bool], say: Callable[[str], None]) -> None:
    if sys.platform != "linux":
        raise UserError("bubblewrap runs only on Linux: use Docker Desktop or Colima.")
    if not find_bwrap():
        install_package("bubblewrap", confirm, say)
    install_toolbox(say)
