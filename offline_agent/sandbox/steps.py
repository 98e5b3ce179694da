"""Installing a system package, with the user's consent."""

import shlex
import shutil
import subprocess
from collections.abc import Callable

from offline_agent.errors import UserError
from offline_agent.linux.packages import install_commands
from offline_agent.programs import run_step


def install_package(package: str, confirm: Callable[[str], bool], say: Callable[[str], None]) -> None:
    commands = install_commands(package)
    if not commands:
        raise UserError(f"{package} is missing: install it, then run `offline-agent setup` again.")
    line = " && ".join(map(shlex.join, commands))
    if not shutil.which(commands[0][0]) or not confirm(f"Install {package} with `{line}`?"):
        raise UserError(f"{package} is missing: have `{line}` run, then run `offline-agent setup` again.")
    say(f"Installing {package}")
    # One unreachable source fails a refresh, though the package may well come from another.
    for refresh in commands[:-1]:
        subprocess.run(refresh, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    run_step(f"install {package}", commands[-1])
