"""New words for whole paragraphs, as in a translation, with the old links, pictures and emphasis among them."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from writing.files import Pathlike, WritingError, counted, require_suffix, save

from .fields import fields_in, separate_runs
from .markup import Element, W, remove, run, signature
from .package import WordPackage, copy_suffix
from .search import pattern_for
from .text import all_paragraphs, change, runs_in, splice, text_of

_Place = tuple[int, int]
_LOSSES = {
    "emphasis": "bold, italic or other emphasis was dropped from {} whose words changed",
    "field": "{} that Word kept up to date became plain text",
    "link": "links were put on the nearest words in {}",
}


@dataclass
class _Stretch:
    """Children of a paragraph that stay together."""

    kind: Literal["emphasis", "link", "field", "object"]
    elements: list[Element]
    start: int
    text: str
    look: str | None = None
    place: _Place | None = None
    """Where it goes in the new text."""


def paragraphs(path: Pathlike) -> list[str]:
    """The text of each paragraph that has any: the body with its tables and text boxes, then headers and notes."""
    return [paragraph.text for paragraph in all_paragraphs(WordPackage.open(path))]


def rewrite(path: Pathlike, texts: Mapping[int, str], target: Pathlike | None = None) -> None:
    """Give new text to paragraphs, by their index in `paragraphs(path)`, in place or in a copy at `target`.

    Styles, pictures, footnotes and links stay. Emphasis stays on the words that are still there, and on a label
    before a colon.
    """
    package = WordPackage.open(path)
    package.require_editable()
    if target is not None and Path(target).suffix.lower() != Path(path).suffix.lower():
        require_suffix(target, copy_suffix(path))
        package.make_document()
    found, losses, changed = all_paragraphs(package), Counter[str](), 0
    for index, text in texts.items():
        if not str(index).isdecimal() or int(index) >= len(found):
            raise WritingError(f"{path} has no paragraph {index}: use an index from 0 to {len(found) - 1}.")
        paragraph = found[int(index)]
        if paragraph.text != str(text):
            changed += 1
            losses += _reword(paragraph.copies[0], str(text))
            for copy in paragraph.copies[1:]:
                _reword(copy, str(text))
    if changed or target is not None:
        save(target or path, package.to_bytes())
    notes = "".join(f"; {_LOSSES[kind].format(counted(count, 'passage'))}" for kind, count in sorted(losses.items()))
    print(f"Rewrote {changed} of {counted(len(found), 'paragraph')} of {path}{f' in {target}' * bool(target)}{notes}.")


def _reword(paragraph: Element, new: str) -> Counter[str]:
    old, stretches = text_of(paragraph), _stretches(paragraph)
    worded = [stretch for stretch in stretches if stretch.text]
    if len(worded) == 1:
        change(paragraph, 0, len(old), new)
        return Counter()
    lengths = Counter[str | None]()
    for stretch in worded:
        lengths[stretch.look] += len(stretch.text) if stretch.look else 0
    usual = lengths.most_common(1)[0][0]
    plain = [stretch for stretch in worded if stretch.look and stretch.look == usual]
    look = plain[0].elements[0].find(W + "rPr") if plain else None
    others = [stretch for stretch in stretches if stretch not in plain]
    losses = _find_places(others, old, new)
    remove(child for stretch in stretches for child in stretch.elements)
    position = 0
    for (start, end), stretch in sorted(((s.place, s) for s in others if s.place), key=lambda pair: pair[0]):
        if start > position:
            paragraph.append(run(new[position:start], look))
        paragraph.extend(stretch.elements)
        if stretch.text:
            (change if end > start else splice)(stretch.elements, 0, len(stretch.text), new[start:end])
        position = max(position, end)
    if new[position:]:
        paragraph.append(run(new[position:], look))
    return losses


def _stretches(paragraph: Element) -> list[_Stretch]:
    separate_runs(paragraph)
    remove(paragraph.findall(W + "proofErr"))
    fields = {field.elements[0]: field for field in fields_in(paragraph)}
    inside = {child for field in fields.values() for child in field.elements[1:]}
    found: list[_Stretch] = []
    position = 0
    for child in paragraph:
        if child.tag == W + "pPr" or child in inside:
            continue
        elements = fields[child].elements if child in fields else [child]
        stretch = _Stretch("object", elements, position, text_of(elements))
        position += len(stretch.text)
        if stretch.text and child in fields:
            stretch.kind = "link" if fields[child].kind == "HYPERLINK" else "field"
        elif stretch.text and child.tag in (W + "hyperlink", W + "sdt"):
            stretch.kind = "link"
        elif stretch.text:
            stretch.kind = "emphasis"
            stretch.look = signature(child.find(W + "rPr")) if child.tag == W + "r" else None
        if found and stretch.look and stretch.look == found[-1].look:
            found[-1].elements.append(child)
            found[-1].text += stretch.text
        else:
            found.append(stretch)
    return found


def _find_places(stretches: list[_Stretch], old: str, new: str) -> Counter[str]:
    """Set each stretch's place in the new text, and count those that found no exact one."""
    taken: list[_Place] = []
    losses = Counter[str]()

    def settle(stretch: _Stretch, places: list[_Place]) -> None:
        free = [(start, end) for start, end in places if not any(start < b and a < end for a, b in taken)]
        expected = stretch.start * len(new) / len(old)
        stretch.place = min(free, key=lambda place: abs(place[0] - expected), default=None)
        taken.extend([stretch.place] if stretch.place else [])

    for stretch in stretches:
        if words := stretch.text.strip():
            settle(stretch, [match.span() for match in pattern_for(words).finditer(new)] or _label(stretch, old, new))
    for stretch in stretches:
        if stretch.place is None and stretch.text.strip():
            losses[stretch.kind] += 1
        if stretch.place is None and stretch.kind == "link":
            word = r"\w(?:\S*\w)?"
            several = rf"(?<!\S)(?=({word}(?: {word}){{0,{max(len(stretch.text.split()) - 1, 0)}}}))"
            settle(stretch, [match.span(1) for match in re.finditer(several, new)] or [(0, len(new))])
    for stretch in stretches:
        if stretch.place is None and (not stretch.text or _holds_object(stretch)):
            settle(stretch, [(gap, gap) for gap in _gaps(stretch.start, old, new)])
            stretch.place = stretch.place or (len(new), len(new))
    return losses


def _label(stretch: _Stretch, old: str, new: str) -> list[_Place]:
    """A paragraph that opened with "Note:" in bold has its new label in bold."""
    if stretch.start or stretch.kind != "emphasis" or ":" not in old or ":" not in new:
        return []
    label = stretch.text.strip()
    return [(0, new.index(":") + label.endswith(":"))] if label.rstrip(" :") == old.partition(":")[0].strip() else []


def _holds_object(stretch: _Stretch) -> bool:
    kinds = [W + name for name in ("drawing", "pict", "object", "footnoteReference", "endnoteReference")]
    return any(next(each.iter(*kinds), None) is not None for each in runs_in(stretch.elements))


def _gaps(position: int, old: str, new: str) -> list[int]:
    """Where something with no text may go. A footnote mark that closed a sentence still closes one."""
    if position in (0, len(old)):
        return [len(new) if position else 0]
    closing = r"(?<=[.!?])(?!\S)" if old[position - 1] in ".!?" else r"(?<=\w)(?!\w)"
    return [match.start() for match in re.finditer(closing, new)]
