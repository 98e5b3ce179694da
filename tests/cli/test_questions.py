"""The program on a real pseudo-terminal."""

import json
import os
import pty
import re
import select
import subprocess
import sys
from contextlib import suppress

import pytest

from offline_agent.agent import Verdict
from offline_agent.cli import questions
from offline_agent.commands import ReadFile, Shell
from offline_agent.workspace import Patch


@pytest.fixture
def on_a_terminal(folder, tmp_path, any_sandbox):
    """Replays shell lines, and types each answer when its prompt shows. Returns the exit code and the screen."""

    def call(lines, answers, *options, **environment):
        records = [json.dumps({"command": "shell", "args": {"line": line}}) for line in lines]
        (tmp_path / "r").write_text("\n".join(records))
        argv = [sys.executable, "-m", "offline_agent", "replay", tmp_path / "r", "-w", folder, "--sandbox", any_sandbox]
        ours, theirs = pty.openpty()
        env = os.environ | {"TERM": "xterm", "COLUMNS": "80", "NO_COLOR": ""} | environment
        with subprocess.Popen(
            [*argv, "--no-memory", *options], stdin=theirs, stdout=theirs, stderr=theirs, env=env
        ) as agent:
            os.close(theirs)
            screen, answered, pending = b"", 0, list(answers)
            with suppress(OSError):  # how Linux says that the other side has closed
                while select.select([ours], [], [], 60)[0] and (more := os.read(ours, 4096)):
                    screen += more
                    if pending and pending[0][0].encode() in screen[answered:]:
                        os.write(ours, pending.pop(0)[1].encode() + b"\n")
                        answered = len(screen)
            with suppress(subprocess.TimeoutExpired):
                agent.wait(10)
            agent.kill()
        os.close(ours)
        assert not pending, screen.decode()
        return agent.returncode, screen.decode()

    return call


def test_yes_to_several_an_edit_and_files_one_by_one(on_a_terminal, folder):
    lines = [f"echo 1 > a # {'long ' * 40}its_end", "echo 2 > b", "echo 3\necho x > c", r"printf '\033[2J[red]' >&2"]
    approvals = [("[q]uit: ", "y 2"), ("[q]uit: ", "e"), ("[q]uit: ", "y"), ("[q]uit: ", "YES")]
    files = [("by file: ", "f"), ("(1 of 3)", "y"), ("(2 of 3)", ""), ("(3 of 3)", "y")]
    editor = f"{sys.executable} -c \"import sys; open(sys.argv[1], 'w').write('echo edited > c')\""
    code, screen = on_a_terminal(lines, approvals + files, "--approve", "each", VISUAL=editor)
    assert code == 0 and {path.name: path.read_text() for path in folder.iterdir()} == {"a": "1\n", "c": "edited\n"}
    assert "\x1b[32m+edited" in screen and r"\x1b[2J[red]" in screen and "\x1b[2J" not in screen
    assert "its_end" in screen, "what is approved is shown whole"
    assert re.search(r"left: \d+m\d\ds, 20,000 tokens", screen)


def test_quit_keeps_the_work_for_resume_and_no_color_is_honoured(on_a_terminal, program, folder):
    answers = [("[q]uit: ", "y"), ("[q]uit: ", "q")]
    code, screen = on_a_terminal(["echo 1 >> a", "echo 2 >> a"], answers, "--approve", "each", NO_COLOR="1")
    assert code == 130 and "offline-agent resume" in screen and not re.search(r"\x1b\[(\d+;)*[39]\d(;\d+)*m", screen)
    assert program("resume", "last", "-y").code == 0 and (folder / "a").read_text() == "1\n2\n"


@pytest.fixture
def typing(monkeypatch):
    def call(*lines):
        pending = list(lines)
        monkeypatch.setattr(questions, "read_line", lambda prompt, text="": pending.pop(0))

    return call


LS = Shell(line="ls")


@pytest.mark.parametrize(
    ("typed", "verdict", "count"),
    [
        (["", "yy", "y 0", " Yes. "], Verdict(LS), 1),
        (["y -10"], Verdict(LS), 10),
        (["No"], Verdict(None), 1),
        (["no, use Find"], Verdict(None, "no, use Find"), 1),
        (["e", "ls -a", "y"], Verdict(Shell(line="ls -a")), 1),
    ],
)
def test_answers_about_a_command(typing, typed, verdict, count):
    typing(*typed)
    assert questions.about_command(LS, takes_advice=True) == (verdict, count)


def test_a_bad_edit_leaves_the_command_as_it_was(typing, capsys):
    typing("e", '{"pth": "b"}', "e", "{", "y")
    assert questions.about_command(ReadFile(path="a"), takes_advice=True)[0].run == ReadFile(path="a")
    assert capsys.readouterr().err.count("stays as it was") == 2


def test_the_end_of_the_input_is_never_a_yes(typing):
    typing(None, None, "f", "n")
    with pytest.raises(KeyboardInterrupt):
        questions.about_command(LS, takes_advice=True)
    assert questions.about_changes(list) is None
    assert questions.about_changes(lambda: [Patch(("a",), "")]) is None


def test_the_plan_is_edited_a_part_to_a_line(typing, monkeypatch):
    typing("e", "")
    monkeypatch.setattr(questions, "edit", lambda text, *_, **__: "New\n\n" + text.replace("Drop\n", ""))
    assert questions.about_plan(["Drop", "Keep\nboth lines"]) == ["New", "Keep\nboth lines"]
