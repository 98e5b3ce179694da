"""PDF, through PDFium: the words and drawn lines of each page with their places, form fields, and OCR for scans."""

import cmath
import ctypes
import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from .content import Block, FormatError, Page, Reading, page, paragraph
from .layout import arrange
from .ruled import Rule
from .spans import Span

_Box = tuple[float, float, float, float]
# A page is a scan if pictures cover this share of it, and it has no more letters than a scanner's stamp.
_SCAN_SHARE, _STAMP = 0.25, 100
_OCR_DPI = 220
_MOST_OBJECTS, _MOST_CORNERS = 20_000, 2000
_THIN = 3.0
# PDFium's marks for a hyphen at the end of a line, Word's bullets, and the ligatures, which no search would match.
_SPELLING = {2: "-", 0xFFFE: "-", 0xAD: "-", 0xF0B7: "•", 0xF0A7: "•"} | {
    code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)
}


def pages(path: Path, reading: Reading) -> Iterator[Page]:
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise FormatError("is locked with a password: save a copy without one") from None
        raise
    with closing(document):
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            raise FormatError("is a form that only Adobe's programs can show: print it to a new PDF from one of them")
        if document.get_formtype() != raw.FORMTYPE_NONE:
            document.init_forms(raw.FPDF_FORMFILLINFO(version=1))
        for number in reading.numbers(len(document)):
            with closing(document[number - 1]) as sheet:
                yield page(f"page {number}", _blocks(sheet, document.formenv, number, reading))


def _blocks(sheet: Any, form: Any, number: int, reading: Reading) -> list[Block]:
    with closing(sheet.get_textpage()) as text:
        words = _words(text.raw)
    letters = "".join(word.text for turned in words.values() for word in turned)
    # A font that does not say what its shapes mean gives control characters and private codes.
    legible = sum(map(str.isprintable, letters))
    objects = list(islice(sheet.get_objects([raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE]), _MOST_OBJECTS))
    remarks = []
    for shown, box, remark in _annotations(sheet, form):
        words[0] += [_span(shown, box, 0)] if shown else []
        remarks.append(paragraph(remark))
    is_garbled = legible < len(letters) * 0.7
    if is_garbled or (legible < _STAMP and _is_picture(sheet, objects, legible)):
        seen = _recognised(sheet) if reading.ocr else []
        # A title on a photo is exact as it is, and OCR finds no more than that.
        is_better = is_garbled or sum(len(block.text.replace(" ", "")) for block in seen) > 1.5 * legible
        if is_better or not reading.ocr:
            reading.scans.append(number)
        if is_better:
            return [*seen, *remarks]
    blocks: list[Block] = []
    paths = [one for one in objects if one.type == raw.FPDF_PAGEOBJ_PATH]
    # Text at another angle than most, such as a watermark, comes after the rest.
    for angle in sorted(words, key=lambda angle: -len(words[angle])):
        blocks += arrange(words[angle], [] if blocks else [rule for path in paths for rule in _rules(path, angle)])
    return [*blocks, *remarks]


def _is_picture(sheet: Any, objects: list[Any], letters: int) -> bool:
    """Without any letters, a small picture or many curves may be text too."""
    boxes = [_bounds(one) for one in objects if one.type == raw.FPDF_PAGEOBJ_IMAGE]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > _SCAN_SHARE * math.prod(sheet.get_size()) or (objects and not letters))


def _recognised(sheet: Any) -> list[Block]:
    from .ocr import LONGEST_SIDE, recognise

    return recognise(sheet.render(min(_OCR_DPI / 72, LONGEST_SIDE / max(sheet.get_size()))).to_pil().convert("RGB"))


def _words(text: Any) -> dict[int, list[Span]]:
    """By the angle of their line, in degrees."""
    words: dict[int, list[Span]] = defaultdict(list)
    box, angle, is_open = raw.FS_RECTF(), 0, False
    for index in range(raw.FPDFText_CountChars(text)):
        code = raw.FPDFText_GetUnicode(text, index)
        letter = _SPELLING.get(code) or chr(code if code <= 0x10FFFF else 0)
        if letter.isspace():
            is_open = False
            continue
        raw.FPDFText_GetLooseCharBox(text, index, box)
        if not is_open:
            angle = _angle(text, index)
        span = _span(letter, (box.left, box.bottom, box.right, box.top), angle)
        if is_open and _touches(last := words[angle][-1], span):
            words[angle][-1] = last.joined(span, "")
        else:
            words[angle].append(span)
        is_open = True
    return words


def _angle(text: Any, index: int) -> int:
    """Of the baseline, which a slanted font does not change. Rounded, since the text laid over a scan is askew."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, index, matrix)
    sign = math.copysign(1, raw.FPDFText_GetFontSize(text, index))
    return round(math.degrees(math.atan2(sign * matrix.b, sign * matrix.a)) / 15) * 15 % 360


def _span(text: str, box: _Box, angle: int) -> Span:
    left, bottom, right, top = box
    if angle:
        corners = [_turned(x, y, angle) for x in (left, right) for y in (bottom, top)]
        xs, ys = [corner.real for corner in corners], [-corner.imag for corner in corners]
        left, bottom, right, top = min(xs), min(ys), max(xs), max(ys)
    return Span(text, left, -max(top, bottom + 0.1), right, -bottom)


def _turned(x: float, y: float, angle: int) -> complex:
    """As seen by someone who reads text at this angle, with y counting down."""
    return (complex(x, y) * cmath.rect(1, -math.radians(angle))).conjugate()


def _touches(word: Span, letter: Span) -> bool:
    height = max(word.height, letter.height)
    apart = max(letter.left - word.right, word.left - letter.right)
    return apart < height / 2 and abs(word.middle - letter.middle) < height * 0.7


def _placing(one: Any) -> Any:
    """From the coordinates of the group that an object is in to those of the page."""
    matrix = pdfium.PdfMatrix()
    while one := one.container:
        matrix = matrix.multiply(one.get_matrix())
    return matrix


def _bounds(one: Any) -> _Box:
    left, bottom, right, top = _placing(one).on_rect(*one.get_bounds())
    return left, bottom, right, top


def _rules(path: Any, angle: int) -> Iterator[Rule]:
    """A line is stroked, or else filled as a thin rectangle."""
    fill, stroked, x, y = ctypes.c_int(), ctypes.c_int(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFPath_GetDrawMode(path, fill, stroked)
    left, bottom, right, top = _bounds(path)
    corners = raw.FPDFPath_CountSegments(path)
    if corners > _MOST_CORNERS or not (stroked.value or min(right - left, top - bottom) < _THIN):
        return
    matrix, points = path.get_matrix().multiply(_placing(path)), []
    for index in range(corners):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        across, up = matrix.on_point(x.value, y.value)
        points.append((_turned(across, up, angle), raw.FPDFPathSegment_GetType(segment)))
    for (start, _), (end, kind) in pairwise(points):
        if kind == raw.FPDF_SEGMENT_LINETO and abs(end - start) > _THIN:
            if abs(end.imag - start.imag) < 1:
                yield Rule(True, start.imag, min(start.real, end.real), max(start.real, end.real))
            elif abs(end.real - start.real) < 1:
                yield Rule(False, start.real, min(start.imag, end.imag), max(start.imag, end.imag))


def _annotations(sheet: Any, form: Any) -> Iterator[tuple[str, _Box, str]]:
    """Of each form field and comment: what it shows on the page, where, and a line about it for the page's end."""
    rectangle = raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(sheet)):
        annotation = raw.FPDFPage_GetAnnot(sheet, index)
        raw.FPDFAnnot_GetRect(annotation, rectangle)
        box = (rectangle.left, rectangle.bottom, rectangle.right, rectangle.top)
        kind, said = raw.FPDFAnnot_GetSubtype(annotation), _text(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        if kind == raw.FPDF_ANNOT_WIDGET and form:
            shown, remark = _field(form, annotation)
            yield shown, box, remark
        elif kind == raw.FPDF_ANNOT_FREETEXT:
            yield " ".join(said.split()), box, ""
        elif said.strip() and kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            yield "", box, f"Comment: {said}"
        raw.FPDFPage_CloseAnnot(annotation)


def _field(form: Any, annotation: Any) -> tuple[str, str]:
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    value = " ".join(_text(raw.FPDFAnnot_GetFormFieldValue, form, annotation).split())
    name = _text(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    name = name or _text(raw.FPDFAnnot_GetFormFieldName, form, annotation)
    if kind not in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return value, f"Form field {name}: {value}" * (kind != raw.FPDF_FORMFIELD_PUSHBUTTON)
    if raw.FPDFAnnot_IsChecked(form, annotation):
        return "☒", f"Form field {name}: {value}"
    return "☐", f"Form field {name}: Off" * (kind == raw.FPDF_FORMFIELD_CHECKBOX)


def _text(function: Callable[..., int], *arguments: object) -> str:
    """PDFium is asked once for the size of a text, and again for the text."""
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
