"""What the sandboxes need on the closed machine: Docker's image, and a bubblewrap for a system that has none."""

import email
import gzip
import io
import json
import re
import tarfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from offline_agent import sandbox
from offline_agent.bundle.contents import Component
from offline_agent.bundle.manifest import BWRAP, IMAGE
from offline_agent.bundle.target import Target
from offline_agent.errors import UserError
from offline_agent.folders import cache_dir
from offline_agent.sandbox import bwrap_program, engine
from offline_agent.sandbox.image import image_tag
from offline_agent.units import MIB

_NOTICE = re.compile(r"usr/share/(doc/[^/]+/copyright|common-licenses/[^/]+)")
_BWRAP_NOTICES = ("/usr/share/doc/bubblewrap/copyright", "/usr/share/licenses/bubblewrap/COPYING")
_LGPL = "/usr/share/common-licenses/LGPL-2"


@dataclass
class _Saved:
    """What one pass over the output of `docker save` found."""

    documents: dict[str, Any] = field(default_factory=dict)
    notices: dict[str, bytes] = field(default_factory=dict)
    package_list: bytes = b""


def image(given: Path | None, target: Target, confirm: Callable[[str], bool], say: Callable[[str], None]) -> Component:
    path = given or _save(target, confirm, say)
    fix = f"give --image-file the output of `docker save {image_tag()}` after `setup` on a {target.machine} machine"
    try:
        saved = _read(path)
        entry = next(each for each in saved.documents["manifest.json"] if _has_tag(each["RepoTags"] or []))
        architecture = saved.documents[entry["Config"]]["architecture"]
    except (OSError, EOFError, tarfile.TarError, KeyError, TypeError, StopIteration) as error:
        raise UserError(f"{path} does not hold the sandbox's image: {fix}.") from error
    if architecture != target.docker_architecture:
        raise UserError(f"{path} is an image for {architecture}: {fix}.")
    name, _, version = image_tag().partition(":")
    packages = tuple(map(_debian_package, filter(bytes.strip, saved.package_list.split(b"\n\n"))))
    return Component("container", name, version, files={IMAGE: path}, notices=saved.notices, parts=packages)


def bubblewrap(target: Target, say: Callable[[str], None]) -> list[Component]:
    """This machine's own, if it can run on the target."""
    program = bwrap_program.find_bwrap() if target.platform == Target.here().platform else None
    if not program or not bwrap_program.is_recent(program):
        say(f"There is no bubblewrap for {target.platform} here to carry, so the closed machine needs its own")
        return []
    notices = {name: Path(name).read_bytes() for name in (*_BWRAP_NOTICES, _LGPL) if Path(name).is_file()}
    version, files = bwrap_program.version(program), {BWRAP: Path(program)}
    return [Component("application", "bubblewrap", version, "LGPL-2.0-or-later", True, files=files, notices=notices)]


def _save(target: Target, confirm: Callable[[str], bool], say: Callable[[str], None]) -> Path:
    path = cache_dir() / "images" / f"{image_tag().replace(':', '-')}-{target.docker_architecture}.tar.gz"
    if path.exists():
        return path
    with engine.connect() as api, engine.reporting("save the sandbox's image"):
        if (architecture := api.version()["Arch"]) != target.docker_architecture:
            raise UserError(
                f"This Docker engine makes images for {architecture}: run `setup` and `docker save {image_tag()}` "
                f"on a {target.machine} machine, and give the result as --image-file."
            )
        sandbox.install("docker", confirm=confirm, say=say)
        say("Saving the sandbox's image")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft, api.timeout = path.with_suffix(".part"), engine.PATIENCE
        with gzip.open(draft, "wb", compresslevel=3) as file:
            file.writelines(api.get_image(image_tag(), chunk_size=MIB))
        return draft.replace(path)


def _has_tag(names: list[str]) -> bool:
    return any(name.rpartition("/")[2] == image_tag() for name in names)


def _read(path: Path) -> _Saved:
    saved = _Saved()
    with tarfile.open(path, "r|*", bufsize=MIB // 16) as archive:
        for member in archive:
            if not member.isfile() or not (file := archive.extractfile(member)):
                continue
            # Newer engines name layers and documents alike, by their sums.
            if isinstance(file, io.BufferedReader) and file.peek(1)[:1] in (b"{", b"["):
                with suppress(ValueError):
                    saved.documents[member.name] = json.loads(file.read())
            else:
                with suppress(tarfile.ReadError):
                    _read_layer(file, saved)
    return saved


def _read_layer(layer: IO[bytes], saved: _Saved) -> None:
    with tarfile.open(fileobj=layer, mode="r|*", bufsize=MIB // 16) as archive:
        for member in archive:
            name = member.name.removeprefix("./")
            wanted = member.isfile() and (name == "var/lib/dpkg/status" or _NOTICE.fullmatch(name))
            if wanted and (file := archive.extractfile(member)):
                if name.startswith("usr/"):
                    saved.notices[name] = file.read()
                else:
                    # Layers come in no order. Ours only add packages, so the longest list is the last.
                    saved.package_list = max(saved.package_list, file.read(), key=len)


def _debian_package(paragraph: bytes) -> Component:
    keys = email.message_from_bytes(paragraph.strip())
    name, version = keys["Package"], keys["Version"]
    purl = f"pkg:deb/debian/{quote(name)}@{quote(version)}?arch={keys['Architecture']}"
    return Component("library", name, version, purl=purl)
