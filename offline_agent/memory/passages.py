"""Cutting a text into passages that each say one thing. A long passage's vector is near to nothing in particular."""

import re
from collections.abc import Iterator

_LONGEST, _SHORTEST, _TRAIL = 600, 24, 100
_HEADING = re.compile(r"(#{1,6}) +(.*?)[ #]*")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) ")
_FENCE = ("```", "~~~")
_CODE = re.compile(r"(?<=[:.]\n)(?:```.*?(?:```|\Z)|`[^\n]*`$)", re.DOTALL | re.MULTILINE)
_ADDRESS = re.compile(r"[<(]https?://[^\s>)]*[>)]")
_MARKUP = re.compile(r"[`\[\]]|\*\*|(?:^|(?<=: ))[-*>] ", re.MULTILINE)
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f\xa0]")


def passages(text: str, *, prose: bool, title: str = "") -> list[str]:
    """Each starts with the headings above it, or else the title. In source code, `#` and `-` mean other things."""
    lines = [_CONTROL.sub(" ", line).rstrip() for line in text.splitlines()]
    found: list[str] = []
    for headings, body in _sections(lines) if prose else [([], lines)]:
        trail = (" > ".join(headings) or title)[-_TRAIL:]
        pieces = (piece for block in _joined(_blocks(body, prose)) for piece in _cut(block))
        found += [f"{trail}: {piece}" if trail else piece for piece in pieces if re.search(r"\w", piece)]
    return list(dict.fromkeys(found))


def _sections(lines: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    above: dict[int, str] = {}
    body: list[str] = []
    fenced = False
    for line in lines:
        fenced ^= line.lstrip().startswith(_FENCE)
        if not fenced and len(line) < _LONGEST and (heading := _HEADING.fullmatch(line)):
            yield list(above.values()), body
            level = len(heading[1])
            above, body = {outer: name for outer, name in above.items() if outer < level} | {level: heading[2]}, []
        else:
            body.append(line)
    if any(body):
        yield list(above.values()), body
    else:
        yield [], list(above.values())


def _blocks(lines: list[str], prose: bool) -> Iterator[str]:
    """Paragraphs, items of a list, fenced code, or top-level definitions."""
    block: list[str] = []
    fenced = False
    for line in lines:
        after_gap = bool(block) and not block[-1] and line[:1].strip()
        if block and not fenced and (after_gap or (prose and _ITEM.match(line))):
            yield "\n".join(filter(None, block))
            block = []
        fenced ^= prose and line.lstrip().startswith(_FENCE)
        block.append(line)
    yield "\n".join(filter(None, block))


def _joined(blocks: Iterator[str]) -> Iterator[str]:
    """A block that introduces the next, or is too short to mean much, goes with it. So does code with its text."""
    held = ""
    for block in filter(None, blocks):
        together = held.endswith((":", "?")) or len(held) < _SHORTEST or block.startswith(("`", *_FENCE))
        if held and not (together and len(held) + len(block) < _LONGEST):
            yield held
            held = ""
        held = f"{held}\n{block}" if held else block
    if held:
        yield held


def _cut(block: str) -> Iterator[str]:
    start = 0
    while len(block) - start > _LONGEST:
        window = block[start : start + _LONGEST]
        ends = (window.rfind(mark, _LONGEST // 3) + len(mark) for mark in (".\n", ". ", "\n", " "))
        end = next((end for end in ends if end > _LONGEST // 3), _LONGEST)
        yield window[:end].strip()
        start += end
    yield block[start:].strip()


def gist(text: str) -> str:
    """What the models read of an entry. Addresses, markup and the code under a sentence only blur its meaning."""
    plain = _MARKUP.sub("", _ADDRESS.sub("", _CODE.sub("", text)))
    return " ".join(plain.split()) or text
