"""From Markdown to blocks. Text that was not meant as Markdown, such as a letter, must come out as it was typed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.tree import SyntaxTreeNode

from .blocks import Alignment, Block, Figure, Prose, ProseKind, StyledText, Tabular
from .figures import figures_in
from .files import WritingError, quoted

_ALIGNS: dict[object, Alignment] = {
    "text-align:left": "left",
    "text-align:center": "center",
    "text-align:right": "right",
}
_ADDRESS = re.compile(r"(https?|ftp|mailto|tel):.*|#.*|[^:]*\.[a-z]{2,4}(#.*)?", re.IGNORECASE)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        """Otherwise a line such as "[Name]: Ann" would be taken for the definition of a link, and vanish."""
        return bool(_ADDRESS.fullmatch(url))


def markdown_blocks(markdown: str, folder: Path = Path()) -> list[Block]:
    """Line breaks are kept, indented lines are not code, and <tags> are text. Pictures are looked for in `folder`."""
    parser = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("code")
    # Word's bullet, pasted as text, starts a list too.
    source = re.sub(r"(?m)^( *)•[ \t]+", r"\1- ", "\n".join(str(markdown).splitlines()))
    tree = SyntaxTreeNode(parser.parse(source))
    for row in (node for node in tree.walk() if node.type == "tr" and node.map):
        line = source.split("\n")[row.map[0] if row.map else 0].lstrip(" >")
        if any(cell.strip() for cell in escapedSplit(line.removeprefix("|"))[len(row.children) :]):
            raise WritingError(f"The table row {quoted(line)} has more cells than the header: write a | as \\|.")
    return list(_blocks(tree, folder, "body", 0))


def _blocks(parent: SyntaxTreeNode, folder: Path, kind: ProseKind, depth: int) -> Iterator[Block]:
    for node in parent.children:
        match node.type:
            case "heading":
                yield Prose(_spans(node), "heading", int(node.tag[1]))
            case "paragraph":
                if spans := _spans(node):
                    yield Prose(spans, kind, depth)
                yield from _figures(node, folder)
            case "fence":
                yield Prose([StyledText(node.content.rstrip("\n"), code=True)], "code", depth)
            case "blockquote":
                yield from _blocks(node, folder, "quote", depth)
            case "bullet_list" | "ordered_list":
                yield from _items(node, folder, depth + 1)
            case "table":
                rows = [row for section in node.children for row in section.children]
                aligns = [_ALIGNS.get(cell.attrs.get("style")) for cell in rows[0].children]
                yield Tabular.of([[_spans(cell, in_table=True) for cell in row.children] for row in rows], aligns)
            case "hr":
                yield "rule"


def _items(node: SyntaxTreeNode, folder: Path, depth: int) -> Iterator[Block]:
    written = [int(item.info or 0) for item in node.children]
    # "1. 1. 1." counts up, as in any Markdown. Other numbers are the writer's own: "3. May", "17. May".
    numbers = range(written[0], written[0] + len(written)) if len(set(written)) == 1 else written
    for number, item in zip(numbers, node.children, strict=True):
        blocks = list(_blocks(item, folder, "body", depth))
        first = blocks[0] if blocks else None
        spans = first.spans if isinstance(first, Prose) and first.kind == "body" else []
        yield Prose(spans, "number" if node.type == "ordered_list" else "bullet", depth, number)
        yield from blocks[bool(spans) :]


def _spans(node: SyntaxTreeNode, look: StyledText | None = None, *, in_table: bool = False) -> list[StyledText]:
    look, spans = look or StyledText(""), []
    for child in node.children:
        match child.type:
            case "text" if child.content:
                # <br> is the only way to break a line in a table's cell.
                spans.append(replace(look, text=re.sub(r"<br ?/?>", "\n", child.content)))
            case "softbreak" | "hardbreak":
                spans.append(replace(look, text="\n"))
            case "code_inline":
                spans.append(replace(look, text=child.content, code=True))
            case "image" if not in_table and not _is_remote(child):
                pass  # It becomes a block of its own.
            case _:
                inner = replace(
                    look,
                    bold=look.bold or child.type == "strong",
                    italic=look.italic or child.type == "em",
                    struck=look.struck or child.type == "s",
                    link=str(child.attrs.get("href") or child.attrs.get("src") or "") or look.link,
                )
                spans += _spans(child, inner, in_table=in_table)
    return spans


def _is_remote(image: SyntaxTreeNode) -> bool:
    """A picture on the web cannot be fetched, so its description becomes a link to it."""
    return "://" in str(image.attrs["src"])


def _figures(paragraph: SyntaxTreeNode, folder: Path) -> Iterator[Figure]:
    for image in paragraph.walk():
        if image.type == "image" and not _is_remote(image):
            path = folder / unquote(str(image.attrs["src"]))
            yield replace(figures_in(path)[0], description=image.content)
