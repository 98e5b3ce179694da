import sqlite3
import zipfile
from contextlib import closing

import openpyxl
import pytest

from offline_agent.folders import bundled


@pytest.fixture
def tool(folder, monkeypatch):
    monkeypatch.syspath_prepend(bundled("sandbox") / "tools")
    monkeypatch.chdir(folder)
    import survey

    for remembered in vars(survey.folder).values():
        getattr(remembered, "cache_clear", bool)()
    return survey


@pytest.fixture
def survey(tool):
    return lambda task: tool.details(task, tool.folder.walk(), [], asks=False)["sources"]


def test_a_database_shows_its_schema(survey):
    with closing(sqlite3.connect("shop.db")) as database:
        database.executescript("CREATE TABLE sale (paid TEXT); INSERT INTO sale VALUES ('yes'), ('yes'), (NULL)")
    assert 'table sale\n- "paid": one of "yes", or NULL' in survey("count the sales")[0]["about"]


def test_a_workbook_is_found_by_a_value_in_it_which_is_shown_first(survey, folder):
    book = openpyxl.Workbook()
    for row in [("item", "n"), *((f"thing{n}", n) for n in range(30)), ("Walnut", 3)]:
        book.active.append(row)
    book.save("b.xlsx")
    (folder / "a.csv").write_text("item,price\nx,1\n")
    best = survey("how many walnuts?")[0]
    assert best["paths"] == ["b.xlsx"] and 'text like "Walnut"' in best["about"]


def test_files_with_the_same_columns_are_one_source_however_they_were_saved(survey, folder):
    (folder / "january.csv").write_text("day,rain\n1,2\n")
    (folder / "february.csv").write_text("Rainfall\n\nDay;Rain\n1;2\n2;3\n")
    (folder / "snow.csv").write_text("day,snow\n1,2\n")
    assert [source["paths"] for source in survey("total rain")] == [["february.csv", "january.csv"], ["snow.csv"]]


def test_an_archive_is_listed_and_a_broken_file_is_named(survey, folder):
    with zipfile.ZipFile("good.zip", "w") as archive:
        archive.writestr("inner/report.pdf", "x")
    (folder / "bad.zip").write_text("not a zip")
    assert "inner/report.pdf" in survey("open good.zip")[0]["about"]
    assert survey("open bad.zip")[0]["problem"]


def test_of_a_long_text_only_the_passages_that_match_are_shown(survey, folder):
    lines = [f"Line {n} says nothing." for n in range(400)]
    lines[250] = "The boiler was serviced in May."
    (folder / "diary.txt").write_text("\n".join(lines), encoding="utf-16")
    about = survey("when was the boiler serviced?")[0]["about"]
    assert "serviced in May" in about and len(about) < 200


def test_a_stray_nul_does_not_hide_a_note_and_an_empty_log_is_called_so(survey, folder):
    (folder / "office.txt").write_text("The door code is 4711.\0\nThe cafe opens at eight, and closes at five.\n")
    (folder / "app.log").write_text("")
    assert [source["about"][:22] for source in survey("what is the door code")] == ["The door code is 4711.", "empty"]


def test_the_overview_tells_which_words_of_the_goal_a_file_has(tool, folder):
    (folder / "terms.txt").write_text("Between the buyer and Fenwick Glass Ltd.\n")
    (folder / "menu.txt").write_text("Soup is the starter.\n")
    lines = tool.overview("Fenwick Glass is the old name", [])["lines"]
    assert lines == ["menu.txt", 'terms.txt (has the words "fenwick glass")']


def test_the_overview_gives_many_alike_files_one_line_and_a_named_one_its_own(tool, folder):
    (folder / "rain").mkdir()
    for month in range(1, 13):
        (folder / f"rain/2024-{month:02}.csv").write_text("day,mm\n1,2\n")
    (folder / "tool.py").write_text("def plot():\n    pass\n")
    series, named, code = tool.overview("see 2024-03.csv", ["rain/2024-03.csv"])["lines"]
    assert series.startswith("rain/*.csv (11 files") and named == "rain/2024-03.csv (columns day, mm)"
    assert code == "tool.py (defines plot)"


def test_a_passage_is_found_by_its_rare_words_and_knows_its_line(tool, folder):
    (folder / "a.txt").write_text("The shop is in the town.\n" * 100 + "\nThe boiler is in the cellar.\n")
    (folder / "b.txt").write_text("The shop is in the town.\n")
    best = tool.details("Where is the boiler?", ["b.txt", "a.txt"], [], asks=True)["passages"][0]
    assert best["path"] == "a.txt" and "cellar" in best["text"] and best["line"] + best["text"].count("\n") == 102


@pytest.mark.parametrize(("task", "is_told"), [("the items of PO77", True), ("the items", False), ("item A1", False)])
def test_a_code_that_only_the_files_name_has_holds_for_every_row(survey, folder, task, is_told):
    (folder / "PO77_A1_items.csv").write_text("item,n\nA1,1\nB2,2\n")
    assert ("Every row is of" in survey(task)[0]["about"]) == is_told
