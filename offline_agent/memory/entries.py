"""What the memory holds."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from offline_agent.errors import UserError

Kind = Literal["fact", "experience", "passage"]
KINDS: tuple[Kind, ...] = get_args(Kind)
GLOBAL = ""  # the scope that every workspace sees; any other is a workspace's path
MAX_FACT = 2000


@dataclass(frozen=True)
class Entry:
    kind: Kind
    text: str  # of experience, the task
    source: str  # `user`, `run ID`, or a document's path
    detail: str = ""  # of experience, what worked, as JSON; of a passage, its page
    scope: str = GLOBAL
    id: int = 0
    created: float = 0.0
    uses: int = 0  # applied runs that recalled it

    @property
    def page(self) -> str:
        """Such as "page 3" or "slide 2". Empty if it is not from a document that has pages."""
        return self.detail if self.kind == "passage" else ""

    def located(self, name: str) -> str:
        """`name` for its source, with the page if it has one."""
        return f"{name}, {self.page}" if self.page else name

    @property
    def key(self) -> bytes:
        """Equal for duplicates. Likeness of vectors would not do: it merges "port 8080" with "port 9090"."""
        if self.kind == "fact":
            said = " ".join(re.sub(r"[,.!](?!\S)|^the\b", " ", self.text.casefold()).split())
        else:
            said = f"{self.text}\0{self.source if self.kind == 'passage' else self.detail}"
        return hashlib.sha256(storable(said).encode()).digest()[:16]


def fact(text: str, source: str) -> Entry:
    text = text.strip()
    if not re.search(r"\w", text):
        raise UserError("There is nothing to remember: give the fact as a sentence.")
    if len(text) > MAX_FACT:
        raise UserError(
            f"A fact may have {MAX_FACT} characters, and this has {len(text)}: put it in a file, and run "
            "`offline-agent memory index` on that."
        )
    return Entry("fact", text, source)


def scope_of(workspace: Path) -> str:
    return storable(os.path.realpath(workspace))


def storable(text: str) -> str:
    """SQLite takes no surrogates, which stand for the bytes of a name that is not UTF-8."""
    return text.encode(errors="backslashreplace").decode()
