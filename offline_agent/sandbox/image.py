"""Building the sandbox's image, from a registry or from a Debian mirror."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import docker
from docker.errors import APIError, DockerException, NotFound

from offline_agent.errors import UserError
from offline_agent.folders import bundled
from offline_agent.programs import last_line
from offline_agent.sandbox import engine
from offline_agent.sandbox.steps import install_package
from offline_agent.sandbox.toolbox import fingerprint, lay_out, listed

MIRROR_VARIABLE = "OFFLINE_AGENT_DEBIAN_MIRROR"
_SUITE, _PYTHON = "bookworm", "3.11"
_BASE = f"debian:{_SUITE}-slim"
_MANYLINUX = ("manylinux_2_34", "manylinux_2_28", "manylinux2014")


def image_tag() -> str:
    """A changed list gives a new name, so a stale image is never used."""
    return f"offline-agent-sandbox:{fingerprint('Dockerfile', 'packages.txt', 'requirements.txt')}"


def has_image(api: docker.APIClient, name: str) -> bool:
    try:
        api.inspect_image(name)  # type: ignore[no-untyped-call]
    except NotFound:
        return False
    return True


def install_image(confirm: Callable[[str], bool], say: Callable[[str], None]) -> None:
    with engine.connect() as api, engine.reporting("build the sandbox's image"):
        if has_image(api, image_tag()):
            return
        say("Building the sandbox's image, which takes a few minutes")
        with tempfile.TemporaryDirectory() as folder:
            context = Path(folder)
            for name in ("Dockerfile", "packages.txt"):
                shutil.copy(bundled("sandbox") / name, context)
            machine = api.info()["Architecture"].replace("amd64", "x86_64").replace("arm64", "aarch64")
            lay_out(context / "venv", _PYTHON, [f"{name}_{machine}" for name in _MANYLINUX])
            _build(api, context, _base_image(api, confirm, say))


def load_image(saved: Iterator[bytes], say: Callable[[str], None]) -> None:
    """Takes the output of `docker save`, unless the engine has the image."""
    with engine.connect() as api, engine.reporting("load the sandbox's image"):
        if has_image(api, image_tag()):
            return
        say("Loading the sandbox's image into Docker")
        api.timeout = engine.PATIENCE
        for event in api.load_image(saved) or ():  # type: ignore[no-untyped-call]
            if "error" in event:
                raise DockerException(event["error"])


def _base_image(api: docker.APIClient, confirm: Callable[[str], bool], say: Callable[[str], None]) -> str:
    bootstrapped = f"offline-agent-debian:{_SUITE}-{fingerprint('packages.txt', 'bootstrap.sh')}"
    if has_image(api, bootstrapped):
        return bootstrapped
    if not os.environ.get(MIRROR_VARIABLE):
        if not has_image(api, _BASE):
            with contextlib.suppress(APIError):
                api.pull(_BASE)
        # A pull that fails half way reports it only in its progress.
        if has_image(api, _BASE):
            return _BASE
        say("No image registry answers")
    say("Making the image's system from a Debian mirror")
    _bootstrap(api, bootstrapped, confirm, say)
    return bootstrapped


def _bootstrap(api: docker.APIClient, name: str, confirm: Callable[[str], bool], say: Callable[[str], None]) -> None:
    sudo = ["sudo"] if os.geteuid() else []
    if sudo and not (shutil.which("sudo") and confirm("Run debootstrap with sudo to make the image?")):
        raise UserError(f"With no registry the image is made by debootstrap, as root: allow it, or load {_BASE}.")
    if not shutil.which("debootstrap", path=f"{os.environ.get('PATH', '')}:/usr/sbin"):
        install_package("debootstrap", confirm, say)
    arguments = [_SUITE, ",".join(listed("packages.txt")), os.environ.get(MIRROR_VARIABLE, "")]
    with tempfile.TemporaryFile() as archive:
        done = subprocess.run(
            [*sudo, "sh", str(bundled("sandbox") / "bootstrap.sh"), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=archive,
            stderr=subprocess.PIPE,
            check=False,
        )
        if done.returncode:
            cause = last_line(done.stderr.decode(errors="replace"))
            raise UserError(f"debootstrap failed ({cause}): set {MIRROR_VARIABLE} to a mirror that answers.")
        archive.seek(0)
        repository, tag = name.split(":")
        api.import_image_from_data(archive, repository=repository, tag=tag)


def _build(api: docker.APIClient, context: Path, base: str) -> None:
    # The host's network reaches the mirror even where the engine has no bridge.
    events = api.build(
        str(context),
        image_tag(),
        buildargs={"BASE": base},
        network_mode="host",
        rm=True,
        forcerm=True,
        decode=True,
    )
    said = ""
    for event in events:
        if "error" in event:
            raise UserError(
                f"The sandbox's image did not build ({said or last_line(event['error'])}): "
                "put that right and run `offline-agent setup` again."
            )
        line = last_line(event.get("stream", "").replace("\x1b[91m", "").replace("\x1b[0m", ""))
        if line and not line.startswith(("Removing intermediate", "--->", "Step ")):
            said = line
