"""The kind of machine that a bundle is for."""

import platform
import re
import sys
import sysconfig
from dataclasses import dataclass

from offline_agent.errors import UserError

PLATFORMS = ("linux-x86_64", "linux-aarch64", "macos-arm64", "macos-x86_64")
_OLDEST_PYTHON = 11
# pip prefers the earlier tag. Wheels that need a glibc newer than RHEL 8's are a last resort.
_GLIBC_MINORS = (*range(28, 4, -1), *range(29, 42))


@dataclass(frozen=True)
class Target:
    system: str
    machine: str
    python: str

    @classmethod
    def here(cls) -> "Target":
        system = "macos" if sys.platform == "darwin" else sys.platform
        return cls(system, platform.machine(), sysconfig.get_python_version())

    @classmethod
    def parse(cls, platform_name: str | None, python: str | None) -> "Target":
        """What is not given is as on this machine."""
        here = cls.here()
        system, _, machine = (platform_name or here.platform).strip().lower().partition("-")
        system = "macos" if system == "darwin" else system
        arm = "arm64" if system == "macos" else "aarch64"
        machine = {"amd64": "x86_64", "x86-64": "x86_64", "arm64": arm, "aarch64": arm}.get(machine, machine)
        if f"{system}-{machine}" not in PLATFORMS:
            wanted = platform_name or here.platform
            raise UserError(f"There is no bundle for {wanted!r}: give --platform as one of {', '.join(PLATFORMS)}.")
        version = re.fullmatch(r"3\.([1-9][0-9]?)(\.[0-9]+)?", (python or here.python).strip())
        if not version or int(version[1]) < _OLDEST_PYTHON:
            raise UserError(f"There is no bundle for Python {python!r}: give --python as 3.{_OLDEST_PYTHON} or newer.")
        return cls(system, machine, f"3.{version[1]}")

    @property
    def platform(self) -> str:
        return f"{self.system}-{self.machine}"

    @property
    def docker_architecture(self) -> str:
        return "amd64" if self.machine == "x86_64" else "arm64"

    def wheel_platforms(self) -> list[str]:
        """For pip's --platform, which adds the older versions of macOS and of `manylinux2014` by itself."""
        if self.system == "macos":
            return [f"macosx_{major}_0_{self.machine}" for major in (13, 14, 15)]
        names = [f"manylinux_2_{minor}" for minor in _GLIBC_MINORS]
        names.insert(names.index("manylinux_2_16"), "manylinux2014")
        return [f"{name}_{self.machine}" for name in names]

    def markers(self) -> dict[str, str]:
        """What a requirement's condition is judged by."""
        mac = self.system == "macos"
        return {
            "implementation_name": "cpython",
            "implementation_version": f"{self.python}.0",
            "os_name": "posix",
            "platform_machine": self.machine,
            "platform_python_implementation": "CPython",
            "platform_system": "Darwin" if mac else "Linux",
            "python_full_version": f"{self.python}.0",
            "python_version": self.python,
            "sys_platform": "darwin" if mac else "linux",
        }

    def __str__(self) -> str:
        return f"{self.platform} with Python {self.python}"


def version_numbers(version: str) -> list[int]:
    """For comparing: 2.9 is older than 2.28."""
    return [int(number) for number in re.findall(r"[0-9]+", version)]
