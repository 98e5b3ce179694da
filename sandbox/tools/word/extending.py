"""One more item in a list, or one more row in a table, that a document has already."""

from collections.abc import Mapping
from copy import deepcopy

from writing.blocks import Prose
from writing.files import Pathlike, WritingError, quoted, save
from writing.markdown import markdown_blocks

from .layout import Composer, manner
from .markup import NAMESPACES, Element, W, element, remove, run
from .package import WordPackage
from .styles import heading_level, list_level
from .text import text_of

_LONGEST_NAME = 80


def lists(path: Pathlike) -> list[str]:
    """The name of each list in the body. That is the text above it, or its first item if there is none."""
    return list(_lists(WordPackage.open(path)))


def add_to_list(path: Pathlike, under: str, text: str) -> None:
    """Add an item, in Markdown, to the end of the list of that name, at the depth of its first."""
    package = WordPackage.open(path)
    package.require_editable()
    if not (items := (found := _lists(package)).get(under)):
        raise WritingError(f"{path} has no list under {quoted(under)}: it has {_named(found)}.")
    composer = Composer(package, items[0])
    kind, level = composer.kind_of(items[0])
    blocks = [Prose(block.spans, kind, level) for block in markdown_blocks(text) if isinstance(block, Prose)]
    if not blocks:
        raise WritingError("The text to add is empty: say what should be added.")
    added = composer.build(blocks)
    for item in reversed(added):
        items[-1].addnext(item)
    move_section_end(items[-1], added[-1])
    save(path, package.to_bytes())
    print(f"Added {quoted(text)} to the list under {quoted(under)} in {path}.")


def move_section_end(old_last: Element, new_last: Element) -> None:
    """A section's last paragraph holds its page set-up, so text after it would land in the next section."""
    for section in old_last.findall("w:pPr/w:sectPr", NAMESPACES):
        if new_last[0].tag != W + "pPr":
            new_last.insert(0, element("pPr"))
        new_last[0].append(section)


def table_headings(path: Pathlike) -> list[list[str]]:
    """The first row of each table in the body that has a different text in every cell there."""
    return [list(headings) for headings, _ in _tables(WordPackage.open(path))]


def add_row(path: Pathlike, values: Mapping[str, object]) -> None:
    """Add `{heading: value}` to the one table with those headings, in the look of its last full row, and below it."""
    package = WordPackage.open(path)
    package.require_editable()
    tables = _tables(package)
    fitting = [(headings, rows) for headings, rows in tables if values and {*values} <= {*headings}]
    if len(fitting) != 1:
        there = _named(dict.fromkeys(" | ".join(headings) for headings, _ in tables))
        raise WritingError(f"{len(fitting)} tables of {path} have the headings {list(values)}: it has {there}.")
    headings, rows = fitting[0]
    last = next(row for row in reversed(rows) if len(row.findall(W + "tc")) == len(headings))
    row = element("tr", *map(deepcopy, last.iterchildren(W + "tblPrEx", W + "trPr")))
    for heading, above in zip(headings, last.iterchildren(W + "tc"), strict=True):
        properties, look = manner(above.find(W + "p"), emphasis=last is not rows[0])
        paragraph = element("p", properties, run(str(values.get(heading, "")), look))
        row.append(element("tc", *map(deepcopy, above.iterchildren(W + "tcPr")), paragraph))
    remove(row.iter(W + "tblHeader", W + "vMerge", W + "ins", W + "del", *[W + "shd"] * (last is rows[0])))
    last.addnext(row)
    save(path, package.to_bytes())
    print(f"Added a row to the table {quoted(' | '.join(headings))} in {path}.")


def _lists(package: WordPackage) -> dict[str, list[Element]]:
    found: dict[str, list[Element]] = {}
    above, items = "", list[Element]()
    for child in package.body.iterchildren(W + "p", W + "tbl"):
        text = " ".join(text_of(child).split())[:_LONGEST_NAME] if child.tag == W + "p" else ""
        if child.tag == W + "p" and list_level(package, child) is not None and not heading_level(package, child):
            if not items:
                name = above or text
                found[f"{name} ({len(found) + 1})" if name in found else name] = items
            items.append(child)
        elif text or child.tag == W + "tbl":
            above, items = text, []
    return found


def _tables(package: WordPackage) -> list[tuple[list[str], list[Element]]]:
    tables = [rows for table in package.body.iterchildren(W + "tbl") if (rows := table.findall(W + "tr"))]
    firsts = [[_cell_text(cell) for cell in rows[0].iterchildren(W + "tc")] for rows in tables]
    pairs = zip(firsts, tables, strict=True)
    return [(first, rows) for first, rows in pairs if all(first) and len({*first}) == len(first) > 1]


def _cell_text(cell: Element) -> str:
    return " ".join(" ".join(map(text_of, cell.iterchildren(W + "p"))).split())


def _named(names: Mapping[str, object]) -> str:
    return ", ".join(map(quoted, names)) or "none"
