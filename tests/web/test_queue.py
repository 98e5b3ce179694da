import json

import pytest

from offline_agent.commands import WriteFile
from offline_agent.commands.ask import AskUser
from offline_agent.runs.events import Considered, Recalled, Understood
from offline_agent.runs.store import RunStore
from offline_agent.web.shelf import Shelf
from offline_agent.web.tickets import Wish
from tests.web.site import RefusedError, eventually, serving

A, B = WriteFile(path="a.txt", content="a\n"), WriteFile(path="b.txt", content="b\n")


def test_goals_that_wait_outlast_the_server_and_the_one_at_work_can_be_resumed(folder, any_sandbox, home):
    with serving(folder, any_sandbox) as site:
        site.script(A, AskUser(question="Well?"), answer=None)
        first, second, third = (site.call("work/start", folder=site.folder, goal=goal) for goal in "123")
        run = site.ticket(first, lambda ticket: ticket["pending"])["run"]
        site.call("work/cancel", ticket=third)
    with serving(folder, any_sandbox, before=lambda site: site.script(B)) as site:
        assert [ticket["text"] for ticket in site.call("work/state")["tickets"]] == ["2"]
        assert site.call("runs/read", run=site.ticket(second)["run"])["status"] == "done"
        stopped = site.call("runs/read", run=run)
        assert (stopped["status"], stopped["from_goal"], stopped["changes"]) == ("interrupted", True, 1)
        assert site.call("runs/read", run=run, stamp=stopped["stamp"]) is None
    assert list((home / "ui" / "queue").iterdir()) == []


def test_a_second_server_leaves_the_first_ones_records_alone_and_no_server_touches_unknown_ones(tmp_path):
    first, second = Shelf(tmp_path, Wish), Shelf(tmp_path, Wish)
    wish = Wish(kind="goal", folder="/caf\udce9", text="work")
    id = first.put(wish)
    (tmp_path / "newer.json").write_text(json.dumps(wish.model_dump() | {"version": 2}))
    (tmp_path / "damaged.json").write_text("{")
    assert second.adopt() == {}
    first.close()
    assert second.adopt() == {id: wish} and len(list(tmp_path.iterdir())) == 3
    second.close()


def test_work_that_cannot_start_says_why_and_can_be_tried_again(site, folder):
    with pytest.raises(RefusedError, match="empty"):
        site.call("work/start", folder=site.folder, goal=" ")
    site.script(AskUser(question="Well?"), answer=None)
    first, second = (site.call("work/start", folder=site.folder, goal="work") for _ in range(2))
    site.ticket(first, lambda ticket: ticket["pending"])
    folder.rmdir()
    site.call("work/cancel", ticket=first)
    assert "does not exist" in site.ticket(second)["error"]
    folder.mkdir()
    site.script(A)
    assert site.ticket(site.call("work/retry", ticket=second))["run"]


def test_a_watch_applies_each_arrival_and_goes_on_after_a_restart(folder, any_sandbox, monkeypatch):
    monkeypatch.setattr("offline_agent.web.watches.SETTLE", 0.1)
    (folder / "one.txt").write_text("1\n")
    total = folder / "all.md"
    with serving(folder, any_sandbox) as site:
        site.call("recipes/save", name="gather", text='version = 1\n[steps.cat]\nshell = "cat *.txt > all.md"\n')
        site.call("triggers/watch", folder=site.folder, name="gather", parameters={})
        with pytest.raises(RefusedError, match="already"):
            site.call("triggers/watch", folder=site.folder, name="gather", parameters={})
        eventually(lambda: site.call("triggers/active")["watches"][0]["last_run"])
        assert total.read_text() == "1\n"
    (folder / "two.txt").write_text("2\n")
    with serving(folder, any_sandbox) as site:
        eventually(lambda: any(watch["last_run"] for watch in site.call("triggers/active")["watches"]))
        assert (total.read_text(), site.call("runs/history")["total"]) == ("1\n2\n", 2)
        site.call("triggers/unwatch", id=site.call("triggers/active")["watches"][0]["id"])
    with serving(folder, any_sandbox) as site:
        assert site.call("triggers/active")["watches"] == []


def test_a_damaged_run_is_listed_and_can_be_deleted(site, home):
    run = site.run(A)
    assert site.call("runs/history", folder=site.folder)["items"][0]["status"] == "done"
    (home / "runs" / run / "events.jsonl").write_text("nonsense\n")
    assert site.call("runs/history", folder=site.folder)["items"][0]["status"] == "damaged"
    site.call("runs/delete", run=run)
    assert site.call("runs/history")["total"] == 0


def test_a_run_is_told_with_its_latest_understanding_and_only_the_sources_that_it_kept(site):
    run = site.run(A, goal="wrte a")
    found = [
        Considered(id=n, kind="passage", source=f"{n}.pdf", text="x", score=1, kept=n == 1, why="") for n in (1, 2)
    ]
    for text in ("Delete a.txt", "Write a.txt"):
        RunStore().find(run).append(Understood(text=text, contract={}))
    RunStore().find(run).append(Recalled(query="a", candidates=found, seconds=0))
    [turn] = site.call("runs/read", run=run)["turns"]
    assert (turn["goals"], turn["understood"], list(turn["sources"])) == (["wrte a"], "Write a.txt", ["1"])
