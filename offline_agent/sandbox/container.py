"""The Docker sandbox: one throwaway container, and an exec in it for each command."""

import contextlib
import math
import os
import secrets
import stat
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from docker.errors import APIError, NotFound

from offline_agent.errors import UserError
from offline_agent.folders import bundled
from offline_agent.programs import last_line
from offline_agent.sandbox import engine
from offline_agent.sandbox.contract import (
    AGENT_TOOLS,
    MAX_OUTPUT,
    WORKSPACE,
    Outcome,
    Sandbox,
    SandboxSpec,
    environment,
    scratch_size,
)
from offline_agent.sandbox.execution import Container, Exec, take_socket
from offline_agent.sandbox.image import has_image, image_tag
from offline_agent.sandbox.supervision import KILLED, Supervisor, script

# As Docker, Docker Desktop, a snap and Podman word it.
_MOUNT_REFUSALS = (
    "bind source path does not exist",
    "mounts denied",
    'invalid mount config for type "bind"',
    "statfs ",
)


class DockerSandbox(Sandbox):
    name = "docker"

    def __init__(self, spec: SandboxSpec, workdir: Path) -> None:
        self._spec, self._workdir = spec, workdir
        self._image = spec.image or image_tag()
        self._container: Container | None = None
        self._supervisor = Supervisor(self.name, workdir, spec.disk, 0, self._start)
        self._api = engine.connect()
        try:
            with engine.reporting("start the sandbox"):
                engine.sweep(self._api)
                self._info = self._api.info()
                self._check_engine()
            self._probe()
        except BaseException:
            self.close()
            raise

    def run(self, argv: Sequence[str], *, stdin: bytes = b"", timeout: float, max_output: int = MAX_OUTPUT) -> Outcome:
        with engine.reporting("run the command"):
            old = self._container
            # A mount stays with the folder it was made on, even after another has taken its name.
            if old and (old.expires < time.monotonic() + timeout or old.inode != self._workdir.stat().st_ino):
                self._discard()
            self._container = self._container or self._create()
            expires = self._container.expires
            outcome = self._supervisor.run(argv, stdin, timeout, max_output)
        if outcome.exit_code == KILLED and not outcome.limit and time.monotonic() >= expires:
            return replace(outcome, limit="time")
        return outcome

    def close(self) -> None:
        # If the engine is out of reach, the container ends by itself.
        with contextlib.suppress(OSError):
            self._discard()
        self._api.close()

    def _check_engine(self) -> None:
        if not (self._info.get("MemoryLimit") and self._info.get("PidsLimit")):
            raise UserError(
                "This container engine cannot cap memory and processes (a rootless one needs cgroup v2 and "
                "systemd): enable those, or use --sandbox bubblewrap."
            )
        if not has_image(self._api, self._image):
            if not self._spec.image and self._api.images(self._image.partition(":")[0], quiet=True):
                raise UserError("The sandbox's image in Docker is out of date: run `offline-agent setup`.")
            fix = "fetch it with `docker pull` or `docker load`" if self._spec.image else "run `offline-agent setup`"
            raise UserError(f"Docker has no image {self._image!r}, and a run never pulls: {fix}.")

    def _probe(self) -> None:
        """Proves that commands start, and that what they write arrives here as the user's."""
        marker = self._workdir / f".probe-{secrets.token_hex(8)}"
        writable = self._workdir.stat().st_mode & stat.S_IWUSR
        try:
            probe = self.run(["/bin/sh", "-c", f"sleep 0 && : >{marker.name if writable else '/dev/null'}"], timeout=30)
            if probe.exit_code:
                raise self._unusable(last_line(probe.stderr or probe.stdout) or probe.limit or "it stopped")
            if writable and not (marker.exists() and marker.stat().st_uid == os.getuid()):
                raise self._not_shared()
        finally:
            with contextlib.suppress(OSError):
                marker.unlink()

    def _unusable(self, cause: str) -> UserError:
        return UserError(
            f"No command runs in {self._image!r} ({cause}): the image needs sh, sleep and rm, "
            f"and the engine must be able to write {self._workdir}."
        )

    def _explain_mounts(self, error: BaseException) -> None:
        if isinstance(error, APIError) and any(words in str(error).lower() for words in _MOUNT_REFUSALS):
            raise self._not_shared() from error

    def _not_shared(self) -> UserError:
        if "/snap/" in str(self._info.get("DockerRootDir")):
            return UserError(
                "Docker from a snap reaches only the visible folders in your home: use --sandbox bubblewrap, or move "
                f"{bundled('sandbox')} and OFFLINE_AGENT_HOME there, to folders whose names do not start with a dot."
            )
        if "Docker Desktop" in str(self._info.get("OperatingSystem")) and sys.platform == "linux":
            return UserError(
                f"Docker Desktop for Linux does not share {self._workdir} with you as its owner: use --sandbox "
                "bubblewrap, or the ordinary engine with `docker context use default`."
            )
        return UserError(
            f"Docker does not share {self._workdir} and {bundled('sandbox')} with you as their owner: "
            "add them, and any --mount, to the engine's shared folders (File sharing in Docker Desktop's settings, "
            "or `colima start --mount FOLDER:w`)."
        )

    def _has(self, feature: str) -> bool:
        return any(option.startswith(f"name={feature}") for option in self._info.get("SecurityOptions") or ())

    def _user(self) -> str:
        # In a rootless engine, root inside is the user outside.
        return "0:0" if self._has("rootless") else f"{os.getuid()}:{os.getgid()}"

    def _host_config(self) -> dict[str, Any]:
        spec = self._spec
        read_only = [(bundled("sandbox") / "tools", AGENT_TOOLS), *((m.host, m.inside) for m in spec.mounts)]
        # Older engines would leave a mount within a read-only mount writable.
        alone = {"Type": "bind", "ReadOnly": True, "BindOptions": {"NonRecursive": True}}
        return {
            "NetworkMode": "none",
            "ReadonlyRootfs": True,
            "CapDrop": ["ALL"],
            # SELinux would refuse the mounts unless we relabelled the user's folders.
            "SecurityOpt": ["no-new-privileges", *(["label=disable"] if self._has("selinux") else [])],
            "UsernsMode": "host" if self._has("userns") else "",
            "Init": True,
            # The keeper reads this container's own counters.
            "CgroupnsMode": "private" if self._info.get("CgroupVersion") == "2" else "",
            "AutoRemove": True,
            "LogConfig": {"Type": "none"},
            "Memory": spec.memory,
            "MemorySwap": spec.memory,
            "PidsLimit": spec.processes,
            "NanoCpus": max(1, self._info["NCPU"] - 1) * 10**9 if self._info.get("CpuCfsQuota") else 0,
            "Tmpfs": {"/tmp": f"rw,exec,nosuid,nodev,mode=1777,size={scratch_size(spec)}"},
            "Mounts": [
                {"Type": "bind", "Source": str(self._workdir), "Target": WORKSPACE},
                *({**alone, "Source": str(host), "Target": str(inside)} for host, inside in read_only),
            ],
        }

    def _create(self) -> Container:
        expires, inode = time.monotonic() + self._spec.lifetime, self._workdir.stat().st_ino
        config = {
            "Image": self._image,
            "Entrypoint": ["/bin/sh", "-c", script("keeper.sh")],
            "Cmd": [str(math.ceil(self._spec.lifetime))],
            # As another user, it is out of reach of the commands and of the `kill -9 -1` after each.
            "User": "65533:65533" if os.getuid() == 65534 else "65534:65534",
            "Hostname": "sandbox",
            "WorkingDir": "/",
            "Env": [f"{name}={value}" for name, value in environment(self._spec).items()],
            "OpenStdin": True,
            "StdinOnce": True,
            "Healthcheck": {"Test": ["NONE"]},
            "Labels": engine.labels(),
            "HostConfig": self._host_config(),
        }
        try:
            identity = self._api.create_container_from_config(config)["Id"]  # type: ignore[no-untyped-call]
        except APIError as error:
            self._explain_mounts(error)
            raise
        try:
            lifeline = take_socket(self._api.attach_socket(identity, params={"stdin": 1, "stdout": 1, "stream": 1}))
            with contextlib.ExitStack() as on_failure:
                on_failure.enter_context(lifeline)
                self._api.start(identity)
                on_failure.pop_all()
        except BaseException as error:
            self._remove(identity)
            self._explain_mounts(error)
            raise
        return Container(identity, lifeline, expires, inode)

    def _discard(self) -> None:
        if container := self._container:
            self._container = None
            with container.lifeline:
                self._remove(container.identity)

    def _remove(self, identity: str) -> None:
        try:
            self._api.remove_container(identity, force=True, v=True)
        except APIError:
            # It is removing itself, or has done so.
            with contextlib.suppress(NotFound):
                self._api.wait(identity, timeout=60, condition="removed")

    def _start(self, argv: list[str], stdin: bytes) -> Exec:
        # Somebody may have stopped the container. Nothing has run yet, so a second try is safe.
        for _ in range(2):
            self._container = self._container or self._create()
            try:
                created = self._api.exec_create(
                    self._container.identity, argv, stdin=True, user=self._user(), workdir=WORKSPACE
                )
                return Exec(self._api, self._container, created["Id"], stdin, self._discard)
            except APIError as error:
                said = last_line(str(error.explanation))
                self._discard()
        raise self._unusable(said)
