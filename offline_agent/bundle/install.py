"""The installer, which a bundle's install.py starts. It writes nothing until every check has passed."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from dataclasses import dataclass
from pathlib import Path

from offline_agent.bundle import checks
from offline_agent.bundle.manifest import BWRAP, MANIFEST, MODELS, WHEELS, Item, Manifest, read, sha256
from offline_agent.errors import UserError
from offline_agent.folders import CARRIED_BWRAP, MODELS_LINK, data_dir
from offline_agent.locks import locked
from offline_agent.programs import run_step

_COMPLETE = "offline-agent-complete"


@dataclass(frozen=True)
class Places:
    program: Path
    """Holds one virtual environment for each set of wheels. Runs and memory are never in here."""
    command: Path
    models: Path

    @classmethod
    def choose(cls, prefix: Path | None, models: Path | None) -> "Places":
        root = (prefix or data_dir()).expanduser().resolve()
        command = (root if prefix else Path.home() / ".local") / "bin" / "offline-agent"
        # An upgrade stays with the models folder that was chosen before.
        earlier = command.resolve().parent.parent / MODELS_LINK
        chosen = models or os.environ.get("OFFLINE_AGENT_MODELS") or (earlier.is_symlink() and earlier)
        return cls(root / "program", command, Path(chosen or root / "models").expanduser().resolve())


def main(folder: str) -> int:
    parser = argparse.ArgumentParser(description="Verify this bundle, and install offline-agent from it.")
    parser.add_argument("--verify", action="store_true", help="only check the files and this machine")
    parser.add_argument("--prefix", type=Path, metavar="DIR", help="install here, with the command in DIR/bin")
    parser.add_argument("--models", type=Path, metavar="DIR", help="the models folder, which users can share")
    options = parser.parse_args()
    try:
        return install(Path(folder), Places.choose(options.prefix, options.models), verify_only=options.verify)
    except UserError as error:
        say(str(error))
    except OSError as error:
        say(f"Could not install ({error}): put that right and run this again.")
    except KeyboardInterrupt:
        return 130
    return 2


def install(bundle: Path, places: Places, *, verify_only: bool = False) -> int:
    """The exit code: 0 when it is ready, and 1 when it is installed but no sandbox works yet."""
    manifest = read(bundle)
    say(f"Verifying offline-agent {manifest.release} for {manifest.target}")
    environment = places.program / _environment_name(manifest)
    fresh = not (environment / _COMPLETE).exists()
    wanted = [item for item in manifest.under(MODELS) if not item.is_at(_model_path(places, item))]
    faults = [*checks.machine_faults(manifest), *checks.file_faults(bundle, manifest)]
    faults += _place_faults(manifest, places, wanted, fresh)
    if faults:
        for fault in faults:
            say(fault)
        raise UserError("Nothing was installed.")
    say(f"The bundle is whole and suits this machine. SHA-256 of {MANIFEST}: {sha256(bundle / MANIFEST)}")
    if verify_only:
        return 0

    os.umask(0o022)  # Other users may be meant to run it.
    places.program.mkdir(parents=True, exist_ok=True)
    with locked(places.program / "lock"), tempfile.TemporaryDirectory(dir=places.program) as scratch:
        wheels = _gather_wheels(bundle, manifest, Path(scratch))
        if not (environment / _COMPLETE).exists():
            _make_environment(environment, [wheels / path.removeprefix(WHEELS) for path in manifest.program])
        for item in wanted:
            if item.size > 1 << 26:
                say(f"Copying {item.path}")
            _copy(bundle, item, _model_path(places, item))
        for item in manifest.under(BWRAP):
            _copy(bundle, item, environment / CARRIED_BWRAP, 0o755)
        _link(environment / MODELS_LINK, places.models)
        _link(places.command, environment / "bin" / "offline-agent")
        # Only now that the command has moved on does the earlier release go.
        for other in places.program.iterdir():
            if other != environment and (other / "pyvenv.cfg").exists():
                shutil.rmtree(other, ignore_errors=True)
        say(f"Installed {places.command}, with its models in {places.models}.")
        settings = _offline(wheels) | {"OFFLINE_AGENT_MODELS": str(places.models)}
        finish = [str(environment / "bin" / "python"), "-I", "-m", "offline_agent.bundle.finish"]
        return subprocess.run([*finish, bundle, places.command], env=settings, check=False).returncode


def say(message: str) -> None:
    print("".join(each if each.isprintable() else ascii(each)[1:-1] for each in message), file=sys.stderr)


def _environment_name(manifest: Manifest) -> str:
    """The same wheels and Python give the same name, so running the installer again is quick."""
    sums = [item.sha256 for item in manifest.files if item.path in manifest.program]
    return hashlib.sha256(repr((sums, sys.base_prefix)).encode()).hexdigest()[:12]


def _model_path(places: Places, item: Item) -> Path:
    return places.models / item.path.removeprefix(MODELS)


def _place_faults(manifest: Manifest, places: Places, wanted: list[Item], fresh: bool) -> list[str]:
    # A folder that is shared read-only, and has the models already, is taken to have the tools too.
    tools = manifest.needs.tools_size if os.access(checks.existing(places.models), os.W_OK) else 0
    writes = [
        (places.program, manifest.needs.program_size if fresh else 1, "--prefix"),
        (places.models, sum(item.size for item in wanted) + tools, "--models"),
        (places.command.parent, 1, "--prefix"),
    ]
    faults = list(checks.disk_faults(writes))
    if os.path.exists(places.command) and not places.command.resolve().is_relative_to(places.program.resolve()):
        faults.append(f"{places.command} was installed in another way: remove it, or choose another --prefix.")
    return faults


def _gather_wheels(bundle: Path, manifest: Manifest, folder: Path) -> Path:
    """pip is shown the wheels that were verified, whole, and no file that merely lies beside them."""
    for item in manifest.under(WHEELS):
        path = folder / item.path.removeprefix(WHEELS)
        if item.parts:
            _copy(bundle, item, path)
        else:
            path.symlink_to(bundle.resolve() / item.path)
    return folder


def _make_environment(environment: Path, wheels: list[Path]) -> None:
    say(f"Installing {len(wheels)} packages, which takes a few minutes")
    python, settings = environment / "bin" / "python", _offline(wheels[0].parent)
    try:
        # Debian leaves ensurepip out, but pip runs straight from its wheel.
        venv.EnvBuilder(clear=True, symlinks=True).create(environment)
        pip = next(wheel for wheel in wheels if wheel.name.startswith("pip-")) / "pip"
        run_step("install the packages", [python, "-I", pip, "install", "--no-deps", "--no-compile", *wheels], settings)
        run_step(
            "load llama.cpp",
            [python, "-I", "-c", "import llama_cpp"],
            fix="have an administrator install the libraries that it needs, or bundle another --engine-wheel",
        )
        # Users who cannot write here would compile every module at every start. A few files are not meant to compile.
        compile_all = [str(python), "-I", "-m", "compileall", "-qq", "-j0", "-x", "/site-packages/.*/tests/"]
        subprocess.run([*compile_all, environment / "lib"], capture_output=True, check=False)
        (environment / _COMPLETE).touch()
    except BaseException:
        shutil.rmtree(environment, ignore_errors=True)
        raise


def _offline(wheels: Path) -> dict[str, str]:
    """An environment in which pip sees these wheels, and nothing of the site's settings or indexes."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "PYTHON"))}
    pip = {"CONFIG_FILE": os.devnull, "NO_INDEX": "1", "NO_CACHE_DIR": "1", "DISABLE_PIP_VERSION_CHECK": "1"}
    return kept | {f"PIP_{name}": value for name, value in pip.items()} | {"PIP_FIND_LINKS": wheels.as_uri()}


def _copy(bundle: Path, item: Item, target: Path, mode: int = 0o644) -> None:
    """The file appears whole or not at all. It is summed again, as a failing stick may not read the same twice."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft, digest = target.with_name(f".{target.name}.installing"), hashlib.sha256()
    try:
        with draft.open("wb") as file:
            for chunk in item.chunks(bundle):
                digest.update(chunk)
                file.write(chunk)
            file.flush()
            os.fsync(file.fileno())
        if digest.hexdigest() != item.sha256:
            raise UserError(f"{item.path} changed while it was being read: copy the bundle again.")
        draft.chmod(mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _link(path: Path, target: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.installing")
    draft.unlink(missing_ok=True)
    draft.symlink_to(target)
    draft.replace(path)
