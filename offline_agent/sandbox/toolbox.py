"""The pinned Python tools, laid out as the virtual environment that both sandboxes have at /opt/venv."""

import compileall
import hashlib
import shutil
import sys
import sysconfig
from collections.abc import Callable, Sequence
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.folders import bundled, models_dir
from offline_agent.locks import locked
from offline_agent.programs import pip, run_step
from offline_agent.sandbox.contract import AGENT_TOOLS, BASE_PYTHON, VENV

_PYTEST = f"""#!{VENV}/bin/python
import sys
import pytest
sys.exit(pytest.main())
"""
_UNUSED = (
    "bin",
    # The libraries' own tests are half of their size.
    "pandas/tests",
    "numpy/**/tests",
    "matplotlib/tests",
    "mpl_toolkits/*/tests",
    # A second copy of the runtime, for programs in C, and tools for making models.
    "onnxruntime/capi/libonnxruntime.so*",
    "onnxruntime/transformers",
    # Only its models are used.
    "rapidocr/**/*.py",
    # A sample font, under the GPL.
    "reportlab/fonts/DarkGarden*",
)


def listed(name: str) -> list[str]:
    """The lines of a file in the sandbox folder, without its comments."""
    lines = (bundled("sandbox") / name).read_text(encoding="utf-8").splitlines()
    return [line.strip() for line in lines if line.strip() and not line.startswith("#")]


def fingerprint(*names: str) -> str:
    return hashlib.sha256("\n".join(line for name in names for line in listed(name)).encode()).hexdigest()[:12]


def toolbox_dir() -> Path:
    """Where bubblewrap's tools are. Named for the kind of Python, as a models folder may serve several."""
    return models_dir() / "sandbox" / f"{sysconfig.get_config_var('SOABI')}-{fingerprint('requirements.txt')}"


def has_other_toolbox() -> bool:
    """Whether `setup` has installed tools here for another version of the agent, or for another Python."""
    return any(path.parent.suffix != ".partial" for path in toolbox_dir().parent.glob("*/pyvenv.cfg"))


def install_toolbox(say: Callable[[str], None]) -> None:
    """Puts the tools for this Python in the models folder. They appear whole or not at all."""
    target = toolbox_dir()
    if target.is_dir():
        return
    partial = target.with_name(target.name + ".partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with locked(target.parent / "lock"):
            if target.is_dir():
                return
            say("Installing the sandbox's Python tools")
            shutil.rmtree(partial, ignore_errors=True)
            lay_out(partial, sysconfig.get_python_version())
            # Checked by no time stamp, the bytecode stays valid when the folder is copied elsewhere.
            options = ["-q", "-j0", "--invalidation-mode=unchecked-hash", "-s", str(partial), "-p", VENV]
            run_step("compile the Python tools", [sys.executable, "-I", "-m", "compileall", *options, partial])
            partial.rename(target)
    except OSError as error:
        raise UserError(
            f"Cannot put the sandbox's tools in {target.parent} ({error.strerror}): "
            "set OFFLINE_AGENT_MODELS to a folder that you can write."
        ) from error


def compile_own_tools() -> None:
    """They are read-only in the sandbox, so each command would compile them anew. Where this fails, pip has done it."""
    compileall.compile_dir(bundled("sandbox") / "tools", ddir=AGENT_TOOLS, quiet=2)


def lay_out(folder: Path, python_version: str, platforms: Sequence[str] = ()) -> None:
    """Fills `folder` with an environment whose Python is at /opt/python, for this platform or others."""
    packages = folder / "lib" / f"python{python_version}" / "site-packages"
    command = [*pip(), "install", "--quiet", "--no-deps", "--no-compile", "--no-user", "--only-binary=:all:"]
    if platforms:
        command += [f"--python-version={python_version}", *(f"--platform={name}" for name in platforms)]
    run_step("fetch the Python tools", [*command, "--target", packages, *listed("requirements.txt")])
    for unused in [path for pattern in _UNUSED for path in packages.glob(pattern)]:
        if unused.is_dir():
            shutil.rmtree(unused)
        else:
            unused.unlink(missing_ok=True)
    (folder / "pyvenv.cfg").write_text(f"home = {BASE_PYTHON}/bin\ninclude-system-site-packages = false\n")
    (folder / "hosts").write_text("127.0.0.1 localhost\n::1 localhost\n")
    (folder / "bin").mkdir()
    for name in ("python", "python3"):
        (folder / "bin" / name).symlink_to(f"{BASE_PYTHON}/bin/python{python_version}")
    (folder / "bin" / "pytest").write_text(_PYTEST)
    (folder / "bin" / "pytest").chmod(0o755)
    # Whatever the umask, other users and the container's user must be able to read them.
    run_step("make the Python tools readable", ["chmod", "-R", "a+rX", folder])
