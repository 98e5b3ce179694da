"""A file as the model is shown it, and changes to single lines of it. All other lines stay as they are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from textwrap import dedent

_WHOLE_LINES = 90
_BEFORE, _AFTER = 3, 6
_REACH = 30
_LABEL = 100
_CLAUSES = ("elif ", "else:", "except ", "except:", "finally:")  # after another clause means after its body


@dataclass(frozen=True)
class View:
    path: str
    lines: list[str]
    shown: list[int]

    @classmethod
    def of(cls, path: str, text: str, matches: Sequence[int], room: int) -> "View":
        """All of a short file. Of a long one, the blocks around the lines that match, as far as there is room."""
        lines = text.split("\n")
        if len(text) <= room and len(lines) <= _WHOLE_LINES * max(1, room // 2400):
            return cls(path, lines, list(range(len(lines))))
        shown: set[int] = set()
        for at in [at for at in matches if at < len(lines)] or [0, len(lines) - 1]:
            more = shown | set(_block(lines, at))
            if shown and sum(len(lines[one]) + 1 for one in more) > room:
                break
            shown = more
        return cls(path, lines, sorted(shown))

    @property
    def is_whole(self) -> bool:
        return len(self.shown) == len(self.lines)

    @property
    def labels(self) -> dict[str, int]:
        """The model names a line by its text, and by its number too where two that are shown have the same."""
        texts = {at: self.lines[at].strip()[:_LABEL] for at in self.shown if self.lines[at].strip()}
        counts = Counter(texts.values())
        return {text if counts[text] == 1 else f"({at + 1}) {text}": at for at, text in texts.items()}

    def text(self, *, labelled: bool = False) -> str:
        numbered = {at for label, at in self.labels.items() if labelled and label.startswith(f"({at + 1}) ")}
        rows = []
        for position, at in enumerate(self.shown):
            line = self.lines[at]
            rows += ["..."] * (at != (self.shown[position - 1] + 1 if position else 0))
            rows.append(f"{_indent(line)}({at + 1}) {line.strip()}" if at in numbered else line)
        return "\n".join(rows + ["..."] * (self.shown[-1] + 1 < len(self.lines))).rstrip("\n")

    def edited(self, edits: Sequence[tuple[str, str, str]]) -> str:
        """Each edit is a line's label, `new`, `after` or `before`, and a text. New text that is empty removes it."""
        labels, rows, unchanged = self.labels, [[line] for line in self.lines], [[line] for line in self.lines]
        for label, how, written in dict.fromkeys(edits):
            if how != "new" and not written and len(edits) > 1:
                continue  # the model is only walking through the lines that stay
            at = labels[label]
            old, text = self.lines[at], written.removeprefix(f"({at + 1}) ")
            if text[:1] == " " and text[1:2].strip() and _indent(old) != " ":
                text = text[1:]  # many of the model's tokens begin with a space
            text = _with_its_brackets(old.strip(), text) if how == "new" else text
            following = "".join(self.lines[at + 1 : at + 2]).strip(" \t,")
            if how == "after" and following and text.strip(" ,") == following and rows != unchanged:
                break  # done with the task, the model goes on to copy the file, and soon garbles it
            if how == "after" and old.rstrip().endswith(":") and text.lstrip().startswith(_CLAUSES):
                rows[_end_of_body(self.lines, at)] += [_indent(old) + line for line in dedent(text).split("\n") if line]
                continue
            deeper = self.lines[at + 1] if how == "after" and at + 1 < len(self.lines) else old
            indent = "" if text[:1].isspace() else max(_indent(old), _indent(deeper), key=len)
            new = [indent + line if line else "" for line in text.split("\n")]
            if how == "new":
                rows[at][rows[at].index(old) if old in rows[at] else 0 :] = new if text else []
            else:
                rows[at] = [*rows[at], *new] if how == "after" else [*new, *rows[at]]
        text = "\n".join(line for row in rows for line in row)
        return _with_commas(text) if self.path.endswith(".json") else text


def _with_its_brackets(old: str, new: str) -> str:
    """The model drops a tag's < or > where it stands next to the quotation mark of a JSON string."""
    if not old.count("<") == old.count(">") > 0:
        return new
    if old.startswith("<") and 0 <= new.find(">") < f"{new}<".find("<"):
        new = f"{_indent(new)}<{new.lstrip()}"
    return new + ">" * (old.endswith(">") and new.count("<") == new.count(">") + 1)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _end_of_body(lines: Sequence[str], at: int) -> int:
    filled = (one for one in range(at + 1, len(lines)) if lines[one].strip())
    return max(takewhile(lambda one: len(_indent(lines[one])) > len(_indent(lines[at])), filled), default=at)


def _block(lines: Sequence[str], at: int) -> range:
    """From the unindented line above to the next one, if they are near."""
    outer = [one for one in range(max(0, at - _REACH), min(len(lines), at + _REACH)) if lines[one][:1].strip()]
    first = max((one for one in outer if one <= at), default=at)
    last = min((one for one in outer if one > at), default=at)
    if last - first > 1:
        return range(first, last)
    return range(max(0, at - _BEFORE), min(len(lines), at + _AFTER))


def _with_commas(text: str) -> str:
    """In JSON, a line ends in a comma just when another item follows it."""
    lines = text.split("\n")
    filled = [at for at, line in enumerate(lines) if line.strip()]
    for at, following in zip(filled, filled[1:], strict=False):  # noqa: RUF007
        bare = lines[at].rstrip().removesuffix(",")
        goes_on = not bare.endswith(("{", "[", ":")) and not lines[following].lstrip().startswith(("}", "]", ","))
        if goes_on != lines[at].rstrip().endswith(","):
            lines[at] = bare + "," * goes_on
    return "\n".join(lines)
