"""What a command can count on, in either sandbox."""

import hashlib
import json
import os
import random
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from offline_agent.folders import bundled
from offline_agent.sandbox.toolbox import listed
from offline_agent.units import KIB, MIB
from tests.sandbox.commands import python, shell


def test_streams_and_exit_code_come_back_apart(sandbox, sandbox_kind):
    outcome = shell(sandbox, "printf 'né 日本\\n'; printf '🙂' >&2; exit 3")
    assert (outcome.stdout, outcome.stderr, outcome.exit_code, outcome.limit) == ("né 日本\n", "🙂", 3, None)
    assert sandbox.name == sandbox_kind


def test_output_that_is_not_utf8_is_replaced(sandbox):
    assert shell(sandbox, r"printf 'a\377b'").stdout == "a\ufffdb"


def test_arguments_are_not_read_by_a_shell(sandbox):
    arguments = ["", "a b", "$HOME", "`id`", "*", "'\"\\", "two\nlines", "-n", "é" * 50_000]
    code = "import json, sys; print(json.dumps(sys.argv[1:]))"
    outcome = sandbox.run(["python", "-c", code, *arguments], timeout=60, max_output=MIB)
    assert json.loads(outcome.stdout) == arguments


@pytest.mark.parametrize(
    ("argument", "said"), [("a\0b", "NUL"), ("x" * 128 * KIB, "longer"), ("\ud800", "UTF-8")], ids=range(3)
)
def test_an_argument_that_the_kernel_cannot_take_fails_the_command(sandbox, argument, said):
    outcome = sandbox.run(["echo", argument], timeout=60)
    assert outcome.exit_code == 126
    assert said in outcome.stderr


def test_a_missing_program_is_127(sandbox):
    outcome = sandbox.run(["no-such-program"], timeout=60)
    assert outcome.exit_code == 127
    assert "no-such-program" in outcome.stderr


@pytest.mark.parametrize(("line", "code"), [("kill -9 $$", 137), ("kill $$", 143), ("exit 124", 124)])
def test_a_quick_death_is_not_taken_for_a_cap(sandbox, line, code):
    outcome = shell(sandbox, line)
    assert (outcome.exit_code, outcome.limit, outcome.stderr) == (code, None, "")


@pytest.mark.parametrize("line", ["kill 0", "kill -9 0", "kill -9 $PPID"])
def test_the_next_command_runs_after_one_that_killed_its_neighbours(sandbox, line):
    shell(sandbox, f"touch /tmp/left; {line}")
    assert shell(sandbox, "ls -A /tmp; echo fine").stdout == "fine\n"


def test_stdin_is_closed(sandbox):
    outcome = shell(sandbox, "cat; read line || echo closed")
    assert (outcome.stdout, outcome.limit) == ("closed\n", None)


@pytest.mark.parametrize("size", [0, 1, 50 * MIB])
def test_bytes_make_the_round_trip_through_stdin_and_files(sandbox, workspace, size):
    data = random.Random(size).randbytes(size)
    (workspace / "from host").write_bytes(data)
    outcome = shell(sandbox, "cat > 'from stdin'; md5sum < 'from host'", stdin=data)
    assert outcome.stdout.split()[0] == hashlib.md5(data).hexdigest()
    assert (workspace / "from stdin").read_bytes() == data


def test_large_input_and_output_do_not_block_each_other(sandbox):
    text = "a line of text\n" * 300_000
    assert sandbox.run(["cat"], stdin=text.encode(), timeout=60, max_output=8 * MIB).stdout == text


def test_stdin_may_be_left_unread(sandbox):
    outcome = shell(sandbox, "head -c 2", stdin=b"x" * 20 * MIB)
    assert (outcome.stdout, outcome.exit_code) == ("xx", 0)


def test_results_belong_to_the_user_and_modes_are_kept(sandbox, workspace):
    (workspace / "run.sh").write_text("echo old\n")
    (workspace / "run.sh").chmod(0o755)
    line = 'sed -i s/old/new/ run.sh; mkdir made; ./run.sh > made/shell; python -c \'open("made/py", "w")\''
    assert shell(sandbox, line).exit_code == 0
    assert {path.stat().st_uid for path in workspace.rglob("*")} == {os.getuid()}
    assert stat.S_IMODE((workspace / "run.sh").stat().st_mode) == 0o755
    assert stat.S_IMODE((workspace / "made/shell").stat().st_mode) == 0o644
    assert (workspace / "made/shell").read_text() == "new\n"


def test_only_the_workspace_lasts_between_commands(sandbox, workspace):
    line = "mkdir -p /tmp/a/b && touch kept ~/.hidden /dev/shm/c /tmp/a/b/d && chmod 0 /tmp/a/b && cd /tmp"
    assert shell(sandbox, line).exit_code == 0
    assert shell(sandbox, "pwd; ls; find /tmp /dev/shm -mindepth 1").stdout == "/workspace\nkept\n"


def test_programs_run_from_tmp(sandbox):
    assert shell(sandbox, "cp /bin/echo /tmp/echo && /tmp/echo ran").stdout == "ran\n"


def test_python_has_exactly_the_pinned_tools_precompiled(sandbox):
    code = """
import importlib.metadata as metadata, os, openpyxl, pandas, pypdf
assert os.path.exists(pandas.__spec__.cached) and len(os.listdir("/proc/self/task")) == 1
for each in metadata.distributions(): print(f"{each.name}=={each.version}")
"""
    outcome = python(sandbox, code)
    assert sorted(outcome.stdout.split()) == sorted(listed("requirements.txt")), outcome.stderr


def test_pytest_leaves_no_litter(sandbox, workspace):
    (workspace / "code_.py").write_text("ANSWER = 42\n")
    (workspace / "test_it.py").write_text("import code_\ndef test_it(tmp_path): assert code_.ANSWER == 42\n")
    outcome = sandbox.run(["pytest", "-q"], timeout=60)
    assert (outcome.exit_code, outcome.stderr) == (0, "")
    assert sorted(os.listdir(workspace)) == ["code_.py", "test_it.py"]


def test_the_locale_is_utf8(sandbox):
    assert shell(sandbox, "printf é | wc -m").stdout == "1\n"


def test_the_agents_tools_are_there_but_not_importable(sandbox):
    outcome = shell(sandbox, "python3 -c 'import sys; assert \"/opt/agent\" not in sys.path' && ls /opt/agent")
    assert sorted(outcome.stdout.split()) == sorted(os.listdir(bundled("sandbox") / "tools"))


def test_a_sandbox_outlives_the_thread_that_opened_it(opened):
    with ThreadPoolExecutor(1) as pool:
        sandbox = pool.submit(opened).result()
    assert shell(sandbox, "echo here").stdout == "here\n"


def test_a_workspace_that_was_replaced_is_followed(opened, workdir):
    sandbox = opened()
    assert os.listdir(workdir) == []
    shutil.rmtree(workdir)
    workdir.mkdir()
    (workdir / "new").touch()
    assert shell(sandbox, "ls").stdout == "new\n"
