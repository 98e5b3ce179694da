import json
from dataclasses import replace

import pytest

from offline_agent.agent import Budget, Person
from offline_agent.agent.runtime.resume import resume_job, unfinished
from offline_agent.commands import Finish, Shell
from offline_agent.commands.functions import from_function
from offline_agent.errors import UserError
from offline_agent.runs.events import BY_USER, Moved
from offline_agent.runs.store import RunStore
from tests.agent.conftest import Ran
from tests.agent.sales import ASKED, SQL_SUM, SUM, TOTAL
from tests.scripted import Body, ScriptedModel, read_as

SALES = "shop,amount\nNorth,1\nSouth,2\n"


def ctrl_c(request):
    raise KeyboardInterrupt


def add(word):
    return Shell(line=f"echo {word} >> log")


def resume(*replies, loop="open", **changes):
    model, folder = ScriptedModel(*replies, loop=loop), RunStore().find("last")
    order = unfinished(folder)
    result = resume_job(folder, replace(order, job=replace(order.job, **changes)), model, Person())
    return Ran(result, model, folder.history())


def test_the_open_loop_goes_on_with_its_conversation_and_runs_nothing_twice(run, folder):
    stopped = run("Write a log", add("one"), Shell(line="false"), add("two"), ctrl_c, check="grep three log")
    assert stopped.result.status == "interrupted"
    assert resume(ctrl_c).result.changes == stopped.result.changes
    ran = resume(add("three"), Finish(answer="ok"))
    assert ran.model.requests[0].messages[2:] == stopped.model.requests[3].messages[2:]
    assert (folder / "log").read_text() == "one\ntwo\nthree\n" and ran.commands == ["shell"] * 4 + ["finish"]
    assert (ran.result.run_id, ran.result.steps, ran.result.evidence) == (stopped.result.run_id, 5, "checked")
    assert ran.result.usage.generated_tokens > stopped.result.usage.generated_tokens > 0


def test_an_attempt_from_before_the_stop_still_counts_towards_agreement(run, files):
    files({"sales.csv": SALES})
    run(TOTAL, ASKED, SQL_SUM, ctrl_c, loop="guided")
    ran = resume(SUM, loop="guided")
    assert (ran.result.answer, ran.result.evidence, ran.result.steps) == ("3", "agreed", 3)


def test_attempts_at_files_that_have_changed_since_do_not_count(run, files):
    files({"sales.csv": SALES})
    run(TOTAL, ASKED, SQL_SUM, ctrl_c, loop="guided")
    files({"sales.csv": SALES + "East,10\n"})
    ran = resume(SQL_SUM, SUM, loop="guided")
    assert (ran.result.answer, ran.result.evidence) == ("13", "agreed")


def test_after_a_spent_budget_finished_parts_are_not_done_again(run, files, folder):
    files({"a.txt": "a"})
    first = read_as(moves=["a.txt"]), Body("rename('a.txt', 'b.txt')")
    stopped = run(["Rename a.txt to b.txt", "Copy b.txt to c.txt"], *first, loop="guided", budget=Budget(steps=1))
    assert stopped.result.status == "budget"
    ran = resume(read_as(copies=["b.txt"]), Body("copy('b.txt', 'c.txt')"), loop="guided", budget=Budget(steps=2))
    assert ran.commands == ["python", "python", "finish"] and ran.result.status == "done"
    assert sorted(path.name for path in folder.iterdir()) == ["b.txt", "c.txt"]


def test_a_command_that_acted_outside_never_runs_again(run, files):
    sent = []

    def send_letter() -> str:
        """Send a letter."""
        sent.append(1)
        return "sent"

    send = from_function(send_letter)
    options = {"commands": (send,), "loop": "guided", "effort": "low"}
    reading = read_as(calls=["send_letter"], makes=["note.txt"])
    run("Use send_letter, saving a note to note.txt", reading, send(), ctrl_c, approve="none", **options)
    files({"unrelated.txt": "makes the attempts start over"})
    assert resume(ctrl_c, **options).result.status == "interrupted"
    assert resume(Finish(answer="ok"), Body("Sent."), **options).result.status == "done" and sent == [1]


def test_a_reply_that_the_token_budget_cut_off_is_asked_for_again(run):
    assert run("Write a log", add("one"), budget=Budget(tokens=5)).result.status == "budget"
    ran = resume(add("one"), Finish(answer="ok"), budget=Budget())
    assert len(ran.model.requests[0].messages) == 2 and ran.result.status == "done"


def test_a_run_goes_on_from_the_step_that_the_user_rolled_it_back_to(run, folder):
    run("Write a log", add("one"), add("wrong"), Finish(answer="ok"), apply="no")
    with pytest.raises(UserError, match="nothing to resume"):
        resume()
    RunStore().find("last").append(Moved(to_step=1, reason=BY_USER))
    resume(add("right"), Finish(answer="ok"), apply="yes")
    assert (folder / "log").read_text() == "one\nright\n"


@pytest.mark.parametrize(("order", "message"), [(None, "older"), ('{"version": 2}', "newer"), ("{", "damaged")])
def test_a_run_whose_order_cannot_be_read_is_refused(run, order, message):
    run("Write a log", ctrl_c, without=frozenset({"survey"}))
    path = RunStore().find("last").order
    path.write_text(order) if order else path.unlink()
    with pytest.raises(UserError, match=message):
        resume()


def test_a_run_that_was_interrupted_before_there_were_contracts_goes_on(run, files, folder):
    files({"a.txt": "a"})
    first = read_as(moves=["a.txt"]), Body("rename('a.txt', 'b.txt')")
    run(["Rename a.txt to b.txt", "Delete b.txt"], *first, read_as(deletes=["b.txt"]), ctrl_c, loop="guided")
    stored = RunStore().find("last")
    events = [event for event in map(json.loads, stored.log.read_text().splitlines()) if event["event"] != "understood"]
    for event in events:  # as version 2 of the log has them
        if event["event"] == "planned":
            del event["parts"], event["language"]
            event["backgrounds"] = ["Tidy up:"] * 2
        event |= {"version": 2} if "version" in event else {}
    stored.log.write_text("".join(json.dumps(event) + "\n" for event in events if event.get("purpose") != "reading"))
    ran = resume(read_as(deletes=["b.txt"]), Body("delete(files)"), loop="guided")
    assert ran.model.readings[0].messages[1].text.endswith("Tidy up: Delete b.txt") and not list(folder.iterdir())
