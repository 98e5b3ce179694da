import sys
import warnings

import pytest

from offline_agent.folders import bundled

sys.path.insert(0, str(bundled("sandbox") / "tools"))


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    warnings.filterwarnings("ignore", "Sparkline")  # openpyxl, which the tests read with, does not know them.
    monkeypatch.chdir(folder)
