import signal
import sqlite3
import subprocess
import sys

import pytest

from offline_agent.errors import UserError
from offline_agent.memory import GLOBAL, Entry, Hit, fact, open_store, select
from offline_agent.memory.index import matching

WRITER = """
import os, sys
from offline_agent.memory import fact, open_store
with open_store("/w") as store:
    for n in range(15):
        store.add(fact(f"Writer {sys.argv[1]} wrote {n}", "user"))
    store.db.execute("PRAGMA cache_size = 1")  # so that the half-made change reaches the file
    with store.changing():
        store.forget(range(100))
        for n in range(200):
            store.add(fact(f"{n} " + "lost " * 200, "user"))
        os.kill(os.getpid(), 9)
"""


def texts(scope):
    with open_store(scope) as store:
        return [entry.text for entry in store.entries("fact")]


def add(scope, *facts):
    with open_store(scope) as store:
        return [store.add(fact(text, "user"))[0] for text in facts]


def test_duplicates_merge_and_other_values_do_not():
    assert add("/w", "The port is 8080.", "port  is 8080", "The port is 80.80", "The port is -8080") == [1, 1, 2, 3]


def test_a_workspace_sees_its_own_and_the_global():
    (secret,) = add("/a", "Client A pays late")
    add(GLOBAL, "Everyone pays in euros")
    assert texts("/b") == ["Everyone pays in euros"] and len(texts("/a")) == 2
    with open_store("/b") as store:
        assert store.get([secret]) == [] and secret not in matching(store, "pays", "fact", 5)


def test_an_entry_stays_while_anyone_who_taught_it_stands():
    add("/w", "Mine")
    with open_store("/w") as store:
        store.set_taught("one", [fact("Mine", "run one"), fact("Shared", "run one"), fact("Only", "run one")])
        store.set_taught("two", [fact("Shared", "run two")], used=[1])
        assert store.set_taught("one", []) == (0, 1)
        assert [(entry.text, entry.uses) for entry in store.entries("fact")] == [("Mine", 1), ("Shared", 0)]


def test_two_writers_at_once_each_killed_in_a_write_lose_nothing():
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [-signal.SIGKILL] * 2
    assert sorted(texts("/w")) == sorted(f"Writer {name} wrote {n}" for name in "ab" for n in range(15))


def test_a_damaged_index_of_words_is_rebuilt(home):
    add("/w", "The gate code is 7")
    with sqlite3.connect(home / "memory.db") as db:
        db.execute("DELETE FROM words_data WHERE id > 10")
    with open_store("/w") as store:
        assert matching(store, "gate", "fact", 5) == [1]


def test_a_newer_or_ruined_file_is_refused_and_left_alone(home):
    with open_store("/w") as store:
        store.db.execute("PRAGMA user_version = 2")
    with pytest.raises(UserError, match="newer"):
        texts("/w")
    (home / "memory.db").write_bytes(b"ruined" * 1000)
    with pytest.raises(UserError, match="backup"):
        add("/w", "A fact")
    assert (home / "memory.db").read_bytes() == b"ruined" * 1000


def test_selection_prefers_what_adds_something_and_breaks_ties_by_use_then_age():
    def kept(rows, most=3, tokens=None):
        hits = [
            Hit(Entry("passage", f"T: {text}", source, **more), score, True, "") for score, source, text, more in rows
        ]
        return [hit.entry.text[3:] for hit in select(hits, most, tokens) if hit.kept]

    rows = [(0.9, "a", "one"), (0.8, "copy", "one"), (0.7, "a", "two"), (0.6, "a", "three"), (0.5, "b", "four")]
    rows = [(*row, {}) for row in rows]
    assert kept(rows) == ["one", "two", "four"]
    assert kept(rows, tokens=2) == ["one"]
    ties = [(0.5, "a", "old", {"created": 1}), (0.5, "b", "new", {"created": 2}), (0.5, "c", "used", {"uses": 1})]
    assert kept(ties) == ["used", "new", "old"]
