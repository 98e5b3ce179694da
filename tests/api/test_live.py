import threading

import pytest

from offline_agent import Agent, Approval, Ended, LiveRun, Question, Run, Stepped, UserError
from offline_agent.api.live import RunQueue
from offline_agent.commands import Finish, WriteFile
from offline_agent.commands.ask import AskUser

A, B = WriteFile(path="a.txt", content="a\n"), WriteFile(path="b.txt", content="b\n")
DONE = Finish(answer="done")


@pytest.fixture
def agent(script, any_sandbox):
    return lambda *replies, **options: script(*replies) and Agent(sandbox=any_sandbox, memory=False, **options)


def first(live, kind):
    return next(event for _, event in live.events() if isinstance(event, kind))


def test_a_started_run_needs_no_reader_and_its_events_can_be_read_from_any_number(agent, folder):
    with agent(A, DONE) as working:
        live = working.start("work", folder)
        run = live.wait(60)
    events = list(live.events())
    assert [number for number, _ in events] == list(range(1, len(events) + 1))
    assert [type(event) for _, event in events] == [type(event) for event in run.events]
    assert list(live.events(after=2, wait=False)) == events[2:] and isinstance(events[-1][1], Ended)


def test_a_question_is_answered_once_by_its_id(agent, folder):
    with agent(AskUser(question="Which year?"), A, DONE, approve="ask") as working:
        live = working.start("work", folder)
        question = first(live, Question)
        assert (question.text, live.pending) == ("Which year?", question)
        with pytest.raises(TimeoutError):
            live.wait(0)
        with pytest.raises(UserError, match="No approval"):
            live.approve(question.id)
        live.answer(question.id, "2031")
        with pytest.raises(UserError, match="answered already"):
            live.answer(question.id, "1999")
        assert next(event for event in live.wait(60).events if isinstance(event, Stepped)).output == "2031"


def test_a_cancelled_run_keeps_its_work_and_resumes_and_a_queued_one_never_starts(agent, folder):
    with agent(A, AskUser(question="More?"), approve="ask") as working:
        live, queued = working.start("work", folder), working.start("other work", folder)
        first(live, Question)
        assert queued.state == "queued"
        queued.cancel()
        live.cancel()
        run = live.wait(60)
        with pytest.raises(UserError, match="before it started"):
            queued.wait(0)
        assert (run.result.status, [change.path for change in run.result.changes]) == ("interrupted", ["a.txt"])
        working._model.replies += [B, DONE]
        resumed = working.resume(run)
        for _, event in resumed.events():
            if isinstance(event, Question):
                resumed.answer(event.id, "yes")
    assert (resumed.run_id, run.result.status, len(run.result.changes)) == (run.id, "done", 2)


def test_a_follow_up_adds_to_a_run_until_that_is_applied(agent, folder):
    with agent(A, DONE, B, DONE, WriteFile(path="c.txt", content="c\n"), DONE) as working:
        run = working.run("work", folder)
        assert working.follow_up(run, "more").wait(60).id == run.id and len(run.result.changes) == 2
        run.apply()
        third = working.follow_up(run, "still more").wait(60)
    assert third.id != run.id and [change.path for change in third.result.changes] == ["c.txt"]


def test_closing_the_agent_cancels_what_was_started(agent, folder):
    threads = threading.active_count()
    with agent(AskUser(question="Well?"), approve="ask") as working:
        first(working.start("work", folder), Question)
    assert Run("last").result.status == "interrupted" and threading.active_count() == threads
    with pytest.raises(UserError, match="closed"):
        working.start("work", folder)


def test_approvals_advice_and_a_correction_reach_the_run():
    heard = []

    def work(person):
        heard.extend([person.approves(A), person.approves(B), person.correction(), person.correction()])
        raise UserError("That is all.")

    live = RunQueue().add(LiveRun(work, "ask"))
    live.correct("only the first")
    for _, event in live.events():
        assert isinstance(event, Approval)
        if event.command["args"]["path"] == "a.txt":
            live.approve(event.id)
        else:
            live.refuse(event.id, "use c.txt")
    assert [(verdict.run, verdict.advice) for verdict in heard[:2]] == [(A, ""), (None, "use c.txt")]
    assert heard[2:] == ["only the first", ""]
    with pytest.raises(UserError, match="That is all"):
        live.wait(0)
    with pytest.raises(UserError, match="follow-up"):
        live.correct("too late")
