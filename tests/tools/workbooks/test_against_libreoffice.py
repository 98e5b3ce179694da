"""LibreOffice opens what we write, and works out every formula afresh."""

import random
from contextlib import suppress

import pytest
import workbooks as w
from hypothesis import given
from hypothesis import strategies as st
from workbooks.expressions import parse
from workbooks.tokens import joined, tokens

from tests.tools.workbooks.samples import CANCELLED, cells, column, recalculated, shop, simple

DATA = [["k", "n", "x"], ["ab", 3, 1.5], ["Cd", -1, None], ["ab", 2.675, 4], ["e f", 8, "n/a"], [None, 0, 2]]
FORMULAS = """
    -2^2 | 2^3^2 | 1+2*3-4/8 | 50%*B2 | -B3% | B2&"x"&B4 | "3"+1 | A2+1 | 1/B6 | C3 | +A2 | C3="" | C3=0 | A2="AB"
    A2<A3 | 0.1+0.2=0.3 | B2<>3 | A2>B2 | SUM(B2:C6,1) | SUM(B:B) | AVERAGE(C2:C6) | AVERAGE(A2:A3) | MIN(B2:B6)
    MAX(A2:A3) | MEDIAN(B2:B6) | PRODUCT(B2:B4) | STDEV(B2:B6) | STDEVP(B2:B6) | VAR(B2:B6) | VARP(B2:B6)
    COUNT(A2:C6) | COUNTA(A:A) | COUNTBLANK(A2:C6) | COUNTIF(A:A,"a*") | COUNTIF(B2:B6,">=3") | COUNTIF(A2:A6,"<>ab")
    COUNTIF(C2:C6,"") | COUNTIF(C2:C6,"<>") | COUNTIFS(A2:A6,"ab",B2:B6,"<3") | SUMIF(A:A,"AB",B:B)
    SUMIF(B2:B6,">0") | SUMIF(A2:A6,A3,B2:B6) | SUMIFS(C2:C6,B2:B6,">"&B3,A2:A6,"??") | AVERAGEIF(A2:A6,"ab",B2:B6)
    _xlfn.MAXIFS(B2:B6,A2:A6,"ab") | SUMPRODUCT(B2:B6,C2:C6) | SUMPRODUCT((A2:A6="ab")*B2:B6)
    SUMPRODUCT(--(B2:B6>0)) | SUBTOTAL(9,B2:B6) | SUBTOTAL(101,B2:B6) | LARGE(B2:B6,2) | SMALL(B2:B6,1)
    RANK(B2,B2:B6) | RANK(B2,B2:B6,1) | ROUND(B4,2) | ROUND(-2.5,0) | ROUND(1250,-2) | ROUNDUP(B4,1)
    ROUNDDOWN(-B4,1) | INT(-B4) | ABS(B3) | MOD(B3,3) | MOD(1,0) | SQRT(B5) | POWER(2,B2) | EXP(1) | LN(B5)
    LOG10(B5) | PI() | MATCH("cd",A2:A6,0) | MATCH(2.5,{1,2,3}) | MATCH("z",A2:A6,0) | INDEX(A2:C6,3,2)
    INDEX(B2:C2,2) | VLOOKUP("e*",A:C,2,FALSE) | VLOOKUP("Cd",A2:C6,3,) | VLOOKUP(5,{1,"low";4,"high"},2)
    HLOOKUP("n",A1:C6,2,0) | ROWS(A2:C6) | COLUMNS(A2:C6) | ROW(B4) | COLUMN(B4) | AND(B2>0,B3>0) | OR(B2:B3)
    NOT(B6) | TRUE() | NA() | ISBLANK(C3) | ISNUMBER(C5) | ISTEXT(C5) | ISERROR(1/0) | ISNA(1/0) | IF(B6,1/B6,"none")
    IF(B6,1) | IFERROR(A2*2,-1) | SUM(1/0,1) | _xlfn.IFNA(NA(),2) | _xlfn.IFS(B3>0,1,B2>0,2) | CHOOSE(2,"a","b")
    CONCATENATE(A2," ",B4) | _xlfn.CONCAT(A2:B2) | LEFT(A5) | RIGHT(A5,2) | MID(A5,3,5) | LEN(B4) | UPPER(A2)
    LOWER(A3) | TRIM(" a  b ") | SUBSTITUTE(A5," ","-") | DATE(2024,14,0)+0 | YEAR(45356) | MONTH(45356)
    DAY(45356.9)
"""


def approximately(rows):
    return [[pytest.approx(value) if type(value) is float else value for value in row] for row in rows]


def all_functions():
    formulas = [formula.strip() for line in FORMULAS.strip().splitlines() for formula in line.split("|")]
    padded = [[*(DATA[at] if at < len(DATA) else [None] * 3), None, f, f"={f}"] for at, f in enumerate(formulas)]
    w.set_cell(simple(padded, "functions.xlsx"), "H1", 1)
    return "functions.xlsx"


def edited_shop():
    w.remove_rows(shop(), CANCELLED)
    w.add_row("shop.xlsx", {"Item": "Boots", "Qty": 2, "Price": 80, "Status": "paid"})
    w.add_column("shop.xlsx", "VAT", "=ROUND([Amount]*0.2,2)", after="Price")
    w.add_totals("shop.xlsx", "VAT")
    w.rename_sheet("shop.xlsx", "Q1 '24 orders")
    return "shop.xlsx"


class Story:
    """Random edits to a workbook, and the same edits to a list of records, from which every result can be told."""

    def __init__(self, seed):
        self.name, self.random = f"story{seed}.xlsx", random.Random(seed)
        self.records = [self.record(n) for n in range(6)]
        self.headings, self.added = ["id", "a", "b", "spare", "ab", "share"], 6
        top = self.random.randint(0, 3)
        first, last, self.header = top + 2, top + 7, top
        rows = [
            [*record.values(), 0, f"=B{row}*$C{row}", f"=E{row}/E${last + 1}"]
            for row, record in enumerate(self.records, first)
        ]
        summary = [
            f"=Data!E{last + 1}",
            f"=SUM(Data!$B${first}:$B${last})",
            f"='Data'!C{first + 2}",
            f'=VLOOKUP("r2",Data!A{first}:E{last},5,FALSE)',
            f"=SUMPRODUCT(Data!B{first}:B{last},Data!C{first}:C{last})",
            "=MAX(Data!C:C)",
        ]
        above = [["Title"], [], []][:top]
        total = ["Total", None, None, None, f"=SUM(E{first}:E{last})"]
        simple([*above, self.headings, *rows, total], self.name, Summary=[summary])
        self.watched = self.records[2]
        for _ in range(6):
            self.random.choice([self.add, self.remove, self.sort, self.move, self.change, self.reshape, self.reshape])()

    def record(self, number):
        return {"id": f"r{number}", "a": self.random.randint(1, 99), "b": self.random.randint(1, 99)}

    def pick(self):
        return self.random.choice(self.records)

    def add(self):
        self.added += 1
        record, at = self.record(self.added), self.random.choice([0, 2, len(self.records)])
        w.add_row(self.name, record, after=("id", "=", self.records[:at][-1]["id"]) if at else 0)
        self.records.insert(at, record)

    def remove(self):
        if (record := self.pick()) is not self.watched and len(self.records) > 3:
            w.remove_rows(self.name, ("id", "=", record["id"]))
            self.records.remove(record)

    def sort(self):
        by, descending = self.random.choice("ab"), self.random.random() < 0.5
        w.sort_rows(self.name, by, descending)
        self.records.sort(key=lambda record: record[by], reverse=descending)

    def move(self):
        w.move_row(self.name, ("id", "=", (record := self.pick())["id"]))
        self.records.sort(key=lambda other: other is record)

    def change(self):
        (record := self.pick())["b"] = self.random.randint(1, 99)
        w.set_where(self.name, "b", str(record["b"]), ("id", "=", record["id"]))

    def reshape(self):
        name, after = self.random.sample(self.headings[1:], 2)
        if name.startswith("spare"):
            w.remove_column(self.name, name)
            self.headings.remove(name)
            return
        if self.random.random() < 0.5:
            self.added += 1
            w.add_column(self.name, name := f"spare{self.added}", 0, after)
        else:
            w.move_column(self.name, name, after)
            self.headings.remove(name)
        self.headings.insert(self.headings.index(after) + 1, name)

    def check(self, name):
        total, watched = sum(r["a"] * r["b"] for r in self.records), self.watched
        rows = cells(name, results=True)[self.header :]
        assert rows[0][: len(self.headings)] == self.headings
        read = [dict(zip(self.headings, row, strict=False)) for row in rows[1:-1]]
        assert [[row[key] for key in ("id", "a", "b", "ab", "share")] for row in read] == approximately(
            [[*r.values(), r["a"] * r["b"], r["a"] * r["b"] / total] for r in self.records]
        )
        a, b = ([record[key] for record in self.records] for key in "ab")
        expected = [total, sum(a), watched["b"], watched["a"] * watched["b"], total, max(b)]
        assert cells(name, "Summary", results=True) == [expected]


def test_references_and_results_are_right_after_any_edits():
    # All in one test, since LibreOffice takes seconds to start.
    stories = [Story(seed) for seed in range(25)]
    ours = [all_functions(), edited_shop()]
    functions, judged_shop, *judged = recalculated([*ours, *(story.name for story in stories)])
    for story, name in zip(stories, judged, strict=True):
        story.check(story.name)
        story.check(name)
    results = [dict(row[4:6] for row in cells(name, results=True)) for name in (ours[0], functions)]
    assert results[0] == pytest.approx(results[1])
    assert cells(judged_shop, results=True) == approximately(cells("shop.xlsx", results=True))
    assert column(judged_shop, "B", "Summary", results=True) == [377.5, 160, 110, 14, 377.5]
    # And the other way round: a workbook as LibreOffice saves it.
    w.remove_rows(judged_shop, ("Item", "=", "Rope"))
    assert column(judged_shop, "B", "Summary", results=True) == [340, 160, 110, 14, 340]


@given(st.lists(st.sampled_from([*"\"'![]#:$(){},;%-^ \né", "A", "B2", "XFE1", "1", "SUM(", "#REF!"])).map("".join))
def test_any_text_is_split_without_loss_and_parsed_or_refused(text):
    assert joined(list(tokens(text))) == text
    with suppress(ValueError):
        parse(text)
