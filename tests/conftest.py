import sys

import pytest
from hypothesis import settings

from tests.sandboxes import require

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets an empty home. The models folder is the real one, which `make test` fills."""
    path = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("OFFLINE_AGENT_HOME", str(path))
    for variable in ("OLLAMA_MODELS", "HF_HUB_CACHE"):  # or the models of whoever runs the tests would be listed
        monkeypatch.setenv(variable, str(path / "none"))
    return path


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "folder"
    path.mkdir()
    return path


@pytest.fixture(scope="session")
def any_sandbox():
    """The quickest sandbox that works here, for tests that are not about sandboxes."""
    return require("bubblewrap" if sys.platform == "linux" else "docker")
