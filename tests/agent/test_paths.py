"""Names in a goal, and the files that an entry stands for."""

import pytest

from offline_agent.agent.paths import covers, gathered, narrowed, spelled_out, unknown_names

FILES = ["Q1 report.docx", "a/notes.txt", "b/notes.txt", "Cafe\u0301.PDF", "data.csv"]


@pytest.mark.parametrize(
    ("goal", "named", "unknown"),
    [
        ('Merge "q1 report.docx" and café.pdf into all.pdf.', ["Q1 report.docx", "Cafe\u0301.PDF"], ["all.pdf"]),
        ("Lösche ./b/notes.txt!", ["b/notes.txt"], []),
        ("¿Qué dice notes.txt?", ["a/notes.txt", "b/notes.txt"], []),
        ("Point mydata.csv at db1.corp.com, e.g. for *.txt and version 2.4", [], ["mydata.csv"]),
    ],
)
def test_the_names_in_a_goal_are_matched_exactly(goal, named, unknown):
    assert (spelled_out(goal, FILES), unknown_names(goal, FILES)) == (named, unknown)


def test_an_entry_is_a_file_a_folder_or_an_ending():
    assert covers(["a/"], "a/b/c.txt") and covers(["a/*.jpg"], "a/b/C.JPG") and covers(["*"], "x")
    assert not covers(["a/", "a/*.jpg", "b.txt"], "ab/b.txt")


def test_an_ending_beside_a_folder_means_that_folders_files_of_the_sort():
    assert narrowed(["*.txt", "a/"], FILES) == narrowed(["a/*.txt", "a/"], FILES) == ["a/*.txt"]
    for entries in (["*.csv", "a/"], ["a/"], ["data.csv", "a/"], ["*.txt", "a/", "b/"]):
        assert narrowed(entries, FILES) == entries


def test_endings_that_are_all_of_a_folder_stand_for_it():
    names = ["in/a.txt", "in/sub/b.md", "out/c.txt"]
    assert gathered(["in/*.txt", "in/*.md"], names) == ["in/"]
    assert gathered(["in/*.txt", "in/*.pdf"], names) == ["in/*.txt", "in/*.pdf"]
