import sys

import pytest

from offline_agent.folders import bundled

sys.path.insert(0, str(bundled("sandbox") / "tools"))
from tables import reader


@pytest.fixture(autouse=True)
def nothing_read():
    """As in a script of its own."""
    reader.tables_read.clear()
    reader.sheets_read.clear()


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return tmp_path / name

    return save
