"""`offline-agent memory`: facts, documents and what runs have taught."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer
from typer import Argument, Option

from offline_agent.cli import memory_tuning, options
from offline_agent.cli.memory_frame import Global, KindName, opened, progress_bar
from offline_agent.cli.terminal import out, plain, print_json, say
from offline_agent.errors import UserError

if TYPE_CHECKING:
    from offline_agent.memory import Entry, Hit, Store
    from offline_agent.sandbox import Kind

app = typer.Typer(help="Keep facts, index documents, and search them.", no_args_is_help=True)

_ALIKE = 0.8


@app.command()
def add(
    text: Annotated[str, Argument(metavar="TEXT", help="One fact, in quotes.")],
    workspace: options.Workspace = None,
    everywhere: Global = False,
) -> None:
    """Keep a fact. A run sees it when it bears on the task."""
    from offline_agent.memory import fact
    from offline_agent.memory.search import open_searcher

    entry = fact(text, "user")
    with opened(workspace, everywhere, create=True) as store, open_searcher(store) as searcher:
        number, new = store.add(entry)
        vector = searcher.index.vectors(store.get([number]))
        others = [other for other in store.get(searcher.index.nearest(vector, "fact", 2)) if other.id != number]
        say(f"{'Remembered as' if new else 'That is already'} entry {number}, {_place(store)}.")
        if new and others and (searcher.index.vectors(others[:1]) @ vector.T).item() >= _ALIKE:
            say(f"Entry {others[0].id} is much like it. If that is outdated, forget it: {others[0].text}", "yellow")


@app.command()
def search(
    query: Annotated[str, Argument(metavar="QUERY", help="`-` reads one query a line from stdin.")],
    workspace: options.Workspace = None,
    everywhere: Global = False,
    limit: Annotated[int, Option(min=1, max=14, metavar="N", help="The most results.")] = 5,
    explain: Annotated[bool, Option("--explain", help="Also tell, on stderr, what was dropped and why.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Show the entries that are relevant, best first, or none."""
    from offline_agent.memory import select
    from offline_agent.memory.search import open_searcher

    lines = (line.decode("utf-8-sig", "replace") for line in sys.stdin.buffer) if query == "-" else [query]
    with opened(workspace, everywhere) as store, open_searcher(store, hold=query == "-") as searcher:
        with progress_bar() as progress:
            searcher.index.fill(progress)
        for line in lines:
            hits = select(searcher.judge(line), limit)
            _show_hits([hit for hit in hits if hit.kept], store, as_json)
            for hit in (hit for hit in hits if explain and not hit.kept):
                say(f"Dropped {hit.entry.id} at {hit.score:.2f}, {hit.why}: {_brief(hit.entry)}", "dim")
            sys.stdout.flush()


@app.command()
def index(
    path: Annotated[Path, Argument(metavar="PATH", help="A folder or a file.")],
    workspace: options.Workspace = None,
    everywhere: Global = False,
) -> None:
    """Read text, source, documents, mail and scans. Run it again to take in changes and forget deleted files."""
    from offline_agent import config
    from offline_agent.memory import index_documents
    from offline_agent.memory.search import open_searcher

    sandbox = cast("Kind", config.load().options.get("sandbox", "auto"))
    with opened(workspace, everywhere, create=True) as store, open_searcher(store) as searcher:
        with progress_bar() as progress:
            done = index_documents(store, path, progress, sandbox)
            if not (path.exists() or done.forgotten):
                raise UserError(f"There is no {path}: give a folder or a file.")
            for skipped, why in done.skipped:
                say(f"Skipped {skipped}: {why}.", "yellow")
            for noted, note in done.notes:
                say(f"{noted}: {note}", "dim")
            searcher.index.fill(progress)
        counts = (
            f"{done.read} read, {done.unchanged} unchanged, {done.forgotten} forgotten, {len(done.skipped)} skipped"
        )
        say(f"Files indexed {_place(store)}: {counts}.")


@app.command("list")
def list_(
    workspace: options.Workspace = None,
    everywhere: Global = False,
    kind: Annotated[KindName | None, Option(help="Only this kind.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """List the entries that a run in the folder could recall. Passages are counted by file, unless asked for."""
    from collections import Counter

    from offline_agent.memory import KINDS

    with opened(workspace, everywhere) as store:
        entries = [entry for one in ([kind] if kind else KINDS) for entry in store.entries(one)]
    if as_json:
        print_json([_record(entry) for entry in entries])
        return
    if not entries:
        say(f"Nothing is remembered {_place(store)}. See `offline-agent memory --help`.")
    for entry in (entry for entry in entries if kind or entry.kind != "passage"):
        about = f"{entry.kind}, {entry.located(entry.source)}{'' if entry.scope else ', global'}"
        out.print(plain(f"{entry.id:>5}  {_brief(entry)}") + plain(f"  ({about})", "dim"))
    for source, count in Counter(entry.source for entry in entries if not kind and entry.kind == "passage").items():
        out.print(plain(f"{'':>5}  {source}") + plain(f"  ({count} passage{'s' * (count != 1)})", "dim"))


@app.command()
def forget(
    names: Annotated[list[str], Argument(metavar="ID...", help="From `memory list`, or a path that was indexed.")],
    workspace: options.Workspace = None,
    everywhere: Global = False,
) -> None:
    """Remove entries, or all the passages of a file or folder."""
    from offline_agent.memory import scope_of

    with opened(workspace, everywhere, must_exist=False) as store, store.changing():
        for name in names:
            if name.isdecimal() and len(name) < 18 and store.get([int(name)]):
                store.forget([int(name)])
            elif paths := [
                path for path in store.documents() if name and Path(path).is_relative_to(scope_of(Path(name)))
            ]:
                for path in paths:
                    store.set_document(path, None)
            else:
                raise UserError(
                    f"There is no entry or document {name!r} {_place(store)}, so nothing was forgotten: see "
                    "`offline-agent memory list`, with -w for another folder's."
                )
    say(f"Forgot {', '.join(names)}.")


@app.command()
def export(workspace: options.Workspace = None, everywhere: Global = False) -> None:
    """Print the folder's entries, or the global ones, as JSON lines for `memory import`."""
    from offline_agent.memory.transfer import export_lines

    with opened(workspace, everywhere, must_exist=False) as store:
        lines = list(export_lines(store))
    print("\n".join(lines))


@app.command("import")
def import_(
    file: Annotated[Path, Argument(metavar="FILE", help="From `memory export`.")],
    workspace: options.Workspace = None,
    everywhere: Global = False,
) -> None:
    """Add the entries of an export. Duplicates merge."""
    from offline_agent.memory.search import open_searcher
    from offline_agent.memory.transfer import import_entries, read_export

    entries = read_export(file)
    with opened(workspace, everywhere, create=True) as store, open_searcher(store) as searcher:
        new = import_entries(store, entries)
        with progress_bar() as progress:
            searcher.index.fill(progress)
        say(f"Imported {new} new entries of {len(entries)}, {_place(store)}.")


for command in (memory_tuning.threshold, memory_tuning.calibrate, memory_tuning.embedder):
    app.command()(command)


def _show_hits(hits: list["Hit"], store: "Store", as_json: bool) -> None:
    from offline_agent.memory import is_stale

    if as_json:
        print_json([{**_record(hit.entry), "score": hit.score} for hit in hits])
    elif not hits:
        say(f"Nothing relevant is remembered {_place(store)}.")
    for hit in [] if as_json else hits:
        out.print(plain(f"{hit.score:.2f}  {hit.entry.located(hit.entry.source)}  (entry {hit.entry.id})", "bold"))
        out.print(plain(hit.entry.text + "\n"))
    for source in dict.fromkeys(hit.entry.source for hit in hits if is_stale(store, hit.entry)):
        say(f"{source} has changed since it was read: run `offline-agent memory index` on it.", "yellow")


def _record(entry: "Entry") -> dict[str, object]:
    record = {"id": entry.id, "kind": entry.kind, "text": entry.text, "source": entry.source, "global": not entry.scope}
    return {**record, **({"page": entry.page} if entry.page else {})}


def _brief(entry: "Entry") -> str:
    return " ".join(entry.text.split())[:200]


def _place(store: "Store") -> str:
    return f"for {store.scope}" if store.scope else "for every workspace"
