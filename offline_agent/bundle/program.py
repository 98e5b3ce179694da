"""The program's wheels: ours, llama.cpp's, the CPU build of torch, pip, and all that they need."""

import base64
import hashlib
import importlib.metadata
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

from offline_agent.bundle import engine_wheel
from offline_agent.bundle.target import Target
from offline_agent.bundle.wheels import Wheel, Wheelhouse
from offline_agent.errors import UserError
from offline_agent.folders import bundled
from offline_agent.programs import pip, run_step

# Brings torch. The default embedder runs without it.
_HEAVY = "sentence-transformers"
# What an installer adds to a wheel's own files.
_INSTALLERS = ("INSTALLER", "RECORD", "REQUESTED", "direct_url.json")


@dataclass(frozen=True)
class Choice:
    extras: Sequence[str]
    slim: bool
    engine: Wheel | None
    torch_index: str | None


def tested_versions() -> list[str]:
    lines = bundled("constraints.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def own_wheel(folder: Path) -> Wheel:
    source = bundled("constraints.txt").parent
    if not (source / "pyproject.toml").exists():
        return repack("offline-agent", folder)
    run_step("build our own wheel", [*pip(), "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, source])
    return Wheel(next(folder.glob("offline_agent-*.whl")))


def given_engine(path: Path, target: Target) -> Wheel:
    """The user's --engine-wheel, checked before the slow work starts."""
    wheel = Wheel(path.expanduser().absolute())
    wanted = next(each for each in map(Requirement, tested_versions()) if each.name == engine_wheel.NAME)
    try:
        meets = wheel.meets(wanted) and wheel.metadata
    except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
        raise UserError(f"{path} is not a whole wheel under its own name: give one of {wanted}.") from error
    if not meets:
        raise UserError(f"{path.name} is not the engine that this release needs: give a wheel of {wanted}.")
    if not wheel.suits(target):
        raise UserError(f"{path.name} is not for {target}: give another wheel, or --platform and --python to match.")
    return wheel


def gather(ours: Wheel, house: Wheelhouse, choice: Choice, say: Callable[[str], None]) -> list[Wheel]:
    known = [extra for extra in ours.metadata.get_all("Provides-Extra", []) if extra != "dev"]
    if unknown := set(choice.extras) - set(known):
        raise UserError(f"There is no extra named {min(unknown)!r}: give --extra as one of {', '.join(known)}.")

    def supply(requirement: Requirement) -> Wheel | None:
        version = next((each.version for each in requirement.specifier), "")
        if requirement.name == engine_wheel.NAME:
            return choice.engine or Wheel(engine_wheel.portable(version, house.target, say))
        if requirement.name == "torch" and house.target.system == "linux":
            return _cpu_torch(Requirement(f"torch=={version}+cpu"), house, choice.torch_index, say)
        return None

    needed = [each for each in ours.requirements(house.target, choice.extras) if not choice.slim or each.name != _HEAVY]
    return [ours, *house.resolve([*needed, Requirement("pip")], supply)]


def repack(name: str, folder: Path) -> Wheel:
    """A wheel made of an installed distribution's files. The same files give the same bytes."""
    installed = importlib.metadata.distribution(name)
    files = [file for file in installed.files or () if file.parts[0] != ".." and "__pycache__" not in file.parts]
    info = next(file.parent for file in files if file.name == "METADATA" and len(file.parts) == 2)
    path, record = folder / _wheel_name(installed), []
    draft = path.with_suffix(".part")
    with zipfile.ZipFile(draft, "w") as archive:
        for file in sorted(files):
            if file.parent != info or file.name not in _INSTALLERS:
                data, entry = file.read_binary(), zipfile.ZipInfo(str(file))
                entry.external_attr = Path(file.locate()).stat().st_mode << 16
                archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
                digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
                record.append(f'"{file}",sha256={digest},{len(data)}\n')
        archive.writestr(zipfile.ZipInfo(f"{info}/RECORD"), "".join(record) + f"{info}/RECORD,,\n")
    return Wheel(draft.replace(path))


def _wheel_name(installed: importlib.metadata.Distribution) -> str:
    lines = (installed.read_text("WHEEL") or "").splitlines()
    tag = next(line.removeprefix("Tag: ") for line in lines if line.startswith("Tag: "))
    return f"{installed.name.lower().replace('-', '_')}-{installed.version}-{tag}.whl"


def _cpu_torch(wanted: Requirement, house: Wheelhouse, index: str | None, say: Callable[[str], None]) -> Wheel:
    """Linux's usual build brings gigabytes of CUDA, and the CPU build is only on PyTorch's own index."""
    with suppress(UserError):
        return house.fetch([wanted])[0]
    if index:
        return house.fetch([wanted], [f"--index-url={index}"])[0]
    with suppress(importlib.metadata.PackageNotFoundError):
        installed = Wheel(Path(_wheel_name(importlib.metadata.distribution("torch"))))
        if installed.meets(wanted) and installed.suits(house.target):
            say("Packing the CPU build of torch that is installed here")
            return repack("torch", house.folder)
    raise UserError(
        f"pip finds no {wanted} for {house.target}: give --torch-index with the address of the CPU wheels "
        "from PyTorch's install page, or of your mirror of them."
    )
