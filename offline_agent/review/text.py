"""Plain text, which is compared by its lines and needs no sandbox."""

from collections.abc import Iterator

from offline_agent.decoding import Decoded, NotTextError, decode
from offline_agent.errors import UserError
from offline_agent.review.changes import Hunk
from offline_agent.review.examining import Finding
from offline_agent.units import MIB, format_size
from offline_agent.workspace import TreeEntry, Workspace, stretches

_MAX_TEXT = 4 * MIB
_NOTHING = Decoded("", "utf-8")


def compare_text(
    path: str, old: TreeEntry | None, new: TreeEntry | None, workspace: Workspace, encoding: str | None
) -> Finding:
    """It has `hunks` only if the file is text."""
    old, new = (entry if entry and entry.kind == "file" else None for entry in (old, new))
    if any(entry and entry.size > _MAX_TEXT for entry in (old, new)):
        return {"notes": [f"larger than {format_size(_MAX_TEXT)}, so its content is not shown"] * bool(new)}
    try:
        first = decode(workspace.content(old, path), encoding) if old else _NOTHING
        # Guessed by itself, the new text could get another code page, and lines would differ that have the same bytes.
        encoding = encoding if first.encoding.startswith("utf") else first.encoding
        second = decode(workspace.content(new, path), encoding) if new else _NOTHING
    except NotTextError:
        return {}
    except UserError as error:
        return {"notes": [str(error)]}
    found = stretches(_lines(first.text), _lines(second.text))
    hunks = [Hunk(before=one.old.start + 1, after=one.new.start + 1, lines=one.lines) for one in found]
    return {"hunks": hunks, "notes": list(_unseen(first, second)) if first.text and second.text else []}


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _unseen(old: Decoded, new: Decoded) -> Iterator[str]:
    """The changes that no line shows."""
    if old.encoding != new.encoding and not (new.text.isascii() and old.text != new.text and new.encoding == "utf-8"):
        yield f"encoding {old.encoding} -> {new.encoding}"
    if "\n" in old.text and "\n" in new.text and _line_end(old.text) != _line_end(new.text):
        yield f"line ends {_line_end(old.text)} -> {_line_end(new.text)}"
    if (ended := new.text.endswith("\n")) != old.text.endswith("\n"):
        yield f"the last line end was {'added' if ended else 'removed'}"


def _line_end(text: str) -> str:
    windows = text.count("\r\n")
    return "LF" if not windows else "CRLF" if windows == text.count("\n") else "mixed"
