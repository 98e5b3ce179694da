"""Small helpers for WordprocessingML, the XML inside a Word file."""

import re
from collections.abc import Iterable
from copy import deepcopy

from lxml import etree

Element = etree._Element
NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "wp": "http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing",
}
W, R, MC, WP = (f"{{{name}}}" for name in NAMESPACES.values())
_NOT_IN_XML = re.compile("[\0-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Word calls a file damaged when properties are out of the order that the standard gives.
_ORDER = {
    W + "rPr": "rStyle rFonts b bCs i iCs caps smallCaps strike",
    W + "pPr": """pStyle keepNext keepLines pageBreakBefore framePr widowControl numPr suppressLineNumbers pBdr shd
        tabs suppressAutoHyphens kinsoku wordWrap overflowPunct topLinePunct autoSpaceDE autoSpaceDN bidi
        adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap jc""",
}


def element(name: str, *children: Element, **attributes: object) -> Element:
    made = etree.Element(W + name, {W + key: str(value) for key, value in attributes.items()}, {"w": NAMESPACES["w"]})
    made.extend(children)
    return made


def parse(fragment: str) -> Element:
    """One element of our own, written with the usual prefixes."""
    declared = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    return deepcopy(etree.fromstring(f"<fragment {declared}>{fragment}</fragment>")[0])


def value_at(parent: Element | None, path: str) -> str | None:
    found = None if parent is None else parent.find(path, NAMESPACES)
    return None if found is None else found.get(W + "val", "")


def set_property(properties: Element, setting: Element) -> None:
    order = [W + name for name in _ORDER[str(properties.tag)].split()]
    earlier = order[: order.index(str(setting.tag))]
    remove(properties.findall(str(setting.tag)))
    properties.insert(sum(child.tag in earlier for child in properties), setting)


def remove(elements: Iterable[Element]) -> None:
    for unwanted in list(elements):
        if (parent := unwanted.getparent()) is not None:
            parent.remove(unwanted)


def run_content(text: str) -> list[Element]:
    """What goes in a run to show this text. Line breaks and tabs are elements of their own."""
    content = []
    for piece in filter(None, re.split(r"([\n\t])", _NOT_IN_XML.sub("", re.sub("\r\n|[\r\v\f]", "\n", text)))):
        content.append(made := element({"\n": "br", "\t": "tab"}.get(piece, "t")))
        if made.tag == W + "t":
            made.text = piece
            made.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    return content


def run(text: str, look: Element | None) -> Element:
    """`look` is the w:rPr of a run to imitate."""
    return element("r", *([] if look is None or not len(look) else [deepcopy(look)]), *run_content(text))


def signature(properties: Element | None) -> str:
    """The same for properties that look the same. Spelling languages and tracked changes do not show."""
    unseen = {W + name for name in ("lang", "noProof", "rPr", "rPrChange", "pPrChange", "sectPr")}
    shown = [] if properties is None else [child for child in properties if child.tag not in unseen]
    return repr([(inner.tag, sorted(inner.items())) for child in shown for inner in child.iter()])
