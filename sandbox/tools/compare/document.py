"""What changed in the text and the pages of a document, and what it lost on the way."""

import re
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import documents

from .findings import MAX_LISTED, MAX_PREVIEW, Finding, Unreadable, counted, fewer, loss, replaced, some
from .makeup import Makeup, Runs, of_open_document, of_pdf, of_slides, of_word

_READERS = {"doc": of_word, "dot": of_word, "ppt": of_slides, "pdf": of_pdf, "odt": of_open_document}
# These sit in the text, so they rightly go when their paragraph does.
_IN_TEXT = {"tables", "footnotes", "comments", "links", "fields", "tracked changes"}
# Where the text and the pages are as they were, removing these was the task.
_REMARKS = _IN_TEXT | {"annotations", "bookmarks", "speaker notes", "headers or footers"}
_Pair = tuple[int | None, int | None]


@dataclass(frozen=True)
class PagedText:
    makeup: Makeup
    pages: list[list[str]]  # the paragraphs of each, or of a PDF its lines
    unit: str  # "pages", "slides", or "" where the pages depend on the program that shows it

    def key(self, page: int) -> Hashable:
        return tuple(self.pages[page]) or self.makeup.pages[page].fingerprint


def read(data: bytes, ending: str) -> PagedText:
    found = _READERS[ending[:3]](data)
    unit = {"pdf": "pages", "ppt": "slides"}.get(ending[:3], "")
    return PagedText(found, _text(data, ending), unit)


def compare(before: PagedText | None, after: PagedText) -> Finding:
    old = before or PagedText(Makeup(), [], after.unit)
    pages: list[_Pair] = _paired_pages(old, after) if before and after.unit else [(0, 0)] if before else []
    pages = pages or [(None, page) for page in range(len(after.pages))]
    paragraphs = [change for pair in pages for change in _page_changes(old, after, *pair)]
    finding: Finding = {"paragraphs": paragraphs[: MAX_LISTED if before else MAX_PREVIEW]}
    if after.unit:
        finding |= {"pages_before": before and len(before.pages), "pages_after": len(after.pages)}
    if before:
        removed = sum(change["change"] == "removed" for change in paragraphs)
        finding["losses"] = [*_losses(before, after, pages, removed), *_lost_looks(before.makeup, after.makeup)]
        finding["notes"] = list(_notes(before, after, pages))
    return finding


def _text(data: bytes, ending: str) -> list[list[str]]:
    with tempfile.NamedTemporaryFile(suffix=f".{ending}") as file:
        file.write(data)
        file.flush()
        try:
            pages = documents.read(file.name, ocr=False).pages
        except documents.DocumentError as error:
            raise Unreadable(str(error).replace(file.name, "it").partition(": ")[0]) from error
    return [[line for line in page.text.split("\n") if line] for page in pages]


def _aligned(old: Sequence[str], new: Sequence[str]) -> Iterator[_Pair]:
    """Every item of both, in order, with None where it has no partner. Among edited ones, the alike pair up."""
    for tag, x, end_x, y, end_y in SequenceMatcher(None, old, new).get_opcodes():
        while x < end_x or y < end_y:
            spare = (end_x - x) - (end_y - y)
            if tag == "equal" or not spare or (x < end_x and y < end_y and _are_alike(old[x], new[y])):
                yield x, y
                x, y = x + 1, y + 1
            elif spare > 0:
                yield x, None
                x += 1
            else:
                yield None, y
                y += 1


def _are_alike(first: str, second: str) -> bool:
    one, other = set(first.split()), set(second.split())
    return 2 * len(one & other) >= max(len(one), len(other))


def _paired_pages(old: PagedText, new: PagedText) -> list[_Pair]:
    """Equal pages pair up wherever they are, so that a page that moved is not lost."""
    places: dict[Hashable, list[int]] = {}
    for page in reversed(range(len(old.pages))):
        places.setdefault(old.key(page), []).append(page)
    same = {page: equal.pop() for page in range(len(new.pages)) if (equal := places.get(new.key(page)))}
    olds = sorted(set(range(len(old.pages))) - set(same.values()))
    news = [page for page in range(len(new.pages)) if page not in same]
    rest = _aligned([" ".join(old.pages[page]) for page in olds], [" ".join(new.pages[page]) for page in news])
    edited = [(None if x is None else olds[x], None if y is None else news[y]) for x, y in rest]
    return [*((was, page) for page, was in same.items()), *edited]


def _page_changes(old: PagedText, new: PagedText, was: int | None, now: int | None) -> Iterator[Finding]:
    before, after = [] if was is None else old.pages[was], [] if now is None else new.pages[now]
    page = ((was or 0) if now is None else now) + 1 if new.unit else None
    for x, y in _aligned(before, after):
        first, second = "" if x is None else before[x], "" if y is None else after[y]
        if first != second:
            change = "changed" if first and second else "added" if second else "removed"
            yield {"change": change, "page": page, "before": first, "after": second}


def _losses(old: PagedText, new: PagedText, pages: list[_Pair], removed: int) -> Iterator[Finding]:
    gone = sorted(was + 1 for was, now in pages if was is not None and now is None)
    if gone:
        yield loss(new.unit, f"lost {counted(len(gone), new.unit)} ({some([*map(str, gone)])})", collateral=False)
    elif removed:
        what = "lines" if new.unit == "pages" else "paragraphs"
        yield loss(what, f"lost {counted(removed, what)}", collateral=False)
    before, after = _things(old, new, pages)
    shrank, alone = len(new.makeup.paragraphs) < len(old.makeup.paragraphs), _body(old.makeup) == _body(new.makeup)
    for what, number in fewer(before, after).items():
        went_along = (what in _IN_TEXT and shrank) or (gone and (what == "links" or new.makeup.things[what] > 0))
        yield loss(what, f"lost {counted(number, what)}", collateral=not (went_along or (alone and what in _REMARKS)))


def _body(makeup: Makeup) -> tuple[list[str], list[tuple[str, int]]]:
    return [*map(_joined, makeup.paragraphs)], [(page.fingerprint, page.turn) for page in makeup.pages]


def _things(old: PagedText, new: PagedText, pages: list[_Pair]) -> tuple[Counter[str], Counter[str]]:
    """Before and after, leaving out what was on a page that is gone."""
    kept = (old.makeup.pages[was].things for was, now in pages if was is not None and now is not None)
    return sum(kept, old.makeup.things), sum((page.things for page in new.makeup.pages), new.makeup.things)


def _lost_looks(old: Makeup, new: Makeup) -> Iterator[Finding]:
    """Setting a paragraph's text as a whole, as scripts do, gives all its words the same look."""
    pairs = _paired_paragraphs(old, new)
    flattened = [
        _joined(after)
        for before, after in pairs
        if _joined(before) != _joined(after) and _is_flattened(_word_looks(before), _word_looks(after))
    ]
    # The one bold word of a document may rightly have been replaced or removed.
    marked = [(_word_looks(before), _word_looks(after)) for before, after in pairs if any(look for _, look in before)]
    stayed = any("" not in before[word] for before, after in marked for word in before.keys() & after.keys())
    had_looks = stayed or len(marked) > 2 or (old.styled > 1 and len(pairs) > 1)
    if had_looks and not (new.styled or any(look for runs in new.paragraphs for _, look in runs)):
        yield loss("formatting", "lost all its formatting", collateral=True)
    elif flattened:
        where = f'{counted(len(flattened), "paragraphs")} ("{flattened[0][:40]}...")'
        yield loss("formatting", f"lost the formatting of words that did not change, in {where}", collateral=True)


def _paired_paragraphs(old: Makeup, new: Makeup) -> list[tuple[Runs, Runs]]:
    return [(old.paragraphs[x], new.paragraphs[y]) for x, y in _paired_places(old, new)]


def _paired_places(old: Makeup, new: Makeup) -> list[tuple[int, int]]:
    pairs = _aligned([*map(_joined, old.paragraphs)], [*map(_joined, new.paragraphs)])
    return [(x, y) for x, y in pairs if x is not None and y is not None]


def _joined(runs: Runs) -> str:
    return "".join(text for text, _ in runs)


def _word_looks(runs: Runs) -> dict[str, set[str]]:
    looks = [look for text, look in runs for _ in text]
    words: dict[str, set[str]] = {}
    for word in re.finditer(r"\w+", _joined(runs)):
        words.setdefault(word[0], set()).update(looks[word.start() : word.end()])
    return words


def _is_flattened(before: dict[str, set[str]], after: dict[str, set[str]]) -> bool:
    """A paragraph that was rewritten, as by a translation, shares only some names and numbers with what it was."""
    shared, now = before.keys() & after.keys(), set().union(*after.values())
    return len(now) == 1 and 2 * len(shared) >= len(before) and any(not before[word] & now for word in shared)


def _notes(old: PagedText, new: PagedText, pages: list[_Pair]) -> Iterator[str]:
    kept = sorted((now, was) for was, now in pages if was is not None and now is not None)
    if (order := [was for _, was in kept]) != sorted(order):
        yield f"{new.unit} reordered: {some([str(was + 1) for was in order], 20)}"
    if turned := [str(now + 1) for now, was in kept if old.makeup.pages[was].turn != new.makeup.pages[now].turn]:
        yield f"{counted(len(turned), 'pages')} turned ({some(turned)})"
    before, after = _things(old, new, pages)
    yield from (f"{counted(number, what)} added" for what, number in fewer(after, before).items())
    yield from _makeup_notes(old.makeup, new.makeup)


def _makeup_notes(old: Makeup, new: Makeup) -> Iterator[str]:
    yield from replaced("links", old.addresses, new.addresses)
    if swapped := min(len(old.pictures - new.pictures), len(new.pictures - old.pictures)):
        yield f"{counted(swapped, 'pictures')} replaced"
    places = _paired_places(old, new)
    pairs = [(old.paragraphs[x], new.paragraphs[y]) for x, y in places]
    if restyled := sum(_joined(a) == _joined(b) and _word_looks(a) != _word_looks(b) for a, b in pairs):
        yield f"formatting changed in {counted(restyled, 'paragraphs')}"
    if laid_out := sum(old.layouts[x] != new.layouts[y] for x, y in places):
        yield f"style or alignment changed in {counted(laid_out, 'paragraphs')}"
    texts = [(_joined(before), _joined(after)) for before, after in pairs]
    if respaced := sum(before != after and before.split() == after.split() for before, after in texts):
        yield f"spaces changed in {counted(respaced, 'paragraphs')}"
