"""From blocks to Word's paragraphs and tables, in the manner of the document that they go into."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy

from writing.blocks import Block, Figure, Prose, ProseKind, StyledText, Tabular, column_widths, plain

from .markup import NAMESPACES, WP, Element, W, element, parse, remove, run, set_property, signature, value_at
from .package import WordPackage
from .styles import INDENT, heading_level, list_level, new_list, style_id
from .text import runs_in, text_of

_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
_PICTURE = """<w:drawing xmlns:a="{ns}/main" xmlns:pic="{ns}/picture"><wp:inline><wp:extent {size}/>\
<wp:docPr id="{id}" name="Picture {id}"/><a:graphic><a:graphicData uri="{ns}/picture"><pic:pic><pic:nvPicPr>\
<pic:cNvPr id="0" name=""/><pic:cNvPicPr/></pic:nvPicPr><pic:blipFill><a:blip r:embed="{link}"/><a:stretch>\
<a:fillRect/></a:stretch></pic:blipFill><pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm>\
<a:prstGeom prst="rect"/></pic:spPr></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing>"""
_NOT_INHERITED = [W + name for name in ("sectPr", "pPrChange", "rPrChange", "pageBreakBefore", "framePr", "ins", "del")]
_EMPHASIS = [W + name for name in ("b", "bCs", "i", "iCs", "u", "strike", "highlight", "vanish", "vertAlign", "rStyle")]
_CHARACTER = 145  # The width of one, on the safe side: bold, in a wide font, at 11 points


class Composer:
    """Builds what goes after `anchor`, which is the element before the new ones, if there is one."""

    def __init__(self, package: WordPackage, anchor: Element | None) -> None:
        self._package = package
        self._anchor = anchor if anchor is not None and anchor.tag == W + "p" else None
        self._written = [each for each in package.body.iterchildren(W + "p") if text_of(each).strip()]
        prose = [each for each in self._written if self.kind_of(each) == ("body", 0)]
        in_cell = self._anchor is not None and self._anchor.getparent() is not package.body
        self._body = self._anchor if in_cell else _commonest(prose)
        self._lists: dict[tuple[str, int], tuple[int, int]] = {}
        """For each kind and depth, the list in use and the number of its last item."""

    def kind_of(self, paragraph: Element) -> tuple[ProseKind, int]:
        """As the `kind` and `level` of a block."""
        if level := heading_level(self._package, paragraph):
            return "heading", level
        if (marker := list_level(self._package, paragraph)) is None:
            return "body", 0
        return "bullet" if value_at(marker, "w:numFmt") == "bullet" else "number", int(marker.get(W + "ilvl", "0")) + 1

    def build(self, blocks: Sequence[Block]) -> list[Element]:
        built: list[Element] = []
        for block in blocks:
            if not isinstance(block, Prose) or not block.level or block.kind == "heading":
                self._anchor = None  # Its list, if it was in one, has ended.
            if isinstance(block, Prose):
                built.append(self._prose(block))
            elif isinstance(block, Tabular):
                # The empty paragraph keeps the table from joining the next, and may end a cell or the body.
                built += [self._table(block), element("p", element("pPr", element("spacing", after=0)))]
            elif isinstance(block, Figure):
                built.append(element("p", element("r", self._picture(block))))
            elif block == "rule":
                line = element("bottom", val="single", sz=6, space=1, color="A6A6A6")
                built.append(element("p", element("pPr", element("pBdr", line))))
            else:
                built.append(element("p", element("r", element("br", type="page"))))
        return built

    def _prose(self, block: Prose) -> Element:
        properties, look = manner(self._body)
        if block.kind == "heading":
            style = style_id(self._package, f"heading {block.level}")
            peer = _commonest([each for each in self._written if value_at(each, "w:pPr/w:pStyle") == style])
            properties, look = manner(peer, emphasis=True)
            set_property(properties, element("pStyle", val=style))
        elif block.kind in ("bullet", "number"):
            properties, look = self._item(block, look)
        elif block.kind == "quote":
            properties = element("pPr", element("pStyle", val=style_id(self._package, "Quote")))
        elif block.level:
            set_property(properties, element("ind", left=INDENT * (block.level + 1)))
        if block.kind == "code":
            set_property(properties, element("jc", val="left"))
        return element("p", *([properties] if len(properties) else []), *self._runs(block.spans, look))

    def _item(self, block: Prose, look: Element) -> tuple[Element, Element]:
        key = block.kind, block.level
        if self._anchor is not None and self.kind_of(self._anchor) == key:
            return manner(self._anchor)
        if block.kind == "bullet" and key not in self._lists:
            peer = _commonest([each for each in self._written if self.kind_of(each) == key])
            if peer is not None:
                return manner(peer)[0], look
        number, last = self._lists.get(key, (0, 0))
        if not number or (block.kind == "number" and block.number != last + 1):
            number = new_list(self._package, numbered=block.kind == "number", start=block.number)
        self._lists[key] = number, block.number
        place = element("numPr", element("ilvl", val=min(block.level, 9) - 1), element("numId", val=number))
        return element("pPr", element("pStyle", val=style_id(self._package, "List Paragraph")), place), look

    def _runs(self, spans: Sequence[StyledText], look: Element) -> list[Element]:
        runs = []
        for span in spans:
            own = deepcopy(look)
            for name, wanted in (("b", span.bold), ("i", span.italic), ("strike", span.struck)):
                if wanted:
                    set_property(own, element(name))
            if span.code:
                set_property(own, element("rFonts", ascii="Consolas", hAnsi="Consolas"))
            if span.link:
                remove(own.findall(W + "color"))
                set_property(own, element("rStyle", val=style_id(self._package, "Hyperlink")))
                link = parse(f'<w:hyperlink r:id="{self._package.relate("hyperlink", span.link, external=True)}"/>')
                link.append(run(span.text, own))
            runs.append(link if span.link else run(span.text, own))
        return runs

    def _table(self, block: Tabular) -> Element:
        columns = [[plain(row[column]) for row in block.rows] for column in range(len(block.aligns))]
        least = [max(len(word) for text in texts for word in ["abc", *text.split()]) + 2 for texts in columns]
        most = [max(low, *(len(text) + 2 for text in texts)) for low, texts in zip(least, columns, strict=True)]
        widths = [round(share * _CHARACTER) for share in column_widths(least, most, self._room() / _CHARACTER)]
        own = self._package.body.find("w:tbl/w:tblPr[w:tblStyle]", NAMESPACES)
        style = value_at(own, "w:tblStyle") or style_id(self._package, "Table Grid")
        properties = element("tblPr", element("tblStyle", val=style), element("tblW", w=5000, type="pct"))
        properties.extend(deepcopy(each) for each in ([] if own is None else own.findall(W + "tblBorders")))
        properties.append(element("tblLook", val="0420", firstRow=1, noVBand=1))
        table = element("tbl", properties, element("tblGrid", *(element("gridCol", w=width) for width in widths)))
        for number, cells in enumerate(block.rows):
            table.append(row := element("tr"))
            look = manner(self._body)[1]
            if number == 0:
                row.append(element("trPr", element("tblHeader")))
                set_property(look, element("b"))
            for spans, width, align in zip(cells, widths, block.aligns, strict=True):
                spacing = element("spacing", before=40, after=40, line=240, lineRule="auto")
                paragraph = element("p", element("pPr", spacing, element("jc", val=align)), *self._runs(spans, look))
                row.append(element("tc", element("tcPr", element("tcW", w=width, type="dxa")), paragraph))
        return table

    def _picture(self, figure: Figure) -> Element:
        package, room = self._package, self._room() / 20
        link = package.add_part("image", f"media/picture{{}}.{figure.format}", f"image/{figure.format}", figure.data)
        ids = [each.get("id", "0") for part in package.stories() for each in package.tree(part).iter(WP + "docPr")]
        width, height = (round(points * 12700) for points in figure.fitted(room, room * 1.3))
        number = max(map(int, ids), default=0) + len(package.related("image"))  # Those built here are not in yet.
        drawing = parse(_PICTURE.format(ns=_DRAWING, size=f'cx="{width}" cy="{height}"', id=number, link=link))
        next(drawing.iter(WP + "docPr")).set("descr", figure.description)
        return drawing

    def _room(self) -> float:
        """The width between the margins."""
        page, margins = (self._package.body.find(f"w:sectPr/w:{name}", NAMESPACES) for name in ("pgSz", "pgMar"))
        if page is None or margins is None:
            return 9000
        return float(page.get(W + "w", "11906")) - sum(float(margins.get(W + side, "0")) for side in ("left", "right"))


def _commonest(candidates: Sequence[Element]) -> Element | None:
    """A paragraph or run with the look that most of their text has."""
    lengths, firsts = Counter[str](), dict[str, Element]()
    for each in candidates:
        key = signature(each.find(W + "pPr" if each.tag == W + "p" else W + "rPr"))
        lengths[key] += len(text_of([each]))
        firsts.setdefault(key, each)
    return firsts[lengths.most_common(1)[0][0]] if firsts else None


def manner(paragraph: Element | None, *, emphasis: bool = False) -> tuple[Element, Element]:
    """Copies of a paragraph's properties and of its usual run's, without what belongs to it alone."""
    properties, look = element("pPr"), element("rPr")
    if paragraph is not None:
        usual = _commonest(list(runs_in(child for child in paragraph if child.tag != W + "hyperlink")))
        properties.extend(map(deepcopy, paragraph.iterfind("w:pPr/*", NAMESPACES)))
        look.extend(map(deepcopy, [] if usual is None else usual.iterfind("w:rPr/*", NAMESPACES)))
    remove([*properties.iter(*_NOT_INHERITED), *look.iter(*_NOT_INHERITED)])
    if not emphasis:
        remove(look.iter(*_EMPHASIS))
    return properties, look
