"""Outside `setup`, `models pull` and `bundle create`, nothing in the process tree tries to connect anywhere."""

import os
import shutil
import socket
import sys
from contextlib import closing

import pytest

from tests.network import watched
from tests.sandboxes import require

# The commands share one process, as starting Python is most of their cost.
SESSION = """
import shlex, sys
from offline_agent.cli.main import main
for line in sys.argv[1:]:
    sys.argv = ["offline-agent", *shlex.split(line)]
    try:
        main()
    except SystemExit as ended:
        print(f"\\nexit {ended.code or 0}: {line}", flush=True)
"""
MODEL = "--model smollm2-135m --threads 1"
# Each with the exit codes that show it to have run. The model is too small to be sure of a task.
COMMANDS = {
    "memory add 'The archive for notes is the folder old'": {0},
    "memory index .": {0},
    "memory search 'where are notes archived'": {0},
    f"run 'Which folder is the archive for notes?' {MODEL} --sandbox docker --max-tokens 1": {3},
    "resume last --max-tokens 1": {0, 1, 3},
    f"run 'Rename notes.txt to kept.txt' {MODEL} --sandbox bubblewrap --max-tokens 150": {0, 1, 3},
    "replay ../rename.jsonl --sandbox bubblewrap --check 'test -f kept.txt'": {0},
    "runs": {0},
    "show last": {0},
    "diff last": {0},
    "report last -o ../report.html": {0},
    "trace last": {0},
    "recipe save last rename": {0},
    "recipe list": {0},
    "recipe run rename --sandbox bubblewrap": {0},
    f"batch . --goal 'Rename notes.txt to other.txt' {MODEL} --sandbox bubblewrap --max-tokens 150": {0, 1},
    "replay ../rename.jsonl --sandbox bubblewrap": {0},
    "apply last": {0},
    "undo last": {0},
    "replay last --sandbox bubblewrap": {0},
    "rollback last --to 0": {0},
    f"chat {MODEL}": {0},
    "delete last": {0},
    "gc": {0},
    "models list": {0},
    "bundle verify .": {2},
    # What is missing is named, never fetched.
    "run 'Count the files' --model minicpm5-2b --max-memory 100M": {2},
    f"run 'Count the files' {MODEL} --image offline-agent-absent:1": {2},
}
PLANTED = """
import os, subprocess, sys
if code := os.environ.pop("PLANTED", None):
    subprocess.run(["sh", "-c", '"$0" -c "$1"; true', sys.executable, code])
"""


@pytest.fixture(autouse=True)
def _strace():
    if not shutil.which("strace"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("strace is not installed.")


def session(lines, *, prefix=(), **options):
    done, attempts = watched(
        [*prefix, sys.executable, "-c", SESSION, *lines], input="", capture_output=True, text=True, **options
    )
    ended = [line[5:].split(": ", 1) for line in done.stdout.splitlines() if line.startswith("exit ")]
    return {line: int(code) for code, line in ended}, attempts, done.stderr


def test_no_command_tries_to_connect(folder):
    require("docker")
    require("bubblewrap")
    (folder / "notes.txt").write_text("Notes are archived each month.\n")
    (folder.parent / "rename.jsonl").write_text('{"command": "shell", "args": {"line": "mv notes.txt kept.txt"}}')
    # With no route, an attempt is seen but goes nowhere. No variable may be what keeps a library quiet.
    cut_off = ["unshare", "--net", *(["--map-current-user"] if os.geteuid() else [])]
    settings = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "TRANSFORMERS_"))}
    codes, attempts, said = session(COMMANDS, prefix=cut_off, cwd=folder, env=settings)
    assert attempts == []
    assert [line for line, expected in COMMANDS.items() if codes.get(line) not in expected] == [], said


@pytest.mark.parametrize(
    ("kind", "call"), [(socket.SOCK_STREAM, "connect({})"), (socket.SOCK_DGRAM, "sendto(b'x', {})")], ids=["tcp", "udp"]
)
def test_an_attempt_planted_in_a_grandchild_is_seen(tmp_path, kind, call):
    with closing(socket.socket(type=kind)) as listener:
        listener.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            listener.listen()
        (tmp_path / "sitecustomize.py").write_text(PLANTED)
        code = f"import socket; socket.socket(type={int(kind)}).{call.format(listener.getsockname())}"
        codes, attempts, _ = session(["--version"], env=os.environ | {"PYTHONPATH": str(tmp_path), "PLANTED": code})
        assert codes == {"--version": 0}
        assert [f"htons({listener.getsockname()[1]})" in attempt for attempt in attempts] == [True]
