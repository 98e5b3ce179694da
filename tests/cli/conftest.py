import json
import sys
from dataclasses import dataclass

import pytest

from offline_agent.cli.main import main
from tests.sandboxes import sandbox_kind  # noqa: F401


@dataclass
class Called:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def program(capsys, monkeypatch):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["offline-agent", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Called(ended.value.code, *capsys.readouterr())

    return call


@pytest.fixture
def replay(program, folder, tmp_path, any_sandbox):
    """Replays shell lines, or whole records, on the folder."""

    def call(*commands, options=("-y",), sandbox=any_sandbox):
        records = [{"command": "shell", "args": {"line": c}} if isinstance(c, str) else c for c in commands]
        (tmp_path / "replay.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        return program("replay", tmp_path / "replay.jsonl", "-w", folder, "--sandbox", sandbox, "--json", *options)

    return call
