"""New documents, and new content in one that exists."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from writing.blocks import Block, Prose, Tabular, summary
from writing.files import Pathlike, WritingError, not_carried, quoted, require_suffix, same_file, save, save_as
from writing.markdown import markdown_blocks

from .extending import move_section_end
from .layout import Composer
from .markup import NAMESPACES, Element, W, element
from .package import WordPackage
from .search import find_paragraphs
from .styles import new_document
from .text import all_paragraphs, text_of

_MOST_UPRIGHT_COLUMNS = 7
_MAX_COLUMNS = 63  # Word's own limit


def create(path: Pathlike, markdown: str) -> None:
    """Make an A4 document from Markdown: headings, lists, emphasis, links, tables and pictures. Lines stay lines."""
    require_suffix(path, ".docx")
    blocks = markdown_blocks(markdown)
    print(f"Wrote {save_as(path, docx_from(blocks))}: {summary(blocks)}.")


def docx_from(blocks: Sequence[Block]) -> bytes:
    columns = max((len(block.aligns) for block in blocks if isinstance(block, Tabular)), default=0)
    if columns > _MAX_COLUMNS:
        raise WritingError(f"A table in Word has at most {_MAX_COLUMNS} columns, not {columns}: choose fewer.")
    package = new_document("The new document", landscape=columns > _MOST_UPRIGHT_COLUMNS)
    package.body[:0] = Composer(package, None).build(blocks) or [element("p")]
    return package.to_bytes()


def append(path: Pathlike, markdown: str) -> None:
    """Add Markdown at the end, in the document's own styles. List items continue a list that it ends with."""
    _append(path, _content(markdown))


def append_file(path: Pathlike, source: Pathlike) -> None:
    """Add the headings, paragraphs and tables of another document or text at the end."""
    from conversion import content

    if same_file(Path(path), Path(source)):
        raise WritingError(f"{path} would be added to itself: name another source.")
    is_text = Path(source).suffix.lower() in (".txt", ".md")
    found = (content.of_text if is_text else content.of_document)(Path(source))
    _append(path, found.blocks, not_carried(found.losses))


def _append(path: Pathlike, blocks: list[Block], remark: str = "") -> None:
    package = WordPackage.open(path)
    package.require_editable()
    content = [child for child in package.body if child.tag != W + "sectPr"]
    # Empty paragraphs at the end stay at the end, but for one that parts a table from the new text.
    while content and _is_empty(content[-1]) and (len(content) == 1 or content[-2].tag != W + "tbl"):
        content.pop()
    added = Composer(package, content[-1] if content else None).build(blocks)
    package.body[len(content) : len(content)] = added
    save(path, package.to_bytes())
    print(f"Added {summary(blocks)} to the end of {path}.{remark}")


def insert_after(path: Pathlike, text: str, markdown: str) -> None:
    """Add Markdown after the one paragraph of the body that says `text`, in the document's own styles.

    After a list item, plain paragraphs become items of that list, as they do in Word.
    """
    package, blocks = WordPackage.open(path), _content(markdown)
    package.require_editable()
    found = find_paragraphs(
        [each for each in all_paragraphs(package) if each.part == package.main], str(text), str(path)
    )
    if len(found) > 1:
        raise WritingError(f"{len(found)} paragraphs of {path} say {quoted(text)}: name one that is there only once.")
    for anchor in found[0].copies:
        composer = Composer(package, anchor)
        kind, level = composer.kind_of(anchor)
        if kind in ("bullet", "number") and all(isinstance(each, Prose) and each.kind == "body" for each in blocks):
            blocks = [replace(each, kind=kind, level=level) for each in blocks if isinstance(each, Prose)]
        added = composer.build(blocks)
        for each in reversed(added):
            anchor.addnext(each)
        move_section_end(anchor, added[-1])
    save(path, package.to_bytes())
    print(f"Added {summary(blocks)} to {path}, after {quoted(found[0].text)}.")


def _content(markdown: str) -> list[Block]:
    if not (blocks := markdown_blocks(markdown)):
        raise WritingError("The text to add is empty: say what should be added.")
    return blocks


def _is_empty(child: Element) -> bool:
    bare = {W + name for name in ("p", "pPr", "r", "t", "bookmarkStart", "bookmarkEnd")}
    properties = set(child.iterfind(".//w:pPr//*", NAMESPACES)) | set(child.iterfind(".//w:rPr", NAMESPACES))
    properties |= set(child.iterfind(".//w:rPr//*", NAMESPACES))
    unseen = all(each.tag in bare or (each in properties and each.tag != W + "sectPr") for each in child.iter())
    return child.tag == W + "p" and unseen and not text_of(child).strip()
