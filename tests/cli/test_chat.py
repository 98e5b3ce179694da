import io
import json
import sys
from contextlib import nullcontext

import pytest

from offline_agent.commands import Finish, Shell
from tests.scripted import ScriptedModel, read_as


@pytest.fixture
def chat(program, folder, any_sandbox, monkeypatch):
    """Lines are typed, and a function among them is called when its turn comes."""

    class Typed(io.StringIO):
        def readline(self):
            while self.lines and callable(self.lines[0]):
                self.lines.pop(0)()
            return self.lines.pop(0) + "\n" if self.lines else ""

    def call(lines, *replies, options=()):
        call.model, typed = ScriptedModel(*replies), Typed()
        typed.lines = list(lines)
        monkeypatch.setattr(sys, "stdin", typed)
        monkeypatch.setattr("offline_agent.cli.chat.model_for", lambda job, **_: nullcontext(call.model))
        return program("chat", "-w", folder, "--sandbox", any_sandbox, "--no-memory", *options)

    return call


def adding(*words):
    return [reply for word in words for reply in (Shell(line=f"echo {word} >> log"), Finish(answer=f"Wrote {word}"))]


def test_goals_build_on_each_other_and_reach_the_folder_only_by_apply(chat, folder, program):
    seen = []
    look = lambda: seen.append([path.read_text() for path in folder.iterdir()])  # noqa: E731
    lines = [
        "Write a log",
        "Add more to it",
        "/undo",
        "Add another to it",
        "/diff",
        look,
        "/apply",
        look,
        "/undo",
        look,
    ]
    called = chat(lines, *adding("one", "two", "three"))
    assert called.code == 0 and seen == [[], ["one\nthree\n"], []] and "+one\n+three\n" in called.out
    assert "Write a log Its outcome: Wrote one" in chat.model.requests[4].messages[1].text
    assert program("replay", "last", "-w", folder, "-y", "--no-memory").code == 0
    assert (folder / "log").read_text() == "one\nthree\n"


def test_once_applied_the_next_goal_starts_from_the_folder_as_it_is_now(chat, folder):
    lines = ["Write a log", lambda: (folder / "log").write_text("mine\n"), "Add more to it"]
    called = chat(lines, *adding("one", "two"), options=["-y", "--json"])
    assert (folder / "log").read_text() == "mine\ntwo\n"
    assert [json.loads(line)["applied"] for line in called.out.splitlines()] == [True, True]


def test_a_slip_does_not_end_the_chat_and_leaving_names_what_is_not_applied(chat):
    called = chat(["/aply", "/undo", "", "Write a log", "/apply 'x", "/apply nope", "/history"], *adding("one"))
    for told in ("did you mean /apply", "No goal has changed", "not closed", "no change at nope", "1. Write a log"):
        assert told in called.err
    assert called.code == 0 and "offline-agent apply " in called.err.splitlines()[-1]


@pytest.mark.parametrize("options", [[], ["-y"]])
def test_a_follow_up_can_take_the_last_goal_back_and_do_another(chat, folder, options):
    (folder / "a").write_text("a\n")
    (folder / "gone").write_text("gone\n")
    first = Shell(line="mkdir sub; mv a sub/b; rm gone; echo 1 > new"), Finish(answer="ok")
    second = read_as(undo=True, makes=["log"]), Shell(line="echo 2 > log"), Finish(answer="ok")
    chat(["Tidy up", "no, undo that and write a log", "/apply"], *first, *second, options=options)
    assert "Earlier request: Tidy up" in chat.model.readings[1].messages[1].text
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"a": "a\n", "gone": "gone\n", "log": "2\n"}
