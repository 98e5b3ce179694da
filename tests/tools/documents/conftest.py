import importlib

import pytest

from offline_agent.folders import bundled


@pytest.fixture
def tool(folder, monkeypatch):
    """Imports a module of the sandbox, with the test's folder as the current one."""
    monkeypatch.syspath_prepend(bundled("sandbox") / "tools")
    monkeypatch.chdir(folder)
    return importlib.import_module


@pytest.fixture
def documents(tool):
    return tool("documents")
