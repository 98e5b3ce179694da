import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets an empty home. The models folder is the real one, which `make test` fills."""
    path = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("OFFLINE_AGENT_HOME", str(path))
    return path
