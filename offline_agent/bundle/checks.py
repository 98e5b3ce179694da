"""What is checked before anything is installed. Each fault is one sentence with its fix."""

import importlib
import os
import platform
import shutil
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from offline_agent.bundle.manifest import Manifest
from offline_agent.bundle.target import Target, version_numbers
from offline_agent.linux import system
from offline_agent.units import format_size

# A Python compiled without the right headers lacks these, and says so only on import.
_MODULES = ("bz2", "ctypes", "sqlite3", "ssl", "venv", "zlib")


def file_faults(bundle: Path, manifest: Manifest) -> Iterator[str]:
    for item in manifest.stored():
        path = bundle / item.path
        try:
            if not path.exists():
                yield f"{item.path} is missing: copy it again."
            elif (size := path.stat().st_size) != item.size:
                yield f"{item.path} has {size:,} bytes instead of {item.size:,}: copy it again."
            elif not item.is_at(path):
                yield f"{item.path} does not match its SHA-256 sum: copy it again."
        except OSError as error:
            yield f"Cannot read {item.path} ({error.strerror}): check its permissions, or copy it again."


def machine_faults(manifest: Manifest) -> Iterator[str]:
    target, here, needs = manifest.target, Target.here(), manifest.needs
    if target.platform != here.platform:
        yield (
            f"This bundle is for {target.platform}, and this machine is {here.platform}: "
            f"make one with `--platform {here.platform}`."
        )
        return
    yield from _python_faults(target, here)
    name, version = ("macOS", platform.mac_ver()[0]) if here.system == "macos" else ("glibc", system.glibc_version())
    rebuild = "give `bundle create` an --engine-wheel that was compiled on a machine like this one"
    if version_numbers(version) < version_numbers(needs.system_version):
        yield f"This bundle needs {name} {needs.system_version}, and this machine has {version or 'none'}: {rebuild}."
    if needs.libstdcxx and not system.has_libstdcxx(needs.libstdcxx):
        yield (
            f"This bundle needs a libstdc++ with GLIBCXX_{needs.libstdcxx}: "
            f"have an administrator install one, or {rebuild}."
        )
    if (features := system.processor_features()) and (lacking := set(needs.processor_features) - features):
        yield f"This processor lacks {', '.join(sorted(lacking))}, which the bundle's llama.cpp uses: {rebuild}."


def disk_faults(writes: Sequence[tuple[Path, int, str]]) -> Iterator[str]:
    """Takes each folder with the bytes that it is to get and the option that moves it. One disk may hold several."""
    places = [(folder, existing(folder), size, option) for folder, size, option in writes if size]
    totals: Counter[int] = Counter()
    for _, parent, size, _ in places:
        totals[parent.stat().st_dev] += size
    for folder, parent, _, option in places:
        if not (parent.is_dir() and os.access(parent, os.W_OK | os.X_OK)):
            yield f"You cannot write to {folder}: ask its owner to do this, or choose another with {option}."
        elif (needed := totals.pop(parent.stat().st_dev, 0)) > (free := shutil.disk_usage(parent).free):
            yield (
                f"The disk that holds {folder} has {format_size(free)} free, and {format_size(needed)} is needed: "
                f"free some space, or choose another with {option}."
            )


def existing(path: Path) -> Path:
    """The path itself, or the nearest folder above it that is there."""
    return next(each for each in (path, *path.parents) if os.path.exists(each))


def _python_faults(target: Target, here: Target) -> Iterator[str]:
    if here.python != target.python:
        yield (
            f"This bundle is for Python {target.python}, and this is {here.python}: "
            f"use python{target.python}, or make one with `--python {here.python}`."
        )
    if sys.implementation.name != "cpython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        yield f"The bundle's wheels do not suit {sys.executable}: use the ordinary CPython {target.python}."
    for module in _MODULES:
        try:
            importlib.import_module(module)
        except ImportError:
            yield f"{sys.executable} lacks the standard module {module}: use a complete Python {target.python}."
