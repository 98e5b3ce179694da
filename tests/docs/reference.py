"""Writes docs/cli.md from the code: `python -m tests.docs.reference`."""

import inspect
import re
from functools import cache
from pathlib import Path

import typer.main

from offline_agent.cli.help import meaning, placeholder, usage
from offline_agent.cli.main import build

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "cli.md"
_HEAD = """\
# Command line reference

<!-- Generated from the code by `python -m tests.docs.reference`. Change the help texts, not this page. -->

`offline-agent COMMAND --help` prints the same. [Running tasks](running.md) has the exit codes.
"""


@cache
def root_command():
    return typer.main.get_command(build())


def reference():
    root = root_command()
    commands = dict(_leaves(root, ""))
    index = [(f"[`{name}`](#{name.replace(' ', '-')})", _help(one).split("\n")[0]) for name, one in commands.items()]
    sections = [_HEAD, _table(["Command", "What it does"], index), _table(["Option", "Meaning"], _rows(root))]
    listed = {}
    for name, command in commands.items():
        rows, also = _rows(command), ""
        # The long list that `run` has is given once.
        shared = [row for row in listed.get("run", []) if row in rows and row[0].startswith("`-")]
        if len(shared) > 8:
            rows, also = [row for row in rows if row not in shared], ", ".join(_flag(row) for row in shared)
        listed[name] = rows
        sections += [
            f"## {name}\n",
            f"{_help(command)}\n",
            f"    offline-agent {name} {usage(command)}".rstrip() + "\n",
        ]
        sections += [_table(["Argument or option", "Meaning"], rows)] * bool(rows)
        sections += [f"As for [`run`](#run): {also}.\n"] * bool(also)
    return "\n".join(sections)


def _leaves(group, prefix):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _leaves(command, f"{prefix}{name} ")
        elif not command.hidden:
            yield prefix + name, command


def _help(command):
    return "\n\n".join(" ".join(part.split()) for part in inspect.cleandoc(command.help or "").split("\n\n"))


def _rows(command):
    return [(f"`{_spelling(p)}`", meaning(p)) for p in command.params if not getattr(p, "hidden", False)]


def _spelling(param):
    if param.param_type_name == "argument":
        return placeholder(param)
    flags = ", ".join([*sorted(param.opts, key=len), *param.secondary_opts])
    kind = param.type_descriptor
    value = param.metavar or ("|".join(kind.choices) if kind.is_choice else param.name.upper())
    return flags if param.is_flag else f"{flags} {value}"


def _flag(row):
    return f"`{re.search(r'--[a-z-]+', row[0])[0]}`"


def _table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
