from hypothesis import given
from hypothesis import strategies as st

from tests.review.samples import examine, lost

HEADER = "item,status,qty"
ROWS = ["Rope,paid,3", "Tent,open,1", "Stove,paid,2", "Map,open,4"]
_COUNTS = ("rows_added", "rows_removed", "cells_changed", "rows_reordered", "columns_reordered")


def table(old, new):
    return examine("a.csv", *("\n".join(lines).encode() for lines in (old, new)))["tables"][0]


def counts(old, new):
    found = table(old, new)
    return {key: found[key] for key in (*_COUNTS, "added_columns", "removed_columns") if found[key]}


def test_a_sort_is_only_a_new_order():
    assert counts([HEADER, *ROWS], [HEADER, *sorted(ROWS)]) == {"rows_reordered": True}


def test_an_edit_is_found_in_a_row_that_also_moved():
    (row,) = table([HEADER, *ROWS], [HEADER, "Map,open,40", *ROWS[:3]])["rows"]
    assert (row["before"], row["after"]) == (5, 2)
    assert row["cells"] == [{"cell": "C2", "column": "qty", "position": 2, "before": "4", "after": "40"}]


def test_columns_are_followed_when_they_move_come_go_or_are_renamed():
    split = [line.split(",") for line in [HEADER, *ROWS]]
    assert counts([HEADER, *ROWS], [f"{c},{a},{b}" for a, b, c in split]) == {"columns_reordered": True}
    assert counts([HEADER, *ROWS], [f"{a},{c}" for a, _, c in split]) == {"removed_columns": ["status"]}
    assert counts([HEADER, *ROWS], [f"{a},x,{b},{c}" for a, b, c in split]) == {"added_columns": ["x"]}
    assert counts([HEADER, *ROWS], ["item,state,qty", *ROWS]) == {"cells_changed": 1}


def test_a_column_that_is_rewritten_whole_loses_no_row():
    assert counts([HEADER, *ROWS], [HEADER, *(f"{row}0" for row in ROWS)]) == {"cells_changed": 4}
    assert counts([HEADER, *ROWS], [HEADER, *(row.upper() for row in ROWS)]) == {"cells_changed": 8}


def test_another_separator_changes_no_cell():
    assert counts([HEADER, *ROWS], [line.replace(",", ";") for line in [HEADER, *ROWS]]) == {}


@given(st.lists(st.tuples(st.sampled_from(ROWS), st.booleans()), min_size=1))
def test_removing_any_rows_among_repeated_ones_reads_as_only_that(rows):
    kept = [row for row, stays in rows if stays]
    found = counts([HEADER, *(row for row, _ in rows)], [HEADER, *kept])
    assert found == ({"rows_removed": len(rows) - len(kept)} if len(kept) < len(rows) else {})


def test_another_dialect_is_told_beside_a_changed_cell():
    old = "Name;Ort\r\nMüller;Köln\r\nJäger;Düren\r\nSchön;Würzburg\r\n"
    new = old.replace(";", ",").replace("\r", "").replace("Köln", "Bonn")
    finding = examine("a.csv", old.encode("cp1252"), new.encode())
    assert finding["tables"][0]["cells_changed"] == 1
    assert finding["notes"] == ["encoding cp1252 -> utf-8", "separator ';' -> ','", "line ends CRLF -> LF"]
    assert examine("a.csv", old.encode("cp1252"), b"Name;Ort\r\n")["notes"] == []


def test_letters_that_were_read_in_a_wrong_encoding_are_a_loss():
    old = "Name;Ort\nMüller;Köln\nJäger;Düren\n".encode("cp1252")
    assert lost(examine("a.csv", old, old.decode(errors="replace").encode())) == ["letters"]
