from functools import partial

import pytest

from offline_agent import memory
from offline_agent.commands import Finish
from offline_agent.commands.memory import Recall, Remember, Search
from offline_agent.runs.events import Noted, Recalled
from tests.cli.conftest import program  # noqa: F401
from tests.scripted import Body, read_as

SALES = "year,amount\n2023,1\n2024,20\n2023,300\n2024,4000\n"
NEW_SALES = SALES + "2023,50000\n"
GOAL = "Save the rows of sales.csv for 2023 as old.csv"
READ = read_as(reads=["sales.csv"], makes=["old.csv"])
REMEMBER = read_as(remembers="the gate code is 70358.")
SCRIPT, SQL = Body("df[df.year == 2023].to_csv('old.csv', index=False)"), Body("SELECT * FROM sales WHERE year = 2023")


@pytest.fixture
def guided(run):
    return partial(run, loop="guided", memory=True)


@pytest.fixture
def stored(folder):
    def entries(kind):
        with memory.open_store(memory.scope_of(folder)) as store:
            return [entry.text for entry in store.entries(kind)]

    return entries


def know(folder, text):
    with memory.open_store(memory.scope_of(folder)) as store:
        store.add(memory.fact(text, "user"))


def test_a_dictated_fact_answers_a_later_question_and_undo_withdraws_it(guided, files, stored, program):  # noqa: F811
    files({"sales.csv": SALES})
    told = guided("Remember that the gate code is 70358.", REMEMBER, apply="ask")
    assert (told.result.status, stored("fact")) == ("done", ["the gate code is 70358."])
    asked = guided("What is the gate code?", read_as(answer="number"), '{"quote": "70358", "answer": "It is 70358"}')
    assert asked.result.answer == "It is 70358 (source: memory entry 1)"
    program("undo", told.result.run_id)
    assert stored("fact") == []


def test_a_fact_about_the_data_reaches_the_script_and_the_others_do_not(guided, files, folder):
    files({"sales.csv": SALES})
    know(folder, "The bonus pool is a tenth of the amount.")
    know(folder, "The plumber comes on Tuesdays.")
    ran = guided(
        "What is the bonus pool?",
        read_as(reads=["sales.csv"], answer="number"),
        Body("SELECT SUM(amount) / 10.0 FROM sales"),
        effort="low",
    )
    assert ran.result.answer == "432.1"
    assert "a tenth of the amount" in ran.told(0) and "plumber" not in ran.told(0)
    (recalled,) = (event for event in ran.history.events if isinstance(event, Recalled))
    assert [(one.kept, "threshold" in one.why) for one in recalled.candidates] == [(True, True), (False, True)]


def test_an_answer_from_an_indexed_document_cites_it(guided, folder, tmp_path):
    (manual := tmp_path / "pump.md").write_text("# Pump\n\nTighten the flange bolts crosswise to 45 Nm.\n")
    with memory.open_store(memory.scope_of(folder)) as store:
        memory.index_documents(store, manual, lambda *_: None)
    ran = guided(
        "What torque do the flange bolts need?",
        read_as(reads=["pump.md"], answer="text"),
        '{"quote": "to 45 Nm", "answer": "45 Nm"}',
    )
    assert ran.result.answer == f"45 Nm (source: {manual})"


def test_the_commands_of_the_open_loop(run, files):
    files({"docs/pump.md": "# Pump\n\nTighten the flange bolts to 45 Nm.\n\nDrain the housing before the winter.\n"})
    steps = Search(query="flange bolt torque"), Remember(text="Flange bolts take 45 Nm."), Recall(query="flange bolts")
    ran = run("Look up the torque, and remember it", *steps, Finish(answer="45 Nm"), memory=True)
    assert ran.told(1) == "From docs/pump.md: Pump: Tighten the flange bolts to 45 Nm."
    assert ran.told(3) == "- Flange bolts take 45 Nm."


def test_without_an_embedder_the_run_goes_on_and_says_so(guided, files, folder):
    files({"a.txt": "x"})
    know(folder, "Text files are precious.")
    with memory.open_store(memory.GLOBAL) as store:
        store.set_setting("embedder", "some/other")
    ran = guided("Delete a.txt", read_as(deletes=["a.txt"]), Body("delete(files)"))
    notes = [event.text for event in ran.history.events if isinstance(event, Noted)]
    assert ran.result.applied and "without memory" in notes[0] and "setup --embedder some/other" in notes[0]


def test_with_the_memory_off_nothing_is_stored(guided, home):
    result = guided("Remember that the gate code is 70358", REMEMBER, memory=False).result
    assert result.status == "failed" and "--no-memory" in result.answer
    assert not (home / "memory.db").exists()


def test_experience_comes_with_apply_saves_the_attempts_and_goes_with_undo(guided, files, folder, stored, program):  # noqa: F811
    files({"sales.csv": SALES})
    first = guided(GOAL, READ, SQL, SCRIPT, apply="no").result
    assert first.evidence == "agreed" and stored("experience") == []
    program("apply", first.run_id)
    assert stored("experience") == [GOAL]

    (folder / "old.csv").unlink()
    files({"sales.csv": NEW_SALES})
    again = guided(GOAL, READ)
    assert (again.result.evidence, again.model.requests) == ("agreed", [])
    assert "50000" in (folder / "old.csv").read_text() and stored("experience") == [GOAL]

    (folder / "old.csv").unlink()
    other_year = guided(GOAL.replace("2023", "2024"), READ, Body(SQL.text.replace("2023", "2024")), apply="no")
    assert (other_year.result.evidence, len(other_year.model.requests)) == ("agreed", 1)
    assert "2023" not in other_year.history.kept[0].command["args"]["code"]

    program("rollback", first.run_id, "--to", 0)
    assert stored("experience") == []


def test_a_run_without_evidence_teaches_nothing(guided, files, stored):
    files({"sales.csv": SALES})
    assert guided(GOAL, READ, SQL, effort="low").result.applied
    assert stored("experience") == []
