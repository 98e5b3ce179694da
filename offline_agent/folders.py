"""Where the product keeps things."""

import os
import stat
from pathlib import Path

import platformdirs

from offline_agent.errors import UserError


def home_dir() -> Path:
    """The folder for runs and checkpoints, made private because they are copies of the user's files."""
    home = _configured("OFFLINE_AGENT_HOME", "home")
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if stat.S_IMODE(home.stat().st_mode) != 0o700:
            home.chmod(0o700)
    except OSError as error:
        raise UserError(
            f"Cannot keep runs in {home} ({error.strerror}): set OFFLINE_AGENT_HOME to a folder of your own."
        ) from error
    return home


def models_dir() -> Path:
    """The folder for whatever `setup` fetches. It may be missing, read-only or shared."""
    return _configured("OFFLINE_AGENT_MODELS", "models")


def bundled(name: str) -> Path:
    """The `models` or `sandbox` folder: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    packed = package / "_data" / name
    return packed if packed.exists() else package.parent / name


def _configured(variable: str, default: str) -> Path:
    if value := os.environ.get(variable):
        return Path(value).expanduser().resolve()
    return (platformdirs.user_data_path("offline-agent") / default).resolve()
