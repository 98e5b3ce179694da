"""The first lines of a script, which open the files that matter, so that the model starts from data read right."""

import json
import keyword
import posixpath
import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from offline_agent.agent import prompts
from offline_agent.agent.survey import Source

_USUAL_NAMES = {
    "table": "df",
    "log": "lines",
    "database": "con",
    "json": "data",
    "jsonl": "data",
    "json_files": "data",
    "json_lists": "data",
    "lines": "lines",
    "document": "text",
    "zip": "archive",
    "tar": "archive",
}
_SPELLED_OUT = 5
_SQL_WORDS = """all check database default from group in index order query select table to transaction update
values""".split()  # noqa: SIM905
_FIRST: Sequence[str | None] = (None,)

Part = tuple[Source, str | None]


def lead(sources: Sequence[Source], made: Sequence[str], *, tolerant: bool) -> str:
    parts = _parts(sources)
    usual = [_USUAL_NAMES[source.loader] for source, _ in parts]
    imports: list[str] = []
    lines: list[str] = []
    for (own, (source, sheet)), name in zip(_named(parts).items(), usual, strict=True):
        text = prompts.render(
            "load_lines" if source.loader == "log" else f"load_{source.loader}",
            name=name if usual.count(name) == 1 else own,
            paths=[quoted(path) for path in source.paths],
            pattern=quoted(source.pattern) if source.pattern and source.count > _SPELLED_OUT else "",
            sheet=quoted(sheet) if sheet else "",
            label=quoted(source.label) if source.label else "",
            preamble=source.preamble,
            encoding="" if source.encoding == "utf-8" else f', encoding="{source.encoding}"',
            tolerant=tolerant,
        )
        for line in text.split("\n"):
            (imports if line.startswith(("import ", "from ")) else lines).append(line)
    for folder in dict.fromkeys(posixpath.dirname(path) for path in made):
        imports.append("import os")
        lines.append(f"os.makedirs({quoted(folder)}, exist_ok=True)")
    return "".join(f"{line}\n" for line in [*dict.fromkeys(imports), *lines])


def tables(sources: Sequence[Source]) -> dict[str, Part]:
    """Each table or sheet, under the name that a query uses for it."""
    return _named(_parts([source for source in sources if source.has_rows]))


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _parts(sources: Sequence[Source]) -> list[Part]:
    whole = [source for source in sources if source.loader]
    return [(source, sheet) for source in whole for sheet in source.sheets or _FIRST]


def _named(parts: Sequence[Part]) -> dict[str, Part]:
    named: dict[str, Part] = {}
    for source, sheet in parts:
        # Several files go by their folder.
        title = (sheet or "").strip("*") or PurePosixPath(posixpath.commonpath(source.paths)).stem
        named[_identifier(title, named)] = (source, sheet)
    return named


def _identifier(title: str, taken: Collection[str]) -> str:
    name = re.sub(r"\W+", "_", title.lower(), flags=re.ASCII).strip("_")
    usable = name.isidentifier() and not keyword.iskeyword(name) and name not in _SQL_WORDS and name not in taken
    return name if usable else f"data{len(taken) + 1}"
