import os
import subprocess
import sys
from dataclasses import replace

import pytest

from offline_agent import memory
from offline_agent.bundle import create, program
from offline_agent.bundle.target import Target
from offline_agent.bundle.wheels import Wheelhouse
from offline_agent.catalog.progress import silent
from offline_agent.memory.models import Fetched
from tests.bundle import tiny
from tests.catalog.fakes import write_gguf


@pytest.fixture
def index(tmp_path, monkeypatch):
    """The one place where pip finds wheels, with an empty cache."""
    (tmp_path / "index").mkdir()
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "index"


@pytest.fixture
def make(tmp_path, monkeypatch, index):
    """Runs `create` for a tiny product, whose wheels have all been fetched before."""
    if sys.platform != "linux":
        pytest.skip("These bundles carry bubblewrap.")
    monkeypatch.setenv("OFFLINE_AGENT_MODELS", str(tmp_path / "connected"))
    embedder = tmp_path / "connected" / "embedders" / "maker--small"
    embedder.mkdir(parents=True)
    (embedder / "config.json").write_text("{}")
    monkeypatch.setattr(memory, "fetch_models", lambda *_: [Fetched("maker/small", "Apache-2.0", embedder)])
    monkeypatch.setattr(program, "tested_versions", lambda: ["llama-cpp-python==0.3.38", "torch==2.0"])
    monkeypatch.setattr(create, "listed", lambda _: [tiny.TOOL])
    fetched = Wheelhouse(Target.here(), [], print).folder
    program.repack("platformdirs", fetched)
    tiny.pip(fetched)
    tiny.wheel(fetched, "tool", metadata="License: Some terms\n")
    tiny.wheel(fetched, "extra-one", files={"extra_one-1.0.dist-info/licenses/LICENSE.APACHE": "Apache License"})
    tiny.wheel(fetched, "sentence-transformers", requires=["torch"])
    tiny.wheel(fetched, "torch", "2.0")
    tiny.wheel(fetched, "torch", "2.0+cpu")
    model = write_gguf(tmp_path / "Mine.gguf")
    order = create.BundleWish(Target.here(), [str(model)], sandbox="bubblewrap", engine_wheel=tiny.engine(tmp_path))

    def call(name="the bundle", version="1.0", **changes):
        monkeypatch.setattr(program, "own_wheel", lambda folder: tiny.own_wheel(folder, version))
        create.create(tmp_path / name, replace(order, **changes), create.Console(print, bool, silent))
        return tmp_path / name

    return call


@pytest.fixture
def user(tmp_path):
    """The closed machine's empty home folder."""
    (tmp_path / "user").mkdir()
    return tmp_path / "user"


@pytest.fixture
def closed(user):
    """Runs a command as that user."""
    settings = {"HOME": str(user), "PATH": "/usr/bin:/bin"}
    return lambda *argv: subprocess.run(argv, env=settings, cwd=user, capture_output=True, text=True, check=False)


@pytest.fixture
def install(closed):
    """With -S, Python has nothing but its standard library."""
    return lambda bundle, *options: closed(sys.executable, "-S", bundle / "install.py", *options)
