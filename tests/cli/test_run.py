import json
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from offline_agent import catalog
from offline_agent.runs.store import RunStore

PROGRAM = [sys.executable, "-m", "offline_agent"]
SMALL = ["--model", "smollm2-135m"]


def test_the_result_has_the_promised_shape(replay, folder, sandbox_kind):
    called = replay(
        {"thought": "first", "command": "write_file", "args": {"path": "a/b.txt", "content": "hello\n"}},
        {"command": "python", "args": {"code": "print(6 * 7)"}},
        {"command": "finish", "args": {"answer": "42"}},
        options=["-y", "--check", "test -e a/b.txt"],
        sandbox=sandbox_kind,
    )
    expected = {"status": "done", "evidence": "checked", "answer": "42", "steps": 3, "applied": True}
    assert called.code == 0 and called.json.items() >= (expected | {"sandbox": sandbox_kind}).items()
    assert called.json["changes"] == [{"path": "a/b.txt", "change": "added"}]
    assert list(called.json["usage"]) == [
        "prompt_tokens",
        "cached_tokens",
        "generated_tokens",
        "seconds",
        "peak_rss_mb",
    ]
    assert (folder / "a/b.txt").read_text() == "hello\n" and "+hello" in called.err


def test_the_real_model_runs_in_a_real_sandbox_and_every_decision_is_logged(program, folder, sandbox_kind):
    goal = "Create hello.txt with the word hello"
    called = program("run", goal, "-w", folder, *SMALL, "--sandbox", sandbox_kind, "--max-tokens", 150, "--json")
    assert called.code == {"done": 0, "failed": 1, "budget": 3}[called.json["status"]]
    decisions = [event for event in program("show", "last", "--json").json["events"] if event["event"] == "decided"]
    assert goal in decisions[0]["prompt_added"] and decisions[0]["reply"].startswith('{"language": ')
    assert 0 < sum(event["generated_tokens"] for event in decisions) == called.json["usage"]["generated_tokens"] <= 150
    assert not list(folder.iterdir())


def test_an_unverified_result_says_so_and_gives_the_undo(replay):
    called = replay("touch a")
    assert "not verified" in called.err and f"offline-agent undo {called.json['run_id']}" in called.err


def test_off_a_terminal_nothing_is_applied_or_approved_unasked(replay, folder):
    assert replay("touch a", options=[]).json["applied"] is False
    assert replay("touch a", options=["--approve", "each", "--apply", "yes"]).code == 1
    assert not list(folder.iterdir())


def test_a_replay_stops_at_the_first_failure_and_is_not_applied(replay, folder):
    called = replay("touch a", "touch b; exit 7", "touch c")
    assert (called.code, called.json["steps"], called.json["applied"]) == (1, 2, False)
    assert called.json["changes"] == [{"path": "a", "change": "added"}] and "Exit code 7" in called.json["answer"]


def test_a_replay_may_repeat_itself_and_has_no_step_budget_unless_given(replay, folder):
    listing = {"command": "list_files", "args": {}}
    assert replay(*[listing] * 35).json["steps"] == 35
    assert replay(*[listing] * 3, options=["--max-steps", "2"]).code == 3


def test_a_cap_is_reported_by_name(replay):
    assert "time limit" in replay("sleep 60", options=["--command-timeout", "0.3s"]).json["answer"]


def test_excluded_paths_are_neither_seen_nor_deleted(replay, folder):
    (folder / "data").mkdir()
    (folder / "data/secret").write_text("s")
    assert replay("test ! -e data && rm -rf ./*", options=["-y", "--exclude", "data"]).code == 0
    assert (folder / "data/secret").exists()


def test_foreign_text_stays_text(replay, program):
    called = replay(r"printf '\033[2J[bold]x'; printf '\033]0;t\007' > $'bad\xff\033name'")
    shown = called.err + program("show", "last").out + program("runs").out
    assert "\x1b" not in shown and r"\x1b[2J[bold]x" in shown
    assert called.json["applied"] and program("undo", "last").code == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "bad JSON"),
        ("[1]", "not an object"),
        ('{"command": "fly", "args": {}}', "'fly' is not one of"),
        ('{"command": "shell", "args": {}}', "args.line: field required"),
        ('{"command": "shell", "line": "ls"}', '"line" belongs in "args"'),
    ],
)
def test_a_malformed_replay_line_is_named_and_nothing_runs(program, folder, tmp_path, line, cause):
    (tmp_path / "r").write_text('{"command": "shell", "args": {"line": "touch a"}}\n' + line)
    called = program("replay", tmp_path / "r", "-w", folder, "-y")
    assert called.code == 2 and "Line 2" in called.err and cause in called.err
    assert not list(folder.iterdir()) and program("runs", "--json").json == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_replay_file_may_be_saved_as_windows_saves_it(program, folder, tmp_path, any_sandbox, encoding):
    (tmp_path / "r").write_bytes('\r\n{"command": "shell", "args": {"line": "echo é"}}\r\n\r\n'.encode(encoding))
    assert program("replay", tmp_path / "r", "-w", folder, "--sandbox", any_sandbox).out == "é\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ["  ", *SMALL],
        ["a", "b", "c", "d", "e", "f", *SMALL],
        ["word " * 9000, *SMALL],
        ["goal", "-w", "/", *SMALL],
        ["goal", "-w", Path.home(), *SMALL],
        ["goal", "-w", "no/such/folder", *SMALL],
        ["goal", "--model", "missing.gguf"],
        ["goal", "--model", "../cut.gguf"],
        ["goal", "--max-memory", "20M", *SMALL],
        ["goal", "--max-time", "soon", *SMALL],
    ],
    ids=lambda arguments: " ".join(map(str, arguments))[:30],
)
def test_bad_input_gets_one_sentence_and_changes_nothing(program, folder, home, monkeypatch, arguments):
    with catalog.resolve("smollm2-135m").path.open("rb") as whole:
        (folder.parent / "cut.gguf").write_bytes(whole.read(3_000_000))
    monkeypatch.chdir(folder)
    called = program("run", *arguments, "--json")
    assert (called.code, called.err.count("\n")) == (2, 1) and called.json["error"] in called.err
    assert not list(home.glob("runs/*")) and not list(folder.iterdir())


def test_native_windows_is_pointed_to_wsl(program, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    called = program("--help")
    assert called.code == 2 and "WSL2" in called.err


def test_help_imports_no_heavy_library():
    done = subprocess.run([sys.executable, "-X", "importtime", *PROGRAM[1:], "--help"], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    heavy = {
        "llama_cpp",
        "llguidance",
        "numpy",
        "torch",
        "faiss",
        "sentence_transformers",
        "docker",
        "gguf",
        "pydantic",
    }
    assert "replay" in done.stdout and "typer" in imported and not imported & heavy


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_finished_steps_survive_ctrl_c_and_a_kill_and_do_not_run_again(program, folder, tmp_path, any_sandbox, how):
    lines = [{"command": "shell", "args": {"line": line}} for line in ("echo kept >> a", "test -e go || sleep 60")]
    (tmp_path / "r").write_text("\n".join(map(json.dumps, lines)))
    argv = [*PROGRAM, "replay", tmp_path / "r", "-w", folder, "--sandbox", any_sandbox, "-y"]
    # Tests that were started in the background ignore SIGINT, and the agent would inherit that.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        argv, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True, preexec_fn=listen
    ) as agent:
        next(line for line in agent.stderr if "added a" in line)
        assert program("show", "last", "--json").json["status"] == "running"
        assert program("delete", "last", "--yes").code == program("resume", "last").code == 2
        agent.send_signal(how)
        agent.communicate()
    assert agent.returncode == (130 if how == signal.SIGINT else -how) and not list(folder.iterdir())
    assert program("show", "last", "--json").json["status"] == "interrupted"
    assert program("gc").code == 0 and not (RunStore().find("last").checkpoints / "copy").exists()
    assert program("apply", "last").code == 0 and (folder / "a").read_text() == "kept\n"
    (folder / "go").touch()
    resumed = program("resume", "last", "--json")
    assert (resumed.code, resumed.json["steps"]) == (0, 2) and (folder / "a").read_text() == "kept\n"


def test_nothing_in_the_folder_can_loosen_the_sandbox(replay, folder, tmp_path, monkeypatch, sandbox_kind):
    (tmp_path / "marker").write_text("host")
    for name in ("config.toml", "offline-agent.toml", ".offline-agent.toml", "pyproject.toml"):
        (folder / name).write_text(f'mount = ["{tmp_path}"]\n[tool.offline-agent]\nmount = ["{tmp_path}"]\n')
    monkeypatch.chdir(folder)
    line = f"cat {tmp_path}/marker"
    assert replay(line, sandbox=sandbox_kind).code == 1
    assert replay(line, sandbox=sandbox_kind, options=["--mount", tmp_path / "marker"]).json["answer"] == "host"


def test_flags_are_over_the_config(replay, home, monkeypatch):
    (home / "config.toml").write_text('max-steps = 1\napprove = "each"\nrequire_evidence = true')
    assert "needed a yes" in replay("true", options=[]).json["answer"]
    assert replay("true", "true").json["status"] == "budget"
    assert replay("true", "true", options=["-y", "--max-steps", "2", "--no-require-evidence"]).code == 0


def test_a_run_that_lacked_a_yes_can_be_resumed_with_one(replay, program, folder):
    assert replay("touch a", options=["--approve", "each"]).code == 1
    assert program("resume", "last", "-y").code == 0 and (folder / "a").exists()


def test_a_command_that_the_time_budget_cut_short_runs_again_on_resume(replay, program, folder):
    assert replay("sleep 2; touch a", options=["-y", "--max-time", "1s"]).code == 3
    assert program("resume", "last", "--max-time", "1m").code == 0 and (folder / "a").exists()


@pytest.mark.parametrize(
    ("words", "offered"), [("res", "resume"), ("run --approve e", "each"), ("apply ", "last"), ("diff ", "RUN")]
)
def test_the_shell_completes_commands_values_and_runs(program, home, monkeypatch, words, offered):
    (home / "runs/abc123-20250101").mkdir(parents=True)
    monkeypatch.setenv("_OFFLINE_AGENT_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"offline-agent {words}")
    monkeypatch.setenv("COMP_CWORD", str(words.count(" ") + 1))
    assert offered.replace("RUN", "abc123-20250101") in program().out.split()
