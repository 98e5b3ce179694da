"""A value that a script does not change is written as it was spelled."""

import csv
import io
import json
import random
import subprocess
import sys
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
import sql
from tables import read_table, read_tables, write_table

from offline_agent.folders import bundled

SPELLINGS = [
    ["1.50", "1.5", "2", "2.000", "0.10", "OVRFLW", "n/a", "", "-3.25", "1e3"],
    ["$3.459", "$1,200.00", "($5.00)", "$0.5", " $7 "],
    ["1.250,50 €", "3,00 €", "3 €", "-"],
    ["17/08/2025", "1/8/2025", "2025-08-17", "17 Aug 2025", "", "open"],
    ["15/03/55", "01/02/03", "24-01-15"],
    ["Travel", "travel", " Travel ", "TRAVEL.", "Food", "a,b;c", 'say "hi"', "two\nlines", "=1+1", "Zoe\u0308", ""],
    ["007", "7", "4000.10", "4000.1", "192.168.100.101", "+4915112345678"],
    ["TRUE", "true", "False", ""],
    ["5%", "5.0%", "12 %"],
    ["1", "2", "3", "12345678901234567", ""],
]
SALES = (
    "day;shop;price\r\n17/08/2025;North;1,50\r\n18/08/2025; north;2,250\r\n18/08/2025;South;n/a\r\n1/9/2025;North;4\r\n"
)


def cells(path, separator=","):
    return list(csv.reader(io.StringIO(path.read_bytes().decode(), newline=""), delimiter=separator))


def random_table(chance, path, kinds, separator, first_id=0):
    header = ["n", *(f"field {at}" for at in range(len(kinds)))]
    rows = [[str(first_id + n), *map(chance.choice, kinds)] for n in range(chance.randint(4, 25))]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([header, *rows])
    return header, rows


@pytest.mark.parametrize("seed", range(25))
def test_any_table_that_is_sorted_filtered_merged_or_joined_has_its_own_cells(tmp_path, seed):
    chance, a, b, out = random.Random(seed), tmp_path / "a.csv", tmp_path / "b.csv", tmp_path / "out.csv"
    separator = chance.choice(",;|")
    kinds = [chance.sample(kind, chance.randint(2, len(kind))) for kind in chance.sample(SPELLINGS, 3)]
    header, rows = random_table(chance, a, kinds, separator)
    _, more = random_table(chance, b, kinds, separator, 100)
    by_id = {int(row[0]): row for row in rows + more}

    def written(frame, path=out):
        write_table(frame, path)
        return cells(path, separator)

    merged = read_tables([a, b]).sample(frac=0.8, random_state=seed)
    assert written(merged.reset_index(drop=True)) == [header, *(by_id[n] for n in merged.n)]
    assert written(pd.concat([read_table(a), read_table(b)])) == [header, *rows, *more]
    # Without the column that tells the rows apart.
    assert sorted(written(read_table(a).iloc[::-1, 1:].reset_index(drop=True))[1:]) == sorted(row[1:] for row in rows)
    changed = written(read_table(a).assign(n=lambda frame: frame.n + 1000))
    assert [row[1:] for row in changed[1:]] == [row[1:] for row in rows]

    sql.save(str(out), [], "SELECT * FROM t WHERE n % 3 > 0 ORDER BY n DESC", t=([str(a), str(b)], None))
    assert cells(out, separator) == [header, *(by_id[n] for n in sorted(by_id, reverse=True) if n % 3)]

    _, more = random_table(chance, b, kinds, separator)
    joined = read_table(a).merge(read_table(b), on="n")
    assert written(joined)[1:] == [left + right[1:] for left, right in zip(rows, more, strict=False)]

    ordered = read_table(a).sort_values(header[1], ignore_index=True)
    assert written(ordered, a) == [header, *(by_id[n] for n in ordered.n)]


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16", "utf-8-sig"])
def test_a_copy_is_saved_as_its_source_was(saved, tmp_path, encoding):
    lines = ["name;balance\r\n", "Анна Лебедева;1500\r\n", "Олег Синицын;0\r\n", "Мария Юрьева;320\r\n"]
    frame = read_table(saved("".join(lines), encoding=encoding))
    write_table(frame[frame.balance > 0], tmp_path / "new.csv")
    assert (tmp_path / "new.csv").read_bytes() == (lines[0] + lines[1] + lines[3]).encode(encoding)


def test_a_summary_is_plain_apart_from_its_keys(saved, tmp_path):
    frame = read_table(saved(SALES))
    write_table(frame.groupby("day").price.sum() * 2, tmp_path / "new.csv")
    assert (tmp_path / "new.csv").read_text() == "day,price\n17/08/2025,3\n18/08/2025,4.5\n1/9/2025,8\n"
    write_table(frame.groupby("shop", as_index=False).size(), tmp_path / "new.csv")
    assert (tmp_path / "new.csv").read_text() == "shop,size\nNorth,3\nSouth,1\n"


def test_changed_and_new_values_follow_the_manner_of_a_copy(saved, tmp_path):
    frame = read_table(saved("item,price\na,$3.459\nb,$3.299\n"))
    write_table(frame.assign(price=frame.price.round(2), half=frame.price / 2), tmp_path / "new.csv")
    assert (tmp_path / "new.csv").read_text() == "item,price,half\na,$3.46,1.7295\nb,$3.30,1.6495\n"


def test_values_keep_their_spelling_when_a_plate_is_made_long(saved, tmp_path):
    frame = read_table(saved("row,left,right\nA,0.100,0.250\nB,OVRFLW,0.30\nC,0.5,0.70\n"))
    write_table(frame.melt("row"), tmp_path / "new.csv")
    assert [row[2] for row in cells(tmp_path / "new.csv")[1:]] == ["0.100", "OVRFLW", "0.5", "0.250", "0.30", "0.70"]


@pytest.mark.parametrize(
    ("change", "shops"),
    [
        (lambda shop: shop.str.strip(), ["North", "north", "South", "North"]),
        (lambda shop: shop.str.title(), ["North", "North", "South", "North"]),
        (lambda shop: shop.str.replace("South", "East"), ["North", " north", "East", "North"]),
        (lambda shop: shop.replace("South", "East").astype(str), ["North", " north", "East", "North"]),
    ],
)
def test_text_is_tidied_only_if_the_script_tidies_it(saved, change, shops):
    path = saved(SALES)
    write_table(read_table(path).assign(shop=lambda frame: change(frame.shop)), path)
    assert [row[1] for row in cells(path, ";")[1:]] == shops


def test_sql_respells_only_what_a_function_has_made(saved, tmp_path):
    query = "SELECT day, date(day) AS iso, trim(shop) AS shop, price FROM t WHERE price > 2"
    sql.save(str(tmp_path / "new.csv"), [], query, t=([str(saved(SALES))], None))
    assert cells(tmp_path / "new.csv", ";")[1] == ["18/08/2025", "2025-08-18", "North", "2,250"]


def test_rows_from_another_file_keep_their_spelling_in_place(saved, capsys):
    a, b = saved("item,n\na,1.50\n", "a.csv"), saved("item;n\nb;2,5\n", "b.csv")
    write_table(pd.concat([read_table(a), read_table(b)]), a)
    assert a.read_text() == 'item,n\na,1.50\nb,"2,5"\n'
    assert "different decimal marks of a.csv and b.csv" in capsys.readouterr().err


def test_text_that_a_spreadsheet_would_compute_stays_text(saved, tmp_path):
    texts = ["=1+1", "@SUM(A1)", "-2+3", "+44 20 7946", "-5", "@ann"]
    frame = read_table(saved(json.dumps([{"note": text, "n": 1} for text in texts]), "a.json"))
    write_table(frame, tmp_path / "new.csv")
    assert [row[0] for row in cells(tmp_path / "new.csv")[1:]] == [*(f"'{text}" for text in texts[:3]), *texts[3:]]
    assert read_table(tmp_path / "new.csv").equals(frame)
    write_table(frame, tmp_path / "new.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "new.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_a_new_workbook_has_typed_cells_that_show_as_they_were_spelled(saved, tmp_path):
    frame = read_table(saved("day,price,od\n17/08/2025,$3.450,0.10\n18/08/2025,$1.000,OVRFLW\n19/08/2025,$2.100,1.5\n"))
    write_table(frame, tmp_path / "new.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "new.xlsx").active
    expected = [(datetime(2025, 8, 17), "dd/mm/yyyy"), (3.45, '"$"0.000'), (0.1, "0.00")]
    assert [(cell.value, cell.number_format) for cell in sheet[2]] == expected and sheet["C3"].value == "OVRFLW"


def test_a_copy_of_json_keeps_its_types_and_nesting(saved, tmp_path):
    line = '{"id": "12", "p": 1.50, "user": {"since": "17/08/2025"}, "tags": ["a"]}\n'
    write_table(read_table(saved(line + line.replace("12", "13"), "a.jsonl")).head(1), tmp_path / "new.jsonl")
    assert (tmp_path / "new.jsonl").read_text() == line


SCRIPT = """
import pandas as pd
from tables import faithful_pandas
faithful_pandas()
df = pd.read_csv("table.csv")
df[df.price != "n/a"].to_csv("plain.csv", index=False)
df.head(2).to_csv("bare.csv", index=False, header=False, sep="|")
df.head(1).to_csv("rounded.csv", index=False, float_format="%.3f")
df[["price"]].describe().head(1).to_csv("described.csv")
df.assign(note="=1+1").to_excel("one.xlsx", index=False)
with pd.ExcelWriter("two.xlsx", engine="openpyxl") as book:
    df.assign(note="=1+1").to_excel(book, sheet_name="A", index=False)
df.assign(shop=df.shop.str.replace("^S", "M", regex=True)).to_csv("table.csv", index=False, sep=",", encoding="utf-16")
assert len(pd.read_csv("plain.csv", sep=";", header=None, skiprows=2)) == 2
"""


def test_pandas_own_calls_are_as_faithful(saved, tmp_path):
    """In a process of its own, because the changes to pandas last as long as that does."""
    saved("Sales\r\n" + SALES)
    tools = f"import sys; sys.path.insert(0, {str(bundled('sandbox') / 'tools')!r})"
    subprocess.run([sys.executable, "-B", "-c", tools + SCRIPT], cwd=tmp_path, check=True)
    assert (tmp_path / "plain.csv").read_bytes().decode() == SALES.replace("18/08/2025;South;n/a\r\n", "")
    assert (tmp_path / "bare.csv").read_text() == "17/08/2025|North|1,50\n18/08/2025| north|2,250\n"
    assert (tmp_path / "rounded.csv").read_text() == "day,shop,price\n17/08/2025,North,1.500\n"
    assert cells(tmp_path / "described.csv")[1] == ["count", "3"]
    for name in ("one.xlsx", "two.xlsx"):
        row = openpyxl.load_workbook(tmp_path / name).active[4]
        assert [cell.value for cell in row[1:]] == ["South", "n/a", "=1+1"] and row[3].data_type == "s"
    converted = (tmp_path / "table.csv").read_text("utf-16").splitlines()
    assert converted[0] == "Sales" and converted[3:5] == ['18/08/2025, north,"2,250"', "18/08/2025,Mouth,n/a"]


def test_a_long_table_keeps_its_cells_too(saved, tmp_path):
    """Its columns are held in another way."""
    lines = [f"{n}, c{n},{n / 8:.4f}" if n % 1000 else f"{n},x" for n in range(1, 10_100)]
    path, other = saved("\n".join(["id,code,x", *lines, ""])), saved("id,code,x\n0,é,1.50\n", "other.csv")
    merged = pd.concat([read_table(path).iloc[::-1], read_table(other)])
    write_table(merged, path)
    assert path.read_text().splitlines()[1:] == [*lines[::-1], "0,é,1.50"]
    write_table(read_table(path).head(2), tmp_path / "new.csv")
    assert (tmp_path / "new.csv").read_text().splitlines()[1:] == lines[:-3:-1]
