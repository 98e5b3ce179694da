"""Fields: page numbers, links, merge fields and the like, each an instruction with its last result."""

from copy import deepcopy
from dataclasses import dataclass

from .markup import Element, W, element


@dataclass(frozen=True)
class WordField:
    instruction: str
    elements: list[Element]
    """The siblings that it is made of."""

    @property
    def kind(self) -> str:
        return next(iter(self.instruction.upper().split()), "")


def marks_in(child: Element) -> list[str | None]:
    """The begin, separate and end marks in a run."""
    return [mark.get(W + "fldCharType") for mark in child.iterchildren(W + "fldChar")]


def fields_in(parent: Element) -> list[WordField]:
    """The outermost fields that begin and end among the children of this element."""
    found, children, begun = [], list(parent), []
    for position, child in enumerate(children):
        if child.tag == W + "fldSimple":
            found.append((position, position, child.get(W + "instr", "")))
        for mark in marks_in(child):
            if mark == "begin":
                begun.append(position)
            elif mark == "end" and begun:
                start = begun.pop()
                code = (text.text or "" for run in children[start : position + 1] for text in run.iter(W + "instrText"))
                found = [field for field in found if field[0] < start] + [(start, position, "".join(code))]
    return [WordField(instruction, children[start : end + 1]) for start, end, instruction in found]


def separate_runs(parent: Element) -> None:
    """Give everything in a run a run of its own, so that text, pictures and marks can be moved apart."""
    for whole in parent.findall(W + "r"):
        look = whole.find(W + "rPr")
        for content in reversed([child for child in whole if child is not look][1:]):
            whole.addnext(element("r", *([] if look is None else [deepcopy(look)]), content))
