"""Gathering wheels for the target.

pip judges a requirement's condition by the machine that it runs on, even with --platform. So the dependencies are
followed here, at the versions that were tested, and pip only fetches.
"""

import email
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from email.message import Message
from functools import cached_property
from pathlib import Path

from packaging import tags
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename

from offline_agent.bundle.target import Target, version_numbers
from offline_agent.errors import UserError
from offline_agent.folders import cache_dir
from offline_agent.programs import pip, run_step


@dataclass(frozen=True)
class Wheel:
    path: Path

    @property
    def name(self) -> str:
        return parse_wheel_filename(self.path.name)[0]

    @property
    def version(self) -> str:
        return str(parse_wheel_filename(self.path.name)[1])

    @cached_property
    def metadata(self) -> Message:
        with zipfile.ZipFile(self.path) as archive:
            found = (name for name in archive.namelist() if name.partition("/")[2] == "METADATA")
            name = next((name for name in found if ".dist-info/" in name), "METADATA")
            return email.message_from_string(archive.read(name).decode(errors="replace"))

    def requirements(self, target: Target, extras: Iterable[str] = ()) -> list[Requirement]:
        conditions = [target.markers() | {"extra": extra} for extra in ("", *extras)]
        listed = map(Requirement, self.metadata.get_all("Requires-Dist", []))
        return [each for each in listed if not each.marker or any(map(each.marker.evaluate, conditions))]

    def meets(self, requirement: Requirement) -> bool:
        named = self.name == canonicalize_name(requirement.name)
        return named and requirement.specifier.contains(self.version, prereleases=True)

    def suits(self, target: Target) -> bool:
        if target.system == "macos":
            platforms = list(tags.mac_platforms((99, 0), target.machine))
        else:
            platforms = [*target.wheel_platforms(), f"linux_{target.machine}"]
        python, abi = version_numbers(target.python), "cp" + target.python.replace(".", "")
        usable = {*tags.cpython_tags(python, [abi], platforms), *tags.compatible_tags(python, abi, platforms)}
        return bool(usable & parse_wheel_filename(self.path.name)[3])

    def system_version(self) -> str:
        """The oldest glibc or macOS that its name promises, or nothing."""
        promised = []
        for tag in parse_wheel_filename(self.path.name)[3]:
            family, *rest = tag.platform.replace("manylinux2014", "manylinux_2_17").split("_")
            if family in ("manylinux", "macosx"):
                promised.append(".".join(rest[:2]))
        return min(promised, key=version_numbers, default="")

    def installed_size(self) -> int:
        """On the high side: with the bytecode, which is a little larger than the source, and whole blocks."""
        with zipfile.ZipFile(self.path) as archive:
            return sum((each.file_size + 6144) * (1 + each.filename.endswith(".py")) for each in archive.infolist())


class Wheelhouse:
    """The wheels fetched for one target, which stay for the next bundle."""

    def __init__(self, target: Target, pins: Iterable[str], say: Callable[[str], None]) -> None:
        self.target = target
        self.folder = cache_dir() / "wheels" / f"{target.platform}-{target.python}"
        self.folder.mkdir(parents=True, exist_ok=True)
        own = [pin for pin in map(Requirement, pins) if not pin.marker or pin.marker.evaluate(target.markers())]
        self._pins: dict[str, SpecifierSet] = {canonicalize_name(pin.name): pin.specifier for pin in own}
        self._say = say

    def pinned(self, requirement: Requirement) -> Requirement:
        name = canonicalize_name(requirement.name)
        return Requirement(f"{name}{self._pins.get(name, requirement.specifier)}")

    def find(self, requirement: Requirement) -> Wheel | None:
        meeting = (wheel for wheel in map(Wheel, self.folder.glob("*.whl")) if wheel.meets(requirement))
        return max(meeting, key=lambda wheel: version_numbers(wheel.version), default=None)

    def fetch(self, requirements: Sequence[Requirement], options: Sequence[str] = ()) -> list[Wheel]:
        """These wheels, without their dependencies."""
        if missing := [each for each in requirements if not self.find(each)]:
            self._say(f"Fetching {', '.join(each.name for each in missing)}")
            command = [*pip(), "download", "--quiet", "--no-deps", "--only-binary=:all:", "--implementation=cp"]
            command += [f"--python-version={self.target.python}", *options]
            command += [f"--platform={name}" for name in self.target.wheel_platforms()]
            # A wheel gets its name in the folder only once it is whole.
            with tempfile.TemporaryDirectory(dir=self.folder) as draft:
                run_step(
                    f"fetch the wheels for {self.target}",
                    [*command, "--dest", draft, *map(str, missing)],
                    fix="check the connection, pip's settings, --platform and --python, and run this again to resume",
                )
                for path in Path(draft).iterdir():
                    path.replace(self.folder / path.name)
        return [wheel for each in requirements if (wheel := self.find(each))]

    def resolve(
        self, roots: Sequence[Requirement], supply: Callable[[Requirement], Wheel | None] = lambda _: None
    ) -> list[Wheel]:
        """The roots and all that they need. `supply` gives those that are not simply fetched."""
        chosen: dict[str, Wheel] = {}
        followed: set[tuple[str, frozenset[str]]] = set()
        level = list(roots)
        while level:
            new = {each.name: each for each in map(self.pinned, level) if each.name not in chosen}
            chosen |= {name: wheel for name, each in new.items() if (wheel := supply(each))}
            chosen |= {wheel.name: wheel for wheel in self.fetch([new[name] for name in new if name not in chosen])}
            current, level = level, []
            for requirement in current:
                wheel = chosen[canonicalize_name(requirement.name)]
                if not wheel.meets(requirement):
                    raise UserError(
                        f"{wheel.path.name} was chosen, but on {self.target} something needs {requirement}: "
                        "choose another --python, or pin a version that does in constraints.txt."
                    )
                if (key := (wheel.name, frozenset(requirement.extras))) not in followed:
                    followed.add(key)
                    level += wheel.requirements(self.target, requirement.extras)
        return sorted(chosen.values(), key=lambda wheel: wheel.name)
