"""A program that prints the text of a PDF, docx or HTML file on its stdin, as Markdown.

It is a process of its own, under caps, because a hostile or broken file can make a parser loop or fill the memory.
It imports nothing of the package, so that it starts quickly.
"""

import io
import logging
import re
import resource
import sys
import zipfile
from contextlib import suppress
from html.parser import HTMLParser
from xml.etree import ElementTree

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_HIDDEN = {"script", "style", "template", "noscript", "nav", "svg"}
_BLOCKS = {"p", "div", "section", "article", "blockquote", "pre", "table", "ul", "ol", "dt", "hr", "footer", "header"}
_BEFORE = {"br": "\n", "dd": "\n", "li": "\n- ", "tr": "\n", "td": " | ", "th": " | ", "title": "\n\n# "}


def pdf(data: bytes) -> str:
    import pypdf

    logging.disable()
    reader = pypdf.PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        sys.exit("it needs a password")
    return "\n\n".join(page.extract_text() for page in reader.pages)


def docx(data: bytes) -> str:
    with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open("word/document.xml") as file:
        return _docx_part(ElementTree.parse(file).getroot())


def _docx_part(element: ElementTree.Element) -> str:
    if element.tag == f"{_WORD}tr":
        return "- " + " | ".join(" ".join(_docx_part(cell).split()) for cell in element.findall(f"{_WORD}tc")) + "\n"
    if element.tag != f"{_WORD}p":
        return "".join(map(_docx_part, element))
    gaps = {f"{_WORD}tab": " ", f"{_WORD}br": "\n"}
    text = "".join(part.text or "" if part.tag == f"{_WORD}t" else gaps.get(part.tag, "") for part in element.iter())
    style = element.find(f"{_WORD}pPr/{_WORD}pStyle")
    level = re.fullmatch(r"Heading([1-6])", style.get(f"{_WORD}val", "")) if style is not None else None
    return f"\n{'#' * int(level[1])} {text}\n\n" if level else f"\n{text}\n\n"


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._open = dict.fromkeys([*_HIDDEN, "pre"], 0)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in self._open:
            self._open[tag] += 1
        heading = re.fullmatch("h([1-6])", tag)
        self._add(f"\n\n{'#' * int(heading[1])} " if heading else "\n\n" if tag in _BLOCKS else _BEFORE.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if self._open.get(tag):
            self._open[tag] -= 1
        if tag in _BLOCKS or re.fullmatch("h[1-6]|title", tag):
            self._add("\n\n")

    def handle_data(self, data: str) -> None:
        self._add(data if self._open["pre"] else re.sub(r"\s+", " ", data))

    def _add(self, text: str) -> None:
        if not any(self._open[tag] for tag in _HIDDEN):
            self.parts.append(text)


def html(data: bytes) -> str:
    page = _Page()
    page.feed(data.decode())
    page.close()
    return "\n".join(line.strip(" |") for line in "".join(page.parts).split("\n"))


def main(kind: str, memory: int, seconds: int, characters: int) -> None:
    for limit, value in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, memory), (resource.RLIMIT_CPU, seconds)):
        with suppress(ValueError, OSError):  # already lower, or macOS, which does not cap the address space
            resource.setrlimit(limit, (value, value))
    try:
        text = {"pdf": pdf, "docx": docx, "html": html}[kind](sys.stdin.buffer.read())
    except MemoryError:
        sys.exit("reading it takes too much memory")
    except Exception as error:
        sys.exit(f"it is not a readable {kind} file ({type(error).__name__})")
    if len(text) > characters:
        sys.exit(f"it has more than {characters:,} characters of text")
    sys.stdout.buffer.write(text.encode(errors="replace"))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
