import pytest

from tests.catalog.fakes import Hub


@pytest.fixture
def models(tmp_path, monkeypatch):
    """An empty models folder in place of the real one."""
    monkeypatch.setenv("OFFLINE_AGENT_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def hub(models, monkeypatch):
    with Hub.serving(monkeypatch) as server:
        yield server
