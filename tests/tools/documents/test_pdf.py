import pypdf
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from reportlab import platypus
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas

from tests.tools.documents.samples import FONT, STYLE, drawn

INVOICE = [
    *[(50, 60, "Müller & Söhne GmbH"), (350, 60, "Invoice no:"), (-545, 60, "R-2031")],
    *[(50, 74, "Hauptstraße 5"), (350, 74, "Date"), (-545, 74, "03.02.2025")],
    *[(50, 150, "Item"), (300, 150, "Qty"), (-460, 150, "Price"), (-545, 150, "Amount")],
    *[(50, 168, "Pump seal"), (-350, 168, "2"), (-460, 168, "12.50"), (-545, 168, "25.00")],
    (50, 180, "with spring"),
    *[(50, 198, "Delivery"), (-545, 198, "1,004.90")],
    *[(-460, 216, "Total"), (-545, 216, "1,029.90")],
    (50, 234, "Thank you"),
]
ITEMS = [
    ["Item", "Qty", "Price", "Amount"],
    ["Pump seal with spring", "2", "12.50", "25.00"],
    ["Delivery", "", "", "1,004.90"],
    ["", "", "Total", "1,029.90"],
]
PROSE = [
    f"Paragraph {name} says that the pump must be drained before the first frost, and that its seals, which wear "
    "quickly in hard water, are to be changed by a fitter in every second year of its service."
    for name in ("one", "two", "three", "four")
]
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]


def test_a_label_and_its_value_are_on_one_line_in_whatever_order_they_were_drawn(documents):
    (page,) = documents.read(drawn("a.pdf", sorted(INVOICE, reverse=True))).pages
    assert page.label == "page 1"
    assert page.text.splitlines() == [
        "Müller & Söhne GmbH | Invoice no: R-2031",
        "Hauptstraße 5 | Date | 03.02.2025",
        "Item | Qty | Price | Amount",
        "Pump seal with spring | 2 | 12.50 | 25.00",
        "Delivery |  |  | 1,004.90",
        " |  | Total | 1,029.90",
        "Thank you",
    ]
    assert documents.tables("a.pdf") == [ITEMS]


def test_dots_that_lead_to_a_number_part_two_cells(documents):
    lines = [(50, 60, f"Care of the pump{' .' * 30} 9"), (50, 72, f"frost{'.' * 70}12")]
    assert documents.read(drawn("a.pdf", lines)).text == "Care of the pump | 9\nfrost | 12"


def test_a_page_on_its_side_reads_the_same(documents):
    writer = pypdf.PdfWriter()
    sideways = pypdf.Transformation().rotate(90).translate(842, 0)
    writer.add_blank_page(842, 595).merge_transformed_page(pypdf.PdfReader(drawn("a.pdf", INVOICE)).pages[0], sideways)
    writer.write("b.pdf")
    assert documents.read("b.pdf").text == documents.read("a.pdf").text


def test_a_watermark_does_not_break_up_lines(documents):
    canvas = Canvas("a.pdf")
    canvas.drawString(50, 400, "The total is 45 euros")
    canvas.rotate(45)
    canvas.drawString(330, 210, "DRAFT")
    canvas.save()
    assert documents.read("a.pdf").text == "The total is 45 euros\nDRAFT"


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_prose_is_read_column_by_column_with_a_paragraph_on_each_line(documents, columns):
    width = 540 / columns
    frames = [platypus.Frame(25 + width * place, 650, width, 130 + 60 * (columns == 1)) for place in range(columns)]
    story = []
    for place, text in enumerate(PROSE[: max(columns, 2)]):
        story += [platypus.FrameBreak()] * (0 < place < columns) + [platypus.Paragraph(text, STYLE)]
    platypus.BaseDocTemplate("a.pdf", pageTemplates=[platypus.PageTemplate(frames=frames)]).build(story)
    assert documents.read("a.pdf").text.splitlines() == PROSE[: max(columns, 2)]


def test_a_grid_keeps_wrapped_cells_whole_and_runs_over_pages(documents):
    rows = [["Part", "Remark", "Stock"], *([f"P{n}", f"Fits Model {n} And Most Older Ones", f"{n}"] for n in range(40))]
    cells = [[platypus.Paragraph(text, STYLE) for text in row] for row in rows]
    platypus.SimpleDocTemplate("a.pdf").build([platypus.Table(cells, [40, 110, 45], style=GRID, repeatRows=1)])
    assert documents.read("a.pdf").page_count == 2
    assert documents.tables("a.pdf") == [rows]


def test_items_with_no_lines_between_them_are_rows_of_their_own(documents):
    rows = [["Item", "Amount"], ["Seal", "25.00"], ["Valve", "7.10"], ["Hose", "3.00"]]
    lines = [("BOX", (0, 0), (-1, -1), 1, "black"), ("LINEAFTER", (0, 0), (0, -1), 1, "black")]
    style = [*lines, ("LINEBELOW", (0, 0), (-1, 0), 1, "black"), ("FONT", (0, 0), (-1, -1), FONT)]
    platypus.SimpleDocTemplate("a.pdf").build([platypus.Table(rows, style=style)])
    assert documents.tables("a.pdf") == [rows]


def test_form_fields_are_read_beside_their_labels_and_by_name(documents):
    canvas = Canvas("a.pdf")
    canvas.drawString(50, 705, "Surname:")
    canvas.acroForm.textfield(name="surname", value="Núñez", x=120, y=700, height=18)
    canvas.drawString(70, 655, "Member")
    canvas.acroForm.checkbox(name="member", checked=True, x=50, y=652, size=14)
    canvas.acroForm.checkbox(name="c2", tooltip="Newsletter", x=50, y=602, size=14)
    canvas.save()
    assert documents.read("a.pdf").text.splitlines() == [
        *["Surname: Núñez", "☒ Member", "☐"],
        *["Form field surname: Núñez", "Form field member: Yes", "Form field Newsletter: Off"],
    ]


def test_some_pages_can_be_read_alone(documents):
    drawn("a.PDF", *([(50, 50, f"Text {number}")] for number in range(1, 6)))
    part = documents.read("a.PDF", first_page=2, max_pages=2)
    assert [(page.label, page.text) for page in part.pages] == [("page 2", "Text 2"), ("page 3", "Text 3")]
    assert (part.page_count, part.notes) == (5, ["Only 2 of its 5 pages were read."])


def test_only_a_password_for_opening_locks_a_file(documents):
    drawn("open.pdf", [(50, 50, "Statement")], encrypt=StandardEncryption("", "owner", canModify=0))
    assert documents.read("open.pdf").text == "Statement"
    with pytest.raises(documents.DocumentError, match=r"^shut\.pdf is locked with a password: save a copy"):
        documents.read(drawn("shut.pdf", [(50, 50, "Statement")], encrypt="secret"))


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 12), st.integers(1, 4), st.booleans()), max_size=40),
    st.lists(st.tuples(st.booleans(), st.integers(0, 6), st.integers(0, 2), st.integers(3, 6)), max_size=12),
)
def test_no_layout_loses_or_repeats_a_word(tool, places, lines):
    span, rule = tool("documents.spans").Span, tool("documents.ruled").Rule
    words = [
        span(
            f"({n})" * 3 if is_number else f"w({n})" + "x" * 10 * width,
            x * 50,
            y * 12,
            (x + width) * 50 - 20,
            y * 12 + 10,
        )
        for n, (x, y, width, is_number) in enumerate(places, 100)
    ]
    rules = [rule(across, at * 40 - 5, start * 40 - 5, end * 40 - 5) for across, at, start, end in lines]
    text = "\n".join(block.text for block in tool("documents.layout").arrange(words, rules))
    assert [text.count(word.text) for word in words] == [1] * len(words)
