"""Finding bubblewrap's program, and explaining why it does not start."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from offline_agent.folders import CARRIED_BWRAP, MODELS_LINK
from offline_agent.programs import last_line
from offline_agent.sandbox.contract import Outcome

_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_OLDEST = [0, 8]


def find_bwrap() -> str | None:
    """The system's own first: AppArmor allows it by its path. Never one in the folder being worked on."""
    search = ["/usr/bin", "/usr/local/bin", *os.environ.get("PATH", "").split(os.pathsep)]
    system = shutil.which("bwrap", path=os.pathsep.join(filter(os.path.isabs, search)))
    # Ubuntu 22.04 and RHEL 9 have one that is too old.
    return str(_carried()) if _carried().exists() and not (system and is_recent(system)) else system


def version(program: str) -> str:
    said = subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
    return said.strip().rpartition(" ")[2]


def is_recent(program: str) -> bool:
    return [int(number) for number in re.findall(r"[0-9]+", version(program))] >= _OLDEST


def explain(program: str, probe: Outcome) -> str:
    """One sentence with the fix, from what bwrap said."""
    said = last_line(probe.stderr) or f"exit code {probe.exit_code}"
    denied = any(sign in said for sign in ("setting up uid map", "RTM_NEWADDR"))
    if probe.limit:
        return f"bubblewrap cannot start Python within its {probe.limit} cap: raise it."
    if denied and _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1":
        return f"AppArmor keeps bubblewrap from using namespaces: have an administrator run `{_allow(program)}`."
    if "Unknown option" in said or "setuid" in said or "error while loading" in said or "GLIBC_" in said:
        return f"This bubblewrap will not do ({said}): install version 0.8 or newer, not setuid, or Docker."
    if denied or "namespace" in said or "mount proc" in said:
        return (
            f"This system does not let bubblewrap make namespaces ({said}): have an administrator allow "
            "unprivileged user namespaces, or use Docker."
        )
    return f"bubblewrap cannot start ({said}): put that right, or use Docker."


def _carried() -> Path:
    return Path(sys.prefix, CARRIED_BWRAP)


def _allow(program: str) -> str:
    """Ubuntu's own profile is the narrower, but a machine that got a bundle cannot fetch it."""
    if not Path(sys.prefix, MODELS_LINK).is_symlink():
        return (
            "apt install apparmor-profiles && cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict "
            "/etc/apparmor.d/ && apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"
        )
    commands = []
    if program == str(_carried()):
        # A profile goes by path, so the path must be one that only root can change.
        commands, program = [f"install {shlex.quote(program)} /usr/local/bin/bwrap"], "/usr/local/bin/bwrap"
    profile = f'abi <abi/4.0>, profile offline-agent-bwrap "{program}" flags=(unconfined) {{ userns, }}'
    file = "/etc/apparmor.d/offline-agent-bwrap"
    return " && ".join([*commands, f"echo {shlex.quote(profile)} >{file}", f"apparmor_parser -r {file}"])
