"""A difference between two trees as a git-style patch."""

import re
from collections.abc import Iterator

from offline_agent.units import MIB, format_size
from offline_agent.workspace.entries import Delta, Patch, TreeEntry, content, visible
from offline_agent.workspace.lines import stretches
from offline_agent.workspace.moves import find_moves
from offline_agent.workspace.objects import Objects

MAX_PATCHED = MIB
_TYPE_BITS = {"file": 0o100000, "link": 0o120000}
_NEEDS_QUOTES = re.compile('["\\\\\x00-\x1f\x7f\udc80-\udcff]')


def render(delta: Delta, objects: Objects) -> str:
    return "".join(patch.text for patch in patches(delta, objects))


def patches(delta: Delta, objects: Objects) -> Iterator[Patch]:
    shown = visible(delta)
    renamed = _renames(shown)
    sources = set(renamed.values())
    for path, (before, after) in shown.items():
        if path in renamed:
            yield Patch((renamed[path], path), "".join(_rename(renamed[path], path, shown[renamed[path]][0], after)))
        elif before and after and before.kind != after.kind:
            yield Patch((path,), "".join([*_one(path, before, None, objects), *_one(path, None, after, objects)]))
        elif path not in sources:
            yield Patch((path,), "".join(_one(path, before, after, objects)))


def _renames(delta: Delta) -> dict[str, str]:
    """New path -> old path. A patch can only say so of a file or link that took a free name and left its own."""
    return {
        new: old
        for new, old in find_moves(delta).items()
        if not (delta[new][0] or delta[old][1]) and (entry := delta[new][1]) and entry.kind in _TYPE_BITS
    }


def _rename(old: str, new: str, before: TreeEntry | None, after: TreeEntry | None) -> Iterator[str]:
    yield f"diff --git {_quoted('a/' + old)} {_quoted('b/' + new)}\n"
    yield from _modes(before, after)
    yield f"similarity index 100%\nrename from {_quoted(old)}\nrename to {_quoted(new)}\n"


def _one(path: str, before: TreeEntry | None, after: TreeEntry | None, objects: Objects) -> Iterator[str]:
    entries = [entry for entry in (before, after) if entry]
    if entries[0].kind not in _TYPE_BITS:
        what = "Folder" if entries[0].kind == "folder" else "Special file"
        how = f"mode {before.mode:o} -> {after.mode:o}" if before and after else "added" if after else "deleted"
        yield f"{what} {_quoted(path)}: {how}\n"
        return
    old, new = _quoted("a/" + path), _quoted("b/" + path)
    yield f"diff --git {old} {new}\n"
    yield from _modes(before, after)
    if content(before) == content(after):
        return
    old, new = old if before else "/dev/null", new if after else "/dev/null"
    sizes = " -> ".join(format_size(entry.size) for entry in entries)
    if any(entry.size > MAX_PATCHED for entry in entries):
        yield f"Large files {old} and {new} differ ({sizes})\n"
        return
    old_data, new_data = (objects.read(entry, path) if entry else b"" for entry in (before, after))
    if b"\0" in old_data or b"\0" in new_data:
        yield f"Binary files {old} and {new} differ ({sizes})\n"
    elif old_data != new_data:
        yield f"--- {_label(old)}\n+++ {_label(new)}\n"
        for line in _hunks(_lines(old_data), _lines(new_data)):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _modes(before: TreeEntry | None, after: TreeEntry | None) -> Iterator[str]:
    old, new = (entry and f"{_TYPE_BITS[entry.kind] | entry.mode:o}" for entry in (before, after))
    if not old:
        yield f"new file mode {new}\n"
    elif not new:
        yield f"deleted file mode {old}\n"
    elif old != new:
        yield f"old mode {old}\nnew mode {new}\n"


def _lines(data: bytes) -> list[str]:
    """Only a line feed ends a line, and bytes that are not UTF-8 survive as surrogates."""
    return re.findall(r"[^\n]*\n|[^\n]+", data.decode(errors="surrogateescape"))


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    for stretch in stretches(old, new):
        yield f"@@ -{_span(stretch.old)} +{_span(stretch.new)} @@\n"
        yield from stretch.lines


def _span(lines: range) -> str:
    return f"{lines.start + 1}" if len(lines) == 1 else f"{lines.start + bool(lines)},{len(lines)}"


def _label(name: str) -> str:
    return f"{name}\t" if " " in name else name  # the tab tells `patch` where the name ends


def _quoted(path: str) -> str:
    escaped = _NEEDS_QUOTES.sub(lambda match: f"\\{ord(match[0]) & 0xFF:03o}", path)
    return path if escaped == path else f'"{escaped}"'
