"""A document's styles and list definitions. Ours are added only where it has none for the purpose."""

from collections.abc import Iterator

from .markup import NAMESPACES, Element, W, element, parse, value_at
from .package import WordPackage

INDENT = 360
"""Twentieths of a point, as are all of Word's lengths."""
_LINES = "".join(
    f'<w:{side} w:val="single" w:sz="4" w:space="0" w:color="A6A6A6"/>'
    for side in ("top", "left", "bottom", "right", "insideH", "insideV")
)
_OURS = {
    **{
        f"heading {level}": f'<w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="{320 if level == 1 else 240}" '
        f'w:after="80"/><w:outlineLvl w:val="{level - 1}"/></w:pPr><w:rPr><w:b/><w:sz w:val="{size}"/></w:rPr>'
        for level, size in enumerate((36, 28, 24, 22, 22, 22), 1)
    },
    "Normal": "",
    "List Paragraph": '<w:pPr><w:ind w:left="720"/><w:contextualSpacing/></w:pPr>',
    "Quote": '<w:pPr><w:ind w:left="720" w:right="720"/></w:pPr><w:rPr><w:i/></w:rPr>',
    "Hyperlink": '<w:rPr><w:color w:val="0563C1"/><w:u w:val="single"/></w:rPr>',
    "Table Grid": f'<w:tblPr><w:tblBorders>{_LINES}</w:tblBorders><w:tblCellMar><w:left w:w="108" w:type="dxa"/>'
    '<w:right w:w="108" w:type="dxa"/></w:tblCellMar></w:tblPr>',
}
_DEFAULTS = """<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/>\
<w:sz w:val="22"/></w:rPr></w:rPrDefault><w:pPrDefault><w:pPr><w:spacing w:after="160" w:line="264" w:lineRule="auto"/>\
</w:pPr></w:pPrDefault></w:docDefaults>"""
_A4 = """<w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1304" w:right="1304" w:bottom="1304" w:left="1304"
w:header="708" w:footer="708" w:gutter="0"/></w:sectPr>"""
# Without this, Word opens the file in the compatibility mode of 2007.
_CURRENT = """<w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word"
w:val="15"/></w:compat>"""


def new_document(name: str, *, landscape: bool = False) -> WordPackage:
    package = WordPackage.blank(name)
    package.body.append(section := parse(_A4))
    if landscape:
        section[0].attrib.update({W + "w": "16838", W + "h": "11906", W + "orient": "landscape"})
    package.shared("styles").append(parse(_DEFAULTS))
    package.shared("settings").append(parse(_CURRENT))
    style_id(package, "Normal")
    package.shared("styles")[-1].set(W + "default", "1")
    return package


def own_style(package: WordPackage, name: str) -> str | None:
    """The id of the style with this name. Names are English in the file, but ids are in the author's language."""
    named = (style for style in _styles(package) if (value_at(style, "w:name") or "").lower() == name.lower())
    return next((style.get(W + "styleId") for style in named), None)


def style_id(package: WordPackage, name: str) -> str:
    if own := own_style(package, name):
        return own
    kind = {"Hyperlink": "character", "Table Grid": "table"}.get(name, "paragraph")
    new = name.title().replace(" ", "")
    while any(style.get(W + "styleId") == new for style in _styles(package)):
        new += "1"
    normal = own_style(package, "Normal") if kind == "paragraph" else None
    style = parse(
        f'<w:style w:type="{kind}" w:styleId="{new}"><w:name w:val="{name}"/><w:qFormat/>{_OURS[name]}</w:style>'
    )
    if normal:
        style.insert(1, element("basedOn", val=normal))
    if normal and name.startswith("heading"):
        style.insert(2, element("next", val=normal))
    package.shared("styles").append(style)
    return new


def _styles(package: WordPackage) -> Iterator[Element]:
    for part in package.related("styles"):
        yield from package.tree(part).iterchildren(W + "style")


def lineage(package: WordPackage, owner: Element) -> list[Element]:
    """A paragraph or a run, then its style, then the styles that that one is based on."""
    chain, wanted = [owner], value_at(owner, "w:pPr/w:pStyle") or value_at(owner, "w:rPr/w:rStyle")
    while wanted:
        style = next((each for each in _styles(package) if each.get(W + "styleId") == wanted), None)
        if style is None or style in chain:
            break
        chain.append(style)
        wanted = value_at(style, "w:basedOn")
    return chain


def inherited(chain: list[Element], path: str) -> str | None:
    return next((value for owner in chain if (value := value_at(owner, path)) is not None), None)


def heading_level(package: WordPackage, paragraph: Element) -> int:
    """From 1, with a title counted as 1. Other paragraphs have 0."""
    chain = lineage(package, paragraph)
    if (inherited(chain, "w:name") or "").lower() in ("title", "subtitle"):
        return 1
    return (int(inherited(chain, "w:pPr/w:outlineLvl") or 9) + 1) % 10


def list_level(package: WordPackage, paragraph: Element) -> Element | None:
    """The definition of the bullet or number before this paragraph, if it has one."""
    chain = lineage(package, paragraph)
    number, level = inherited(chain, "w:pPr/w:numPr/w:numId"), inherited(chain, "w:pPr/w:numPr/w:ilvl")
    for part in package.related("numbering") if number else ():
        root = package.tree(part)
        shared = [
            value_at(each, "w:abstractNumId") for each in root.findall(W + "num") if each.get(W + "numId") == number
        ]
        for definition in root.iterfind("w:abstractNum", NAMESPACES):
            if definition.get(W + "abstractNumId") in shared:
                return next((each for each in definition if each.get(W + "ilvl") == (level or "0")), None)
    return None


def new_list(package: WordPackage, *, numbered: bool, start: int = 1) -> int:
    """Define a list that counts on its own, and return its number."""
    root = package.shared("numbering")
    shared, own = (
        1 + max((int(each.get(W + attribute, "0")) for each in root.findall(W + tag)), default=0)
        for tag, attribute in (("abstractNum", "abstractNumId"), ("num", "numId"))
    )
    levels = [
        element(
            "lvl",
            element("start", val=start),
            element("numFmt", val="decimal" if numbered else "bullet"),
            element("lvlText", val=f"%{level + 1}." if numbered else "•\u2013"[level % 2]),
            element("lvlJc", val="left"),
            element("pPr", element("ind", left=INDENT * (level + 2), hanging=INDENT)),
            ilvl=level,
        )
        for level in range(9)
    ]
    # All the definitions must come before all the lists that use them.
    place = sum(child.tag in (W + "numPicBullet", W + "abstractNum") for child in root)
    root.insert(place, element("abstractNum", *levels, abstractNumId=shared))
    root.insert(
        place + 1 + len(root.findall(W + "num")), element("num", element("abstractNumId", val=shared), numId=own)
    )
    return own
