"""The places in a template that a mail merge fills in."""

import re
from dataclasses import dataclass, replace

from writing.files import WritingError

from .fields import WordField, fields_in, separate_runs
from .markup import Element, W
from .package import WordPackage
from .text import text_of

_NAME = r"\s*([^\W\d_][^{}\[\]<>«»\n\t]{0,59}?)\s*"
# French puts spaces inside its quotation marks, and Word puts none around a merge field's name.
_STYLES = (rf"\{{\{{{_NAME}\}}\}}", rf"\{{{_NAME}\}}", rf"<<{_NAME}>>", rf"«(?!\s){_NAME}»", rf"\[{_NAME}\]")
PLACEHOLDER = re.compile("|".join(_STYLES))
_MERGE_FIELD = re.compile(r'\s*MERGEFIELD\s+(?:"([^"]*)"|([^\s\\]+))(.*)', re.IGNORECASE | re.DOTALL)
_WORDS_OWN = ("ADDRESSBLOCK", "GREETINGLINE", "NEXT", "NEXTIF", "SKIPIF")


@dataclass(frozen=True)
class Slot:
    name: str
    paragraph: Element
    place: tuple[int, int] | WordField
    switches: str = ""
    doubtful: bool = False
    """It may as well be the template's own words, as "[sic]" is."""


def name_in(match: re.Match[str]) -> str:
    return " ".join(match[match.lastindex or 0].split())


def slots_of(package: WordPackage) -> list[Slot]:
    """In reading order, apart from the merge fields of a paragraph, which come after its typed placeholders."""
    slots = []
    for paragraph in (each for part in package.stories() for each in package.tree(part).iter(W + "p")):
        merged = _merge_fields(paragraph, package.name)
        shown = {text_of(slot.place.elements) for slot in merged if isinstance(slot.place, WordField)}
        for match in PLACEHOLDER.finditer(text_of(paragraph)):
            if match[0] not in shown:
                slots.append(Slot(name_in(match), paragraph, match.span(), doubtful=match[0][0] in "[«"))
        slots += merged
    if all(slot.doubtful for slot in slots):  # Then those are this template's way to mark a placeholder.
        return [replace(slot, doubtful=len(slot.name) < 2) for slot in slots]
    return [replace(slot, doubtful=slot.doubtful and not slot.name[0].isupper()) for slot in slots]


def _merge_fields(paragraph: Element, name: str) -> list[Slot]:
    slots = []
    for parent in paragraph.iter(W + "p", W + "hyperlink", W + "ins", W + "sdtContent", W + "smartTag"):
        if (parent if parent.tag == W + "p" else next(parent.iterancestors(W + "p"))) is not paragraph:
            continue
        if parent.find(f"{W}r/{W}fldChar") is not None:
            separate_runs(parent)
        for field in fields_in(parent):
            if found := _MERGE_FIELD.fullmatch(field.instruction):
                slots.append(Slot(found[1] or found[2], paragraph, field, found[3]))
            elif field.kind in _WORDS_OWN or "MERGEFIELD" in field.instruction.upper():
                raise WritingError(
                    f"{name} has a field, {field.kind}, that only Word can work out: use plain merge fields instead."
                )
    return slots
