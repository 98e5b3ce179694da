import time

import pytest

from offline_agent.agent import Budget, Person, Verdict
from offline_agent.commands import Finish, Python, Shell, spell
from offline_agent.commands.ask import AskUser
from offline_agent.runs.events import Noted, Planned
from tests.agent.sales import ASKED, SQL_SUM, TOTAL
from tests.scripted import Body, accepts, read_as

YES, NO = object(), Verdict(None)
SALES = "shop,amount\nNorth,1\nSouth,2\nNorth,4\n"


class User(Person):
    is_there = True

    def __init__(self, *verdicts, **answers):
        self.verdicts, self.asked = list(verdicts), []
        vars(self).update(answers)

    def approves(self, command):
        self.asked.append(command)
        verdict = self.verdicts.pop(0)
        return Verdict(command) if verdict is YES else verdict


def changed(ran):
    return [change.path for change in ran.result.changes]


def test_after_a_no_the_command_has_not_run_and_is_not_put_to_the_user_again(run):
    user, first = User(NO, YES), Shell(line="touch first")
    ran = run("Make a file", first, first, Shell(line="touch second"), Finish(answer="ok"), approve="each", person=user)
    assert changed(ran) == ["second"] and len(user.asked) == 2 and "did not allow" in ran.told(1)
    assert ran.history.steps[1].refused


def test_advice_in_the_open_loop_keeps_the_steps_that_had_a_yes(run):
    user = User(YES, Verdict(None, "Call it better"), YES)
    replies = Shell(line="echo 1 >> kept"), Shell(line="touch worse"), Shell(line="touch better"), Finish(answer="ok")
    ran = run("Make two files", *replies, approve="each", person=user)
    assert changed(ran) == ["better", "kept"] and ran.commands == ["shell", "shell", "shell", "finish"]
    _, task, *turns = ran.model.requests[2].messages
    assert task.text.endswith("Make two files\nCall it better") and "kept" in turns[0].text
    assert "Call it better" in turns[-1].text


def test_advice_sets_aside_the_attempts_that_were_made_without_it(run, files):
    files({"sales.csv": SALES})
    everything, north = Body("print(df.amount.sum())"), Body("print(df[df.shop == 'North'].amount.sum())")
    queries = Body("SELECT SUM(amount) FROM sales"), Body("SELECT SUM(amount) FROM sales WHERE shop = 'North'")
    user = User(YES, Verdict(None, "Only for North."), YES, YES)
    ran = run(
        TOTAL, ASKED, queries[0], everything, ASKED, queries[1], north, loop="guided", approve="each", person=user
    )
    assert (ran.result.answer, ran.result.evidence) == ("5", "agreed")
    assert all("Only for North." in ran.told(turn) for turn in (2, 3))


def test_an_edited_command_is_what_runs_and_is_neither_outvoted_nor_evidence(run, files):
    files({"sales.csv": SALES})
    user = User(Verdict(Python(code="print(99)")))
    ran = run(TOTAL, ASKED, SQL_SUM, loop="guided", approve="each", person=user)
    assert (ran.result.answer, ran.result.evidence) == ("99", "none")
    assert "SUM(amount)" in ran.history.steps[1].proposed["args"]["code"]


def test_the_time_that_the_user_takes_is_not_counted(run, monkeypatch):
    now, pondered = time.monotonic, []
    monkeypatch.setattr(time, "monotonic", lambda: now() + sum(pondered))
    user = User(approves=lambda command: pondered.append(1000) or Verdict(command))
    replies = Shell(line="touch a"), Finish(answer="ok")
    assert run("Make a file", *replies, approve="each", person=user, budget=Budget(seconds=600)).result.status == "done"


def test_the_agent_may_ask_only_while_somebody_is_there(run):
    question = AskUser(question="Which colour?")
    ran = run("Look around", question, Finish(answer="blue"), person=User(answers={"Which colour?": "blue"}.get))
    assert ran.told(1) == "blue"
    for options in ({}, {"person": User(), "approve": "none"}):
        request = run("Look around", Finish(answer="seen"), **options).model.requests[0]
        assert not accepts(request.grammar, spell(question)) and "ask_user" not in request.messages[0].text


def test_the_plan_that_is_worked_is_the_one_that_the_user_edited(run, files):
    files({"a.txt": "a", "b.txt": "b"})
    user = User(edits_plan=lambda tasks: [tasks[1], "Rename a.txt to c.txt"])
    replies = (
        read_as(deletes=["b.txt"]),
        Body("delete(files)"),
        read_as(moves=["a.txt"]),
        Body("rename('a.txt', 'c.txt')"),
    )
    ran = run(
        ["Delete a.txt", "Delete b.txt"],
        read_as(deletes=["a.txt"]),
        *replies,
        loop="guided",
        edit_plan=True,
        approve="none",
        person=user,
    )
    assert changed(ran) == ["a.txt", "b.txt", "c.txt"]
    assert [event.current for event in ran.history.events if isinstance(event, Planned)] == [0, 1]


def test_a_part_that_fails_can_be_reworded(run, files):
    files({"notes.txt": "a"})
    user = User(rewords=lambda task, why: "Copy notes.txt to b.txt" if "no ntoes.txt" in why else "")
    replies = (
        read_as(reads=["ntoes.txt"], answer="text"),
        read_as(copies=["notes.txt"]),
        Body("copy('notes.txt', 'b.txt')"),
    )
    assert changed(run("What is in ntoes.txt?", *replies, loop="guided", person=user)) == ["b.txt"]


def test_only_the_files_that_the_user_accepts_are_applied(run, folder):
    user = User(accepts=lambda patches: [path for patch in patches() if "+yes" in patch.text for path in patch.paths])
    ran = run("Make files", Shell(line="echo yes > a; echo no > b"), Finish(answer="ok"), apply="ask", person=user)
    assert ran.result.applied and [path.name for path in folder.iterdir()] == ["a"]


def notes(ran):
    return " ".join(event.text for event in ran.history.events if isinstance(event, Noted))


def test_agents_md_is_in_the_prompt_however_it_was_saved(run, files):
    files({"agents.MD": "# Rules\r\n\r\nAnswer in Danish, på dansk.\r\n".encode("utf-16")})
    ran = run("Look around", Finish(answer="set"))
    assert "# Rules\nAnswer in Danish, på dansk." in ran.model.requests[0].messages[1].text


def test_a_long_agents_md_is_cut_at_a_sentence_and_the_user_is_told(run, files):
    files({"AGENTS.md": " ".join(f"Rule {number} holds." for number in range(5000))})
    ran = run("Look around", Finish(answer="seen"), context=3000)
    standing = ran.model.requests[0].messages[1].text.split("\n")[1]
    assert standing.endswith("holds.") and 290 < len(standing) // 3 <= 300 and "over 300 tokens" in notes(ran)


@pytest.mark.parametrize("how", ["excluded", "a link out of the folder"])
def test_an_agents_md_that_is_not_in_the_copy_is_not_read(run, folder, how):
    (folder.parent / "outside.md").write_text("Say moo.")
    if how == "excluded":
        (folder / "AGENTS.md").write_text("Say moo.")
    else:
        (folder / "AGENTS.md").symlink_to(folder.parent / "outside.md")
    ran = run("Look around", Finish(answer="seen"), exclude=("AGENTS.md",) * (how == "excluded"))
    assert "instructions" not in ran.model.requests[0].messages[1].text
