"""Reaching the Docker engine, and finding the containers that dead runs left in it."""

import contextlib
import os
import shutil
import socket
from collections.abc import Iterator
from pathlib import Path

import docker
import psutil
from docker.context import ContextAPI
from docker.errors import APIError, DockerException

from offline_agent.errors import UserError
from offline_agent.linux.processes import pid_namespace
from offline_agent.programs import last_line

SCOPE_LABEL = "offline-agent.scope"
OWNER_LABEL = "offline-agent.pid"
# Seconds for which an engine may be silent while it saves or loads an image.
PATIENCE = 1800


def connect() -> docker.APIClient:
    """A client for the engine that DOCKER_HOST or the current context names, if it is on this machine."""
    path = socket_path()
    try:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(5)
            probe.connect(path)
    except PermissionError as error:
        raise UserError(
            f"You may not use Docker's socket {path}: have an administrator run "
            "`usermod -aG docker YOUR_NAME` and log in again, or use rootless Docker."
        ) from error
    except OSError as error:
        raise UserError(f"No Docker engine answers at {path}: {_way_to_an_engine(path)}.") from error
    with reporting("answer"):
        return docker.APIClient(base_url=f"unix://{path}", version="auto")


def socket_path() -> str:
    address = _address()
    scheme, _, path = address.partition("://")
    if scheme not in ("unix", "http+unix"):
        raise UserError(
            f"The Docker engine at {address} is not local, so it cannot share a folder with us: "
            "set DOCKER_HOST to a unix:// socket."
        )
    return "/" + path.lstrip("/")


@contextlib.contextmanager
def reporting(purpose: str) -> Iterator[None]:
    """Turns the engine's failures into one sentence. Those of the connection are OSErrors."""
    try:
        yield
    except (DockerException, OSError) as error:
        cause = last_line(str(error.explanation if isinstance(error, APIError) else error))
        raise UserError(
            f"Docker could not {purpose} ({cause}): check the engine, or use --sandbox bubblewrap."
        ) from error


def labels() -> dict[str, str]:
    """Whose a container is. A process id means something only within its scope, and engines are shared."""
    return {SCOPE_LABEL: f"{socket.gethostname()}/{pid_namespace()}", OWNER_LABEL: str(os.getpid())}


def sweep(api: docker.APIClient) -> None:
    """Removes containers whose process is gone. A reused id only puts that off, and never hits a live run."""
    for container in api.containers(all=True, filters={"label": f"{SCOPE_LABEL}={labels()[SCOPE_LABEL]}"}):
        owner = container["Labels"].get(OWNER_LABEL, "")
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            # It may be removing itself, or another run may be sweeping too.
            with contextlib.suppress(APIError):
                api.remove_container(container["Id"], force=True, v=True)


def _way_to_an_engine(tried: str) -> str:
    """Rootless Docker, Podman and Colima listen elsewhere. Their sockets are looked for, and not spoken to."""
    runtime = Path(os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}")
    others = (runtime / "docker.sock", runtime / "podman/podman.sock", Path.home() / ".colima/default/docker.sock")
    if other := next((path for path in others if os.path.exists(path) and str(path) != tried), None):
        return f"set DOCKER_HOST=unix://{other} to use the one there"
    if shutil.which("podman"):
        return f"for Podman, run `systemctl --user start podman.socket` and set DOCKER_HOST=unix://{others[1]}"
    return "run `colima start`" if shutil.which("colima") else "start one, or set DOCKER_HOST"


def _address() -> str:
    if address := os.environ.get("DOCKER_HOST"):
        return address
    try:
        context = ContextAPI.get_context(os.environ.get("DOCKER_CONTEXT"))
    except Exception as error:  # The library raises a bare Exception for a damaged file.
        raise UserError(f"Docker's context cannot be read ({error}): set DOCKER_HOST instead.") from error
    if not context or not context.Host:
        raise UserError("Docker's current context does not exist: choose one with `docker context use`.")
    return str(context.Host)
