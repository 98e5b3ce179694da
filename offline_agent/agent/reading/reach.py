"""Second looks at how far a deletion or a move reaches: into which folders, and to files that nobody spoke of."""

from collections.abc import Sequence

from offline_agent.agent import paths
from offline_agent.agent.contract import Part
from offline_agent.agent.reading.asking import Asking


def within_reach(parts: Sequence[Part], ask: Asking) -> list[Part]:
    first = next((at for at, part in enumerate(parts) if part.deletes), len(parts))
    kept = [part for at, part in enumerate(parts) if at <= first or not _is_added(part, ask)]
    return [_sparing(part, ask) or (len(kept) == 1 and _on_top(part, ask)) or part for part in kept]


def _is_added(part: Part, ask: Asking) -> bool:
    """Once it is deleting, the model may go on with a part of its own for whatever else looks like litter."""
    ground, words = ask.ground, paths.words_of(ask.ground.goal)
    is_spoken = any(paths.is_spoken_of(entry, words) or paths.covers(ground.folders, entry) for entry in part.deletes)
    doomed = paths.matching(part.deletes, ground.files)
    if not doomed or part.inputs != part.deletes or part.makes or is_spoken:
        return False
    return all(ask.about("file", path, "stays", "deleted") for path in dict.fromkeys([doomed[0], doomed[-1]]))


def _sparing(part: Part, ask: Asking) -> Part | None:
    """The goal speaks of a folder, and files are to go both there and beside it. It may be the one to be left alone."""
    ground, key = ask.ground, "deletes" if part.deletes else "moves"
    given: list[str] = getattr(part, key)
    for folder in (one for one in ground.folders if one not in (*part.keeps, *part.makes)):
        wider = [rest for entry in given if (rest := entry.removeprefix(folder)).startswith("*.")]
        sides = {path.startswith(folder) for path in paths.matching(wider, ground.files)}
        if len(sides) == 2 and ask.about("folder", folder.rstrip("/"), "spared", "meant"):
            others = [entry for entry in given if not entry.startswith(folder)]
            return part.model_copy(update={key: [*dict.fromkeys([*others, *wider])], "keeps": [*part.keeps, folder]})
    return None


def _on_top(part: Part, ask: Asking) -> Part | None:
    """An ending reaches into subfolders, and here it finds files both in them and above them."""
    ground = ask.ground
    endings = [entry for entry in [*part.deletes, *part.moves] if entry.startswith("*.")]
    tops = {path.partition("/")[0] + "/" if "/" in path else "" for path in paths.matching(endings, ground.files)}
    if "" not in tops or len(tops) == 1 or endings != part.inputs or ground.folders:
        return None
    if not ask.about("depth", "", "top", "any"):
        return None
    return part.model_copy(update={"task": ground.goal, "keeps": [*part.keeps, *sorted(tops - {""})]})
