"""Real wheels with next to nothing in them."""

import sysconfig
import zipfile
from pathlib import Path

import offline_agent
from offline_agent.bundle.wheels import Wheel
from offline_agent.folders import bundled

TOOL = "tool==1.0"


def wheel(folder, name, version="1.0", requires=(), tag="py3-none-any", files=None, metadata=""):
    stem = f"{name.replace('-', '_')}-{version}"
    info = f"{stem}.dist-info"
    needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
    contents = {
        **(files or {f"{name.replace('-', '_')}.py": ""}),
        f"{info}/METADATA": f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\n{needs}{metadata}",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{info}/licenses/LICENSE": f"The terms of {name}.",
        f"{info}/RECORD": "",
    }
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{stem}-{tag}.whl", "w") as archive:
        for path, text in contents.items():
            archive.writestr(zipfile.ZipInfo(path), text)
    return folder / f"{stem}-{tag}.whl"


def engine(folder, code="", tag="py3-none-any"):
    return wheel(folder, "llama-cpp-python", "0.3.38", tag=tag, files={"llama_cpp/__init__.py": code})


def pip(folder):
    """The real pip, run from where it is installed: unpacking and compiling it would be most of each test."""
    real = Path(sysconfig.get_path("purelib"), "pip")
    borrow = f"{(real / '__init__.py').read_text()}\n__path__ = [{str(real)!r}]"
    main = "import sys\nsys.path[0] = sys.path[0][:-4]\nfrom pip._internal.cli.main import main\nsys.exit(main())"
    return wheel(folder, "pip", files={"pip/__init__.py": borrow, "pip/__main__.py": main})


def own_wheel(folder, version):
    """The installer's real code. It borrows the heavy dependencies from the environment that runs the tests."""
    package = Path(offline_agent.__file__).parent
    parts = ("*.py", "bundle/*.py", "catalog/*.py", "linux/*.py", "sandbox/*.py")
    files = {f"offline_agent/{p.relative_to(package)}": p.read_bytes() for part in parts for p in package.glob(part)}
    for name in ("models", "sandbox"):
        files |= {f"offline_agent/_data/{name}/{p.name}": p.read_bytes() for p in bundled(name).glob("*.*")}
    files |= {
        "offline_agent/_data/sandbox/requirements.txt": TOOL,
        "offline_agent/_data/sandbox/tools/empty": "",
        # These models cannot be run. .ci/air-gap has a real one prepared.
        "offline_agent/agent/preparing.py": "def prepare(name, say): return f'{name} is not prepared.'",
        "borrowed.pth": sysconfig.get_path("purelib"),
        "report.py": f"from offline_agent.catalog import resolve\ndef main(): print({version!r}, resolve('mine').path)",
        f"offline_agent-{version}.dist-info/entry_points.txt": "[console_scripts]\noffline-agent = report:main\n",
    }
    requires = ["platformdirs", "llama-cpp-python", "sentence-transformers", "extra-one; extra == 'mcp'"]
    metadata = "License-Expression: MIT\nProvides-Extra: mcp\n"
    return Wheel(wheel(folder, "offline-agent", version, requires, files=files, metadata=metadata))
