"""`offline-agent memory threshold`, `calibrate` and `embedder`. What they set holds for every workspace."""

import math
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from offline_agent.cli import options
from offline_agent.cli.memory_frame import Global, KindName, opened, progress_bar
from offline_agent.cli.terminal import out, plain, say
from offline_agent.errors import UserError

if TYPE_CHECKING:
    from offline_agent.memory.search import Searcher


def threshold(
    kind: Annotated[KindName | None, Argument(metavar="[KIND]", help="fact, experience or passage.")] = None,
    value: Annotated[float | None, Argument(metavar="[VALUE]", help="Higher is more silent.")] = None,
) -> None:
    """Show the score that an entry needs to be recalled, or set it for a kind."""
    from offline_agent.memory.search import open_searcher

    if value is not None and not (math.isfinite(value) and 0 <= value <= 2):
        raise UserError(f"{value} is not a score: give one from 0 to 2, such as 0.55.")
    with opened(None, True, create=value is not None) as store, open_searcher(store) as searcher:
        if kind and value is not None:
            searcher.set_threshold(kind, value)
        _show(searcher)


def calibrate(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help='Lines like {"query": "...", "accept": ["a.md", 12]}.')
    ] = None,
    workspace: options.Workspace = None,
    everywhere: Global = False,
) -> None:
    """Set the thresholds from queries of your own about a folder's entries, or else from the built-in examples."""
    from offline_agent.memory import KINDS, calibration
    from offline_agent.memory.search import open_searcher

    examples = calibration.read_examples(file) if file else []
    with opened(workspace, everywhere, create=True) as store, open_searcher(store, hold=True) as searcher:
        if file:
            with progress_bar() as progress:
                searcher.index.fill(progress)
                done, total = count(), len(examples) * sum(map(store.has, KINDS))
                tick = lambda: progress("Searching", next(done), total)  # noqa: E731
                found = {kind: calibration.calibrate(searcher, kind, examples, tick) for kind in KINDS}
        else:
            found = {**calibration.built_in_thresholds(searcher.encoders)}
        if not any(value is not None for value in found.values()):
            raise UserError(
                f"Fewer than ten queries of {file} find an accepted entry of one kind: add more, or check -w."
            )
        for kind, value in found.items():
            if value is not None:
                searcher.set_threshold(kind, value)
        _show(searcher)


def embedder(
    name: Annotated[
        str | None,
        Argument(metavar="[NAME_OR_PATH]", help="From `setup --embedder`, or a sentence-transformers folder."),
    ] = None,
) -> None:
    """Show the embedder, or change to another: it is calibrated, and every entry is embedded again."""
    from offline_agent.memory import Store
    from offline_agent.memory.calibration import built_in_thresholds
    from offline_agent.memory.index import Index
    from offline_agent.memory.search import open_searcher

    chosen = str(Path(name).resolve()) if name and Path(name).is_dir() else name
    with opened(None, True, create=bool(name)) as store, open_searcher(store, chosen, hold=True) as searcher:
        if chosen:
            if not searcher.is_calibrated:
                say(f"Calibrating {chosen}...")
                for kind, value in built_in_thresholds(searcher.encoders).items():
                    searcher.set_threshold(kind, value)
            store.set_setting("embedder", chosen)
            with progress_bar() as progress:
                for scope in store.every_scope():
                    Index(Store(store.db, scope), searcher.encoders).fill(progress)
        _show(searcher)


def _show(searcher: "Searcher") -> None:
    out.print(plain(f"embedder    {searcher.encoders.name}"))
    for kind, value in searcher.thresholds.items():
        out.print(plain(f"{kind:<12}{value}"))
