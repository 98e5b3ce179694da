import json
import sqlite3
import zipfile
from contextlib import closing

import openpyxl
import pytest

from offline_agent.folders import bundled


@pytest.fixture
def survey(folder, monkeypatch, capsys):
    monkeypatch.syspath_prepend(bundled("sandbox") / "tools")
    monkeypatch.chdir(folder)
    import survey

    def look(goal):
        survey.folder.kind_of.cache_clear()
        survey.folder.text_of.cache_clear()
        survey.main(goal, "")
        return json.loads(capsys.readouterr().out)["sources"]

    return look


def test_a_database_shows_its_schema(survey):
    with closing(sqlite3.connect("shop.db")) as database:
        database.executescript("CREATE TABLE sale (paid TEXT); INSERT INTO sale VALUES ('yes'), ('yes'), (NULL)")
    assert 'table sale\n- "paid": one of "yes", or NULL' in survey("count the sales")[0]["about"]


def test_a_workbook_is_found_by_a_value_in_it_which_is_shown_first(survey, folder):
    book = openpyxl.Workbook()
    for row in [("item", "n"), *((f"thing{n}", n) for n in range(30)), ("Walnut", 3)]:
        book.active.append(row)
    book.save("b.xlsx")
    (folder / "a.csv").write_text("item,n\nx,1\n")
    best = survey("how many walnuts?")[0]
    assert best["paths"] == ["b.xlsx"] and 'text like "Walnut"' in best["about"]


def test_files_of_one_shape_are_one_source_unless_the_goal_tells_them_apart(survey, folder):
    for month in ("january", "february"):
        (folder / f"{month}.csv").write_text("day,rain\n1,2\n")
    assert survey("total rain")[0]["paths"] == ["february.csv", "january.csv"]
    assert survey("total rain in January")[0]["paths"] == ["january.csv"]


def test_an_archive_is_listed_and_a_broken_file_is_named(survey, folder):
    with zipfile.ZipFile("good.zip", "w") as archive:
        archive.writestr("inner/report.pdf", "x")
    (folder / "bad.zip").write_text("not a zip")
    assert "inner/report.pdf" in survey("open good.zip")[0]["about"]
    assert "cannot be read" in survey("open bad.zip")[0]["about"]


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


@pytest.mark.parametrize(("goal", "count"), [("total rain in March 2024", 1), ("total rain before 2024", 3)])
def test_a_month_picks_out_its_file_but_a_range_keeps_them_all(survey, folder, goal, count):
    for name in ("2023-12", "2024-02", "2024-03"):
        (folder / f"{name}.csv").write_text("day,rain\n1,2\n")
    paths = survey(goal)[0]["paths"]
    assert len(paths) == count and "2024-03.csv" in paths
