import sys

import pytest

from offline_agent.folders import bundled

sys.path.insert(0, str(bundled("sandbox") / "tools"))


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    """The tools are called with paths relative to the user's folder."""
    monkeypatch.chdir(folder)
