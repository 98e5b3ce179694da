"""Where the product keeps things."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from offline_agent.errors import UserError

# What a bundle's installer leaves in the program's environment: a link to the models folder, and a bubblewrap.
MODELS_LINK, CARRIED_BWRAP = "offline-agent-models", "offline-agent-bwrap"


def home_dir() -> Path:
    """The folder for runs and checkpoints, made private because they are copies of the user's files."""
    home = _configured("OFFLINE_AGENT_HOME", data_dir() / "home")
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if stat.S_IMODE(home.stat().st_mode) != 0o700:
            home.chmod(0o700)
    except OSError as error:
        raise UserError(
            f"Cannot keep runs in {home} ({error.strerror}): set OFFLINE_AGENT_HOME to a folder of your own."
        ) from error
    return home


@contextmanager
def mountable_dir() -> Iterator[Path]:
    """A temporary folder for a sandbox. It lies in the home folder, since Colima and others share no more than that."""
    (scratch := home_dir() / "scratch").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        yield Path(name)


def models_dir() -> Path:
    """The folder for whatever `setup` fetches. It may be missing, read-only or shared."""
    installed = Path(sys.prefix, MODELS_LINK)
    return _configured("OFFLINE_AGENT_MODELS", installed if installed.is_symlink() else data_dir() / "models")


def data_dir() -> Path:
    """The platform's usual folder for this user's data."""
    return platformdirs.user_data_path("offline-agent")


def cache_dir() -> Path:
    """What `bundle create` has fetched and compiled. It is safe to delete."""
    return platformdirs.user_cache_path("offline-agent")


def bundled(name: str) -> Path:
    """`models`, `sandbox` or `constraints.txt`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    packed = package / "_data" / name
    return packed if packed.exists() else package.parent / name


def _configured(variable: str, default: Path) -> Path:
    if value := os.environ.get(variable):
        return Path(value).expanduser().resolve()
    return default.resolve()
