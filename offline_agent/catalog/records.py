"""The models folder: NAME.gguf is a pulled model, and NAME.model.json says where one came from."""

import dataclasses
import errno
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from offline_agent.catalog.progress import Progress, silent
from offline_agent.errors import UserError
from offline_agent.folders import models_dir
from offline_agent.locks import locked
from offline_agent.units import format_size

_VERSION = 1
NAME = re.compile(r"[a-z0-9][a-z0-9._+-]{0,99}")
_SUFFIX = ".model.json"


@dataclass(frozen=True)
class ModelRecord:
    added_path: str | None = None
    """Set when the file is the user's own."""
    source: str | None = None
    sha256: str | None = None
    converted: bool = False
    verified: bool = False
    """Whether the hub gave a checksum, which then matched, for everything downloaded."""


def pulled_path(name: str) -> Path:
    return models_dir() / f"{name}.gguf"


def partial_dir(name: str) -> Path:
    return models_dir() / f".{name}.partial"


def record_path(name: str) -> Path:
    return models_dir() / f"{name}{_SUFFIX}"


def recorded_names() -> list[str]:
    names = (path.name.removesuffix(_SUFFIX) for path in models_dir().glob(f"*{_SUFFIX}"))
    return sorted(filter(NAME.fullmatch, names))


def read_record(name: str) -> ModelRecord | None:
    path = record_path(name)
    try:
        keys = json.loads(path.read_bytes())
        if keys.pop("version") > _VERSION:
            raise UserError(f"{path} was written by a newer offline-agent: upgrade this one.")
        if not isinstance(keys.get("added_path"), str | None):
            raise TypeError("added_path")
        return ModelRecord(**keys)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UserError(f"Cannot read {path} ({error.strerror}): check its permissions.") from error
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise UserError(f"{path} is damaged: delete it, then pull or add {name} again.") from error


def write_record(name: str, record: ModelRecord) -> None:
    """Call with the name's lock held."""
    draft = models_dir() / f".{name}.draft"
    with draft.open("w") as file:
        json.dump({"version": _VERSION} | dataclasses.asdict(record), file, indent=2)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(record_path(name))


@contextmanager
def changing(name: str, progress: Progress = silent) -> Iterator[None]:
    """Hold the lock on one model, and explain a models folder that cannot be written."""
    folder = models_dir()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / f".{name}.lock", wait=lambda: progress(f"Waiting for another pull of {name}", 0, 0)):
            yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise UserError(
                f"The disk that holds {folder} is full: free some space and run this again to resume."
            ) from error
        raise UserError(
            f"Cannot write to the models folder {folder} ({error.strerror}): ask its owner to do this, "
            "or set OFFLINE_AGENT_MODELS to a folder of your own."
        ) from error


def require_space(name: str, needed: int) -> None:
    """Refuse a pull that will hold `needed` bytes at its peak, counting what it has already fetched."""
    with suppress(FileNotFoundError):
        needed -= sum(path.stat().st_size for path in partial_dir(name).iterdir())
    if (free := shutil.disk_usage(models_dir()).free) < needed:
        raise UserError(
            f"Pulling {name} needs {format_size(needed)} in {models_dir()}, which has {format_size(free)} "
            "free: free some space, or set OFFLINE_AGENT_MODELS to a folder on a larger disk."
        )
