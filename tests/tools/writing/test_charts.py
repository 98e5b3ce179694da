import re
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from charts import chart
from matplotlib.figure import Figure
from PIL import Image
from writing.files import WritingError

SALES = (
    "Date,Region,Sales,Cost\n2024-03-01,North,30,1\n2024-01-15,South,5,2\n2024-01-15,North,10,3\n2024-02-01,South,7,4\n"
)


@pytest.fixture
def drawn(monkeypatch):
    """Draws a chart of SALES or of a frame, and returns its axes."""
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda figure, *a, **k: (figures.append(figure), save(figure, *a, **k)))
    Path("sales.csv").write_text(SALES)

    def draw(*arguments, table="sales.csv", **options):
        chart(table, "out/c.svg", *arguments, **options)
        return figures[-1].axes[0]

    return draw


def words():
    return [text.text for text in ElementTree.parse("out/c.svg").iterfind(".//{*}text")]


@pytest.mark.parametrize(
    ("y", "how", "heights", "label"),
    [
        ("sales", None, [40, 12], "Total Sales"),
        ("Sales", "average", [20, 6], "Mean Sales"),
        (None, None, [2, 2], "Count of rows"),
    ],
)
def test_bars_combine_rows_with_the_same_x_and_say_how(drawn, y, how, heights, label):
    axes = drawn("bar", "region", y, how=how)
    assert [bar.get_height() for bar in axes.patches] == heights
    assert {"North", "South", "Region", label} <= set(words())


def test_lines_run_in_order_of_date_with_a_legend(drawn):
    axes = drawn("line", "Date", "Sales", by="Region", title="From $5 to $30")
    assert [(line.get_label(), list(line.get_ydata())) for line in axes.lines] == [
        ("North", [10, 30]),
        ("South", [5, 7]),
    ]
    assert {"From $5 to $30", "Region", "North", "South", "Feb"} <= set(words())


def test_months_by_name_stay_in_the_tables_order(drawn):
    frame = pd.DataFrame({"Month": ["Jan", "Feb", "Mar"], "A": [1, None, 3], "_B": [4, 5, 6]})
    axes = drawn("line", "Month", ["A", "_B"], table=frame)
    assert [label.get_text() for label in axes.get_xticklabels()] == ["Jan", "Feb", "Mar"]
    assert axes.lines[0].get_xydata().tolist() == [[0, 1], [2, 3]]
    assert {"A", "_B"} <= set(words())


def test_a_fitted_line_leaves_out_what_is_no_number_and_says_so(drawn, capsys):
    frame = pd.DataFrame({"Dose": [0, 1, 2, 3, 4], "Signal": [1, 3, 2, 6, "OVRFLW"]})
    drawn("scatter", "Dose", "Signal", table=frame, fit=True)
    said = capsys.readouterr().out
    assert "1 value of Signal left out, such as 'OVRFLW'" in said
    assert "y = 1.4 x + 0.9, R² = 0.7000" in said


@pytest.mark.parametrize("values", [[0.1, 0.3, 0.7, 0.7], [5, 5, 5, 5], [0.5] * 4, [-3, 1e6, 2, 2]])
def test_a_histogram_counts_every_value(drawn, values):
    assert sum(bar.get_height() for bar in drawn("histogram", "v", table=pd.DataFrame({"v": values})).patches) == 4


def test_long_names_lie_beside_their_bars_without_touching(drawn):
    frame = pd.DataFrame({"Unit": [f"Department of rather long names, number {n}" for n in range(25)], "N": range(25)})
    axes = drawn("bar", "Unit", "N", table=frame)
    boxes = [label.get_window_extent() for label in axes.get_yticklabels()]
    assert (axes.get_ylabel(), [bar.get_width() for bar in axes.patches]) == ("Unit", list(range(25)))
    assert not any(box.count_overlaps(boxes[at + 1 :]) for at, box in enumerate(boxes))


def test_a_pie_gathers_its_smallest_slices(drawn):
    drawn("pie", "k", "v", table=pd.Series(range(1, 13), pd.Index(list("abcdefghijkl"), name="k"), name="v"))
    assert {"l: 12 (15.4%)", "3 others: 6 (7.7%)"} <= set(words())


def test_a_png_is_a_png():
    chart(pd.DataFrame({"a": [1, 2], "b": [3, 4]}), "c.png", "line", "a", "b")
    assert (Image.open("c.png").format, Image.open("c.png").size) == ("PNG", (1350, 825))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("c.gif", "bar", "k", "v"), "end it in .png or .svg"),
        (("c.png", "radar", "k", "v"), "choose from line, bar"),
        (("c.png", "bar", "k", "price"), "no column 'price': choose from k, v"),
        (("c.png", "bar", "v", "k"), "holds other things than numbers, such as '東'"),
        (("c.png", "scatter", "v"), "needs a column of numbers"),
        (("c.svg", "pie", "k", "v"), "is negative"),
        (("c.png", "bar", "k", "v"), "make an .svg file"),
    ],
)
def test_a_chart_that_would_mislead_is_refused(arguments, said):
    with pytest.raises(WritingError, match=re.escape(said)):
        chart(pd.DataFrame({"k": ["東", "b"], "v": [1, -2]}), *arguments)
    assert not list(Path().iterdir())
