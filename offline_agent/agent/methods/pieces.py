"""The pieces of files' names, as in client_date.pdf."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

_MARKS = ("_", " - ", "-", " ")


@dataclass(frozen=True)
class Piece:
    mark: str
    position: int  # from the end, if negative


def split_one(paths: Sequence[str]) -> tuple[str, list[str]] | None:
    """The mark that most of the names have, and the pieces of one of them."""
    stems = [PurePosixPath(path).stem for path in paths]
    for mark in _MARKS:
        if len(having := [stem for stem in stems if mark in stem]) > len(stems) / 2:
            return mark, having[0].split(mark)
    return None


def piece_for(folders: Mapping[str, str]) -> Piece | None:
    """The piece that gives most of these files their folders."""

    def fits(piece: Piece) -> int:
        split = ((PurePosixPath(name).stem.split(piece.mark), folder) for name, folder in folders.items())
        return sum(
            len(own) > max(1, piece.position) and own[piece.position].lower() == folder.lower() for own, folder in split
        )

    best = max((Piece(mark, position) for mark in _MARKS for position in (0, 1, -1, 2, 3)), key=fits)
    return best if fits(best) > len(folders) / 2 else None
