"""The folder in a few lines, from which the model picks the files that a goal is about."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from survey.folder import connect, kind_of, members, sample_paths, text_of
from survey.groups import groups
from survey.relevance import Words, ranked

_LINES, _HINTED = 12, 3
_MANY = 4  # files with one ending in one folder, from which on they share a line
_SCATTERED = 3  # folders with files of one ending, from which on all of those share a line
_NAMES_SHOWN, _FOLDERS_SHOWN, _WORDS_SHOWN = 2, 5, 10


def listing(files: Sequence[str], words: Words, named: Sequence[str]) -> list[str]:
    """Of a large folder, what matches the goal best."""
    spread = Counter(suffix for _, suffix in {(os.path.dirname(path), _ending(path)) for path in files})
    alike: dict[str, list[str]] = defaultdict(list)
    for path in sorted(ranked(files, words), key=lambda path: path not in named):
        folder = os.path.dirname(path)
        if spread[_ending(path)] >= _SCATTERED and kind_of(path) != "code":
            top = folder.split("/")[0]
            folder = top if words.hits(top) else ""
        alike[path if path in named or not _ending(path) else os.path.join(folder, f"*{_ending(path)}")].append(path)
    entries: list[tuple[str, list[str]]] = []
    for pattern, paths in alike.items():
        own = _spoken_of(paths, words) if _are_many(paths) else paths
        entries += [(path, [path]) for path in own] + [(pattern, paths)] * (own != paths)
    lines = [_line(name, paths, words, hinted=at < _HINTED) for at, (name, paths) in enumerate(entries[:_LINES])]
    left = [path for _, paths in entries[_LINES:] for path in paths]
    tops = list(dict.fromkeys(path.split("/")[0] + "/" for path in left if "/" in path))[:_WORDS_SHOWN]
    more = [f"({len(left)} more files{' in ' * bool(tops)}{', '.join(tops)})"] * bool(left)
    return [*sorted(lines), *more]


def _are_many(paths: Sequence[str]) -> bool:
    """Modules, and a few tables with different columns, are each their own thing.

    A numbered series is one thing however short.
    """
    is_series = len({re.sub(r"\d+", "", path) for path in paths}) == 1
    if not is_series and kind_of(paths[0]) == "table" and len(paths) <= 2 * _MANY and len(groups(paths)) > 1:
        return False
    return len(paths) >= (2 if is_series else 3 * _MANY if kind_of(paths[0]) == "code" else _MANY)


def _spoken_of(paths: Sequence[str], words: Words) -> list[str]:
    """People say `the shopping list` for shopping_list.xlsx. Such a file gets a line beside that of its like."""
    found = [path for path in paths if words.spells(Path(path).stem) and not Path(path).stem.isdigit()]
    return found if len(found) <= _NAMES_SHOWN else []


def _ending(path: str) -> str:
    return Path(path).suffix.lower()


def _line(name: str, paths: list[str], words: Words, *, hinted: bool) -> str:
    hints = []
    if len(paths) > 1:
        folders = list(dict.fromkeys(os.path.dirname(path).split("/")[0] + "/" for path in paths if "/" in path))
        where = f" in {', '.join(folders[:_FOLDERS_SHOWN])}" * (name.startswith("*") and bool(folders))
        names = list(dict.fromkeys(map(os.path.basename, [paths[0], *sample_paths(paths, _NAMES_SHOWN)])))
        hints.append(f"{len(paths)} files{where}" + f", like {', '.join(names[:_NAMES_SHOWN])}" * hinted)
    with suppress(Exception):  # `details` says what is wrong with a file, if it is needed
        if hinted and (hint := _hint(paths[0], words)):
            hints.append(hint)
    return f"{name} ({'; '.join(hints)})" if hints else name


def _hint(path: str, words: Words) -> str:
    kind = kind_of(path)
    if kind == "table":
        import tables

        frame = tables.read_table(path)
        layout, columns = frame.attrs["layout"], _some("columns", list(frame), words)
        others = _some("other sheets", [sheet for sheet in layout.sheets if sheet != layout.sheet], words)
        return f"{_some('sheet', [layout.sheet], words)} has the {columns}; {others}" if others else columns
    if kind == "database":
        with closing(connect(path)) as database:
            names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            return _some("tables", [name for (name,) in names], words)
    if kind == "archive":
        return f"holds {', '.join(sample_paths(members(path), _NAMES_SHOWN))}"
    if kind == "code":
        return _some("defines", re.findall(r"^(?:def|class|function) (\w+)", text_of(path), re.MULTILINE)[:40], words)
    # This tells the model that a goal is about the inside of a file, and not about its name.
    phrase = words.phrase_in(text_of(path))
    return f'has the words "{phrase}"' if phrase else ""


def _some(label: str, names: Sequence[object], words: Words) -> str:
    texts = [" ".join(str(name).split())[:30] for name in names]
    best = set(sorted(texts, key=lambda text: -words.hits(text))[:_WORDS_SHOWN])
    return f"{label} {', '.join(text for text in texts if text in best)}" if texts else ""
