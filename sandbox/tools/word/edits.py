"""Changes to the words of a document that exists."""

import re

from writing.files import Pathlike, WritingError, counted, quoted, save

from .fields import fields_in, marks_in
from .markup import MC, NAMESPACES, Element, R, W, remove
from .package import WordPackage
from .search import find_paragraphs, pattern_for, spans_of
from .text import all_paragraphs, change, splice, text_of

_UNTOUCHED = {"comments": "a comment", "chart": "a chart", "diagramData": "a diagram"}
_RANGE_MARKS = [W + name + end for name in ("bookmark", "commentRange", "perm") for end in ("Start", "End")]
_MUST_STAY = [W + "sectPr", W + "drawing", W + "pict", W + "object", W + "commentReference", MC + "AlternateContent"]


def replace(path: Pathlike, old: str, new: str) -> int:
    """Replace `old` in the body, tables, text boxes, links, headers, footers and notes. Returns how often.

    Letter case counts, and only whole words match. The formatting stays. With no match, the file is not written.
    """
    old, new = str(old), str(new)
    if not old:
        raise WritingError("No text to replace was given: say which words should go.")
    package, pattern, count = WordPackage.open(path), pattern_for(old), 0
    paragraphs = all_paragraphs(package)
    for paragraph in paragraphs:
        text = paragraph.text
        spans = [(start, end) for start, end in spans_of(pattern, text) if text[start:end] != new]
        count += len(spans)
        for copy in paragraph.copies if spans else ():
            _redirect_links(package, paragraph.part, copy, pattern, new)
            for start, end in reversed(spans):
                change(copy, start, end, new)
    left = [
        place
        for kind, place in _UNTOUCHED.items()
        if any(pattern.search("".join(map(str, package.tree(part).itertext()))) for part in package.related(kind))
    ]
    any_case = re.compile(pattern.pattern, re.IGNORECASE)
    similar = (match[0] for paragraph in paragraphs for match in any_case.finditer(paragraph.text))
    left += sorted({f"the spelling {quoted(each)}" for each in similar if not pattern.match(each) and each not in new})
    note = f" Left as it was: {', '.join(left)}." if left else ""
    if not count:
        print(f"Found no {quoted(old)} to replace in {path}.{note}")
        return 0
    package.require_editable()
    save(path, package.to_bytes())
    print(f"Replaced {quoted(old)} with {quoted(new)} {counted(count, 'time')} in {path}.{note}")
    return count


def _redirect_links(package: WordPackage, part: str, paragraph: Element, pattern: re.Pattern[str], new: str) -> None:
    """A link that shows its own address must lead to the address that it shows afterwards."""

    def redirected(address: str, shown: str) -> str:
        after = pattern.sub(lambda _: new, shown := shown.strip())
        return (
            address.replace(shown, after, 1) if all(re.fullmatch(r"\S+\.\S+", s) for s in (shown, after)) else address
        )

    for link in paragraph.iterchildren(W + "hyperlink"):
        for relationship in package.relationships(part):
            if relationship.get("Id") == link.get(R + "id"):
                relationship.set("Target", redirected(relationship.get("Target", ""), text_of(link)))
    for field in fields_in(paragraph):
        instruction = redirected(field.instruction, text_of(field.elements))
        if field.kind == "HYPERLINK" and instruction != field.instruction:
            if field.elements[0].tag == W + "fldSimple":
                field.elements[0].set(W + "instr", instruction)
            for number, code in enumerate(text for run in field.elements for text in run.iter(W + "instrText")):
                code.text = "" if number else instruction


def remove_paragraph(path: Pathlike, text: str) -> None:
    """Remove each paragraph that says exactly `text`, or else the only one that contains it.

    Its footnotes go with it. A picture, a comment or a page or section break in it stays.
    """
    package = WordPackage.open(path)
    package.require_editable()
    found = find_paragraphs(all_paragraphs(package), str(text), package.name)
    first = found[0].text
    for paragraph in found:
        for copy in paragraph.copies:
            drop_paragraph(package, copy)
    save(path, package.to_bytes())
    print(f"Removed {counted(len(found), 'paragraph')} from {path}: {quoted(first)}.")


def drop_paragraph(package: WordPackage, paragraph: Element) -> None:
    for kind in ("footnote", "endnote"):
        references = list(paragraph.iter(f"{W}{kind}Reference"))
        numbers = {reference.get(W + "id") for reference in references}
        for part in package.related(kind + "s"):
            remove(note for note in package.tree(part) if note.get(W + "id") in numbers)
        remove(references)
    for field in fields_in(paragraph):
        remove(field.elements)
    splice(paragraph, 0, len(text_of(paragraph)), "")
    before, after = (next(paragraph.itersiblings(W + "p", W + "tbl", preceding=way), None) for way in (True, False))
    # A cell, a header and the body must each end in a paragraph, and two tables with none between become one.
    needed = all(neighbour is None or neighbour.tag != W + "p" for neighbour in (before, after))
    has_break = paragraph.find(".//w:br", NAMESPACES) is not None
    if needed or has_break or any(map(marks_in, paragraph)) or next(paragraph.iter(*_MUST_STAY), None) is not None:
        remove(paragraph.findall("w:pPr/w:numPr", NAMESPACES))
        return
    for mark in list(paragraph.iter(*_RANGE_MARKS)):  # Its other end may be in another paragraph.
        paragraph.addprevious(mark)
    remove([paragraph])
