"""The user's read-only mounts."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from offline_agent.errors import UserError
from offline_agent.sandbox.contract import AGENT_TOOLS, BASE_PYTHON, VENV, WORKSPACE, Mount

_TAKEN = (WORKSPACE, AGENT_TOOLS, VENV, BASE_PYTHON, "/proc", "/dev", "/sys")
_NOT_REPLACEABLE = ("/tmp", "/usr", "/usr/bin", "/usr/lib", "/bin", "/lib", "/lib64", "/etc")
# A socket can be connected to through a read-only mount, and these are where services keep theirs.
_SERVICES = ("/run", "/var/run", "/proc", "/dev", "/sys")


def parse_mount(text: str) -> Mount:
    """`HOST[:INSIDE]`. By default the path is the same inside, which a virtual environment needs."""
    host, colon, inside = text.rpartition(":")
    if not colon or os.path.exists(os.path.expanduser(text)):
        host, inside = text, ""
    elif not inside.startswith("/"):
        raise UserError(f"Cannot mount {text!r}: write HOST or HOST:/INSIDE (mounts are always read-only).")
    if not host or "\0" in text:
        raise UserError(f"Cannot mount {text!r}: name a file or folder, as HOST or HOST:/INSIDE.")
    host = os.path.abspath(os.path.expanduser(host))
    inside = posixpath.normpath("/" + (inside or host).lstrip("/"))
    return _checked(Mount(Path(os.path.realpath(host)), PurePosixPath(inside)))


def resolve_mounts(mounts: Iterable[Mount]) -> tuple[Mount, ...]:
    """The mounts, checked, with the Python that each virtual environment links to; parents come first."""
    given = [_checked(mount) for mount in mounts]
    places = {needed.inside: needed for mount in given for needed in _base_python(mount.host)}
    for mount in given:
        if any(other.inside == mount.inside and other != mount for other in given):
            raise UserError(f"Two mounts are at {mount.inside}: move one with HOST:/INSIDE.")
        places[mount.inside] = mount
    return tuple(places[inside] for inside in sorted(places))


def python_mounts(prefix: Path) -> Iterator[Mount]:
    """What a Python outside /usr needs to run. Not its whole prefix, which may be a home folder."""
    if prefix != Path("/") and not prefix.is_relative_to("/usr"):
        for part in (prefix / name for name in ("bin", "lib", "lib64")):
            if part.is_dir():
                yield Mount(part.resolve(), PurePosixPath(part))


def _base_python(folder: Path) -> Iterator[Mount]:
    if not os.path.isfile(folder / "pyvenv.cfg"):
        return
    path = folder / "bin" / "python"
    for _ in range(8):
        if not os.path.islink(path):
            return
        path = Path(os.path.normpath(path.parent / path.readlink()))
        prefix = path.parent.parent
        if not path.is_relative_to(folder) and any(prefix.glob("lib*/python3*/os.py")):
            yield from python_mounts(prefix)


def _checked(mount: Mount) -> Mount:
    host, inside = mount.host, mount.inside
    if not (os.path.isdir(host) or os.path.isfile(host)):
        raise UserError(f"Cannot mount {str(host)!r}: name an ordinary file or folder that exists.")
    in_services = any(host.is_relative_to(path) or Path(path).is_relative_to(host) for path in _SERVICES)
    if in_services and not host.is_relative_to("/run/media"):
        raise UserError(f"Mounting {host} would expose the system's services: name a narrower folder.")
    overlaps = any(inside.is_relative_to(path) or PurePosixPath(path).is_relative_to(inside) for path in _TAKEN)
    if overlaps or str(inside) in _NOT_REPLACEABLE:
        raise UserError(f"The sandbox needs {inside} for itself: mount it elsewhere, as HOST:/mnt/NAME.")
    return mount
