import sys

import pytest
from reportlab.pdfgen.canvas import Canvas

from offline_agent.folders import bundled

sys.path.insert(0, str(bundled("sandbox") / "tools"))
import documents
import pdfs
import sql
import survey
import word
from tables import TableError, read_table, write_table

TOWERS = """#,Name,Builder(s),Place,Height,Group
1,\"\"\"The Pin\"\"\",Roy,"Köln, Germany",95 m (312 ft),not paid
2,Spire,Ito,"Ulm, Germany","1,200 m (3,937 ft)",late
3,Mast,Roy,"Lyon, France",310 m (1 ft),late
"""
PRICES = "Prices\n\n| Item | Shop | Price |\n|---|---|---|\n" + "".join(
    f"| item {n} | {'North' if n % 2 else 'South'} | {n}.50 |\n" for n in range(1, 7)
)


@pytest.fixture(autouse=True)
def towers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_text(TOWERS)


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT COUNT(*) FROM table.csv", "3"),
        ('SELECT COUNT(*) FROM "table"', "3"),
        ("SELECT MAX(#) FROM table WHERE Builder(s) = 'Roy'", "3"),
        ("SELECT \"Builder(s)\" FROM data1 WHERE Name = 'the pin'", "Roy"),
        ('SELECT "Builder s" FROM data1 LIMIT 1', "Roy"),
        ("SELECT COUNT(*) FROM data1 WHERE Place = 'Germany'", "2"),
        ("SELECT Name FROM data1 t WHERE t.Place NOT IN ('Koln', 'lyon')", "Spire"),
        ("SELECT COUNT(*) FROM data1 WHERE Group = 'paid'", "0"),
        ("SELECT Group FROM towers GROUP BY Group ORDER BY COUNT(*) LIMIT 1", "not paid"),
        ("SELECT 'Place = ''Germany'' FROM table.csv'", "Place = 'Germany' FROM table.csv"),
        ("SELECT strftime('%Y', day) = 2020 FROM (SELECT '2020-03-01' AS day)", "1"),
        ("SELECT Name FROM data1 ORDER BY Height DESC LIMIT 1", "Spire"),
        ("SELECT COUNT(*) FROM data1 WHERE Height > 300", "2"),
    ],
)
def test_a_query_is_fitted_to_the_datas_own_spelling(query, rows, capsys):
    sql.show(query, data1=(["table.csv"], None))
    assert capsys.readouterr().out == f"{rows}\n"


def test_one_file_of_several_does_not_stand_for_them_all(tmp_path):
    (tmp_path / "other.csv").write_text(TOWERS)
    with pytest.raises(SystemExit, match="no such table: other\nThere are: both"):
        sql.show("SELECT COUNT(*) FROM other.csv", both=(["other.csv", "table.csv"], None))


@pytest.mark.parametrize("path", ["out/rows.docx", "rows.pdf"])
def test_rows_are_saved_as_a_document(path):
    sql.save(path, [], "SELECT Name FROM data1 WHERE # > 1", data1=(["table.csv"], None))
    assert documents.read(path).text.split() == ["Spire", "Mast"]
    sql.save(path, [], "SELECT Name, Group, Height FROM data1 WHERE # = 3", data1=(["table.csv"], None))
    assert documents.tables(path) == [[["Name", "Group", "Height"], ["Mast", "late", "310 m (1 ft)"]]]


@pytest.mark.parametrize(("path", "create"), [("prices.docx", word.create), ("prices.pdf", pdfs.create)])
def test_a_document_that_is_a_table_can_be_queried_and_not_overwritten(path, create, tmp_path):
    create(path, PRICES)
    kinds = [survey.details("price", [path], [], True, "", printed)["sources"][0]["kind"] for printed in (True, False)]
    assert kinds == ["table", "document"]
    before, frame = (tmp_path / path).read_bytes(), read_table(path)
    assert frame[frame.Shop == "North"].Price.sum() == 10.5
    with pytest.raises(TableError, match="write_table writes"):
        write_table(frame, path)
    assert (tmp_path / path).read_bytes() == before


def test_a_letter_with_a_table_in_it_stays_a_document():
    word.create("letter.docx", "We have looked at all of the offers that came in last month. " * 4 + PRICES)
    assert survey.details("price", ["letter.docx"], [], True, "", True)["sources"][0]["kind"] == "document"


def test_a_sum_in_quotation_marks_is_an_error_and_not_a_text():
    with pytest.raises(SystemExit, match="no such column"):
        sql.show('SELECT "Builder(s) - 1" FROM data1', data1=(["table.csv"], None))


@pytest.mark.parametrize(("count", "tables"), [(4, 0), (9, 1)])
def test_two_columns_of_names_and_codes_are_a_table_if_longer_than_an_address(count, tables):
    canvas = Canvas("list.pdf")
    for at, cells in enumerate([("Name", "Locker"), *((f"Ann {chr(65 + n)}", f"L{n}") for n in range(count))]):
        for left, cell in zip((72, 250), cells, strict=True):
            canvas.drawString(left, 700 - 16 * at, cell)
    canvas.save()
    assert len(documents.tables("list.pdf")) == tables
