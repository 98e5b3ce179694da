"""The system's package manager. On other systems none is found."""

import os
import shutil

_MANAGERS = {
    "apt-get": ["install", "-y"],
    "dnf": ["install", "-y"],
    "pacman": ["-S", "--noconfirm"],
    "zypper": ["--non-interactive", "install"],
    "apk": ["add"],
}


def install_commands(package: str) -> list[list[str]]:
    """The commands that install a package, through sudo unless we are root. Empty when none is known."""
    sudo = ["sudo"] if os.geteuid() else []
    for manager, arguments in _MANAGERS.items():
        if shutil.which(manager):
            # A fresh Debian system has no package lists.
            refresh = [[*sudo, manager, "update"]] if manager == "apt-get" else []
            return [*refresh, [*sudo, manager, *arguments, package]]
    return []
