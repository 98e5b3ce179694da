"""The facts that a reading is held to: the folder's files, and those of them that the goal spells out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from offline_agent.agent import paths
from offline_agent.agent.contract import ENTRIES_IN_A_LIST

_STEM = 5


@dataclass(frozen=True)
class Ground:
    goal: str
    files: Sequence[str]
    indexed: Sequence[str]  # documents in the memory that match the goal
    lines: Sequence[str] = ()  # what the model is shown of the folder

    @cached_property
    def named(self) -> list[str]:
        return paths.spelled_out(self.goal, self.files)

    @cached_property
    def unknown(self) -> list[str]:
        return paths.unknown_names(self.goal, self.files)

    @cached_property
    def folders(self) -> list[str]:
        """Those that the goal has the name of."""
        return [entry for entry in self.spoken_of(self.goal) if entry.endswith("/")]

    def is_called(self, path: str) -> bool:
        """Whether the goal has this file's name, with its ending or as people say it: `the shopping list`."""
        return path in self.named or _has_name(self.goal, path)

    def is_hinted(self, path: str) -> bool:
        """Whether the goal has as much as a word of its name."""
        own, given = (_spaced(text).split() for text in (PurePosixPath(path).stem, self.goal))
        stems = {word.removesuffix("s")[:_STEM] for word in given if len(word) > 2}
        return self.is_called(path) or any(word.removesuffix("s")[:_STEM] in stems for word in own)

    def swaps_a_name(self, restated: str) -> bool:
        """Whether it has lost the name of one file, and gained that of another."""
        given, now = ({path for path in self.files if _has_name(text, path)} for text in (self.goal, restated))
        return bool(given - now and now - given)

    def free(self, name: str) -> str:
        """This name, with a number if a file has it."""
        return paths.unused(name, self.files) if name in self.files else name

    def guessed(self, entries: Sequence[str]) -> list[str]:
        """The single files among them that the goal does not spell out."""
        return [entry for entry in entries if entry in self.files and entry not in self.named]

    def overflows(self, entries: Sequence[str]) -> bool:
        """Whether the model would have gone on listing files of several sorts, had the list not been full."""
        guessed = self.guessed(entries)
        is_picked = all(map(self.is_called, guessed))
        return len(guessed) >= ENTRIES_IN_A_LIST and len({*map(paths.suffix, guessed)}) > 1 and not is_picked

    def is_quoted(self, path: str) -> bool:
        """Whether the goal has a phrase of this file, or the name of one of its columns."""
        hint = next((line.removeprefix(path) for line in self.lines if line.startswith(f"{path} (")), "")
        return "(has the words" in hint or bool(
            paths.words_of(hint.partition("columns ")[2]) & paths.words_of(self.goal)
        )

    def spoken_of(self, text: str) -> list[str]:
        """The files and folders that the text has the name of."""
        words = paths.words_of(text)
        groups = [entry for entry in paths.entries_for(self.files) if paths.folded(entry.strip("/")) in words]
        return [*paths.spelled_out(text, self.files), *groups]

    def doomed(self, deletes: Sequence[str], keeps: Sequence[str]) -> set[str]:
        return {path for path in paths.matching(deletes, self.files) if not paths.covers(keeps, path)}


def _has_name(text: str, path: str) -> bool:
    return _spaced(PurePosixPath(path).stem) in _spaced(text)


@lru_cache(maxsize=8)
def _spaced(text: str) -> str:
    return f" {' '.join(paths.identifiers(paths.folded(text).replace('_', ' ')))} "
