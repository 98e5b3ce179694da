"""What goes into a bundle, in the terms of a site's reviewers."""

import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from offline_agent.bundle.manifest import WHEELS
from offline_agent.bundle.wheels import Wheel

# Those of the fonts and native libraries that a wheel brings lie among its code.
_LICENCE_FILE = re.compile(
    r"\.dist-info/licenses/.*[^/]$|/[^/]*(LICEN[CS]E|COPYING|NOTICE|AUTHORS)[^/]*(?<!\.py)(?<!\.pyi)(?<!\.h)$", re.I
)


@dataclass(frozen=True)
class Component:
    kind: Literal["application", "library", "container", "machine-learning-model"]
    name: str
    version: str = ""
    licence: str = ""
    is_spdx: bool = False
    """Whether `licence` is an SPDX expression rather than the maker's own words."""
    purl: str = ""
    files: dict[str, Path] = field(default_factory=dict)
    """Its files' places in the bundle, and where they are now."""
    notices: dict[str, bytes] = field(default_factory=dict)
    """Its licence files."""
    parts: tuple["Component", ...] = ()
    needs: tuple[str, ...] = ()
    """The purls of its dependencies."""

    @property
    def label(self) -> str:
        """Fit to be a file's name on any stick."""
        return re.sub(r"[^A-Za-z0-9.+-]+", "_", f"{self.name}-{self.version}" if self.version else self.name)


def purl(wheel: Wheel) -> str:
    return f"pkg:pypi/{wheel.name}@{quote(wheel.version)}"


def of_wheel(wheel: Wheel, needs: list[Wheel]) -> Component:
    with zipfile.ZipFile(wheel.path) as archive:
        notices = {name: archive.read(name) for name in archive.namelist() if _LICENCE_FILE.search(name)}
    expression, stated = (str(wheel.metadata.get(key, "")).strip() for key in ("License-Expression", "License"))
    classifiers = wheel.metadata.get_all("Classifier", [])
    classified = " / ".join(each.rpartition(" :: ")[2] for each in classifiers if each.startswith("License ::"))
    # Older packages put the whole text where the name belongs.
    if "\n" in stated:
        notices, stated = notices or {"METADATA": stated.encode()}, ""
    # Some state only their own code's licence, and have that of a library which they bring as a classifier.
    if stated and "GPL" in classified and "GPL" not in stated:
        stated = f"{stated} / {classified}"
    return Component(
        "library",
        wheel.name,
        wheel.version,
        licence=expression or stated or classified,
        is_spdx=bool(expression),
        purl=purl(wheel),
        files={WHEELS + wheel.path.name: wheel.path},
        notices=notices,
        needs=tuple(map(purl, needs)),
    )
