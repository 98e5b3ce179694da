"""The program's help: commands and options in groups, examples, and a suggestion for a command that does not exist."""

import difflib
import inspect
from collections.abc import Iterable, Mapping
from typing import Any

from typer import Typer
from typer.core import TyperCommand, TyperGroup

from offline_agent.errors import UserError

_COMMAND_GROUPS = {
    "Do a task": ("run", "chat", "ui", "resume"),
    "Review, apply and undo": ("runs", "diff", "apply", "undo", "rollback", "show", "report", "trace"),
    "Repeat work": ("recipe", "batch", "replay", "memory"),
    "Set up": ("setup", "doctor", "models", "config", "bundle"),
    "Measure and tidy up": ("bench", "eval", "gc", "delete"),
}
# By the parameter's name. The options that are in no group come first.
_OPTION_GROUPS = {
    "Asking and applying": ("yes", "approve", "apply", "edit_plan", "require_evidence", "allow_loss"),
    "The model": ("model", "effort", "role", "loop", "no_memory", "seed", "threads", "gpu_layers", "context"),
    "Budgets": ("max_time", "max_steps", "max_tokens", "max_memory"),
    "The sandbox": ("sandbox", "image", "mount", "command_timeout", "sandbox_memory"),
}
_FEW_OPTIONS = 14  # which are easier to read as one list
EXAMPLES = {
    "": (
        "setup",
        'run "Put the photos in a folder for each month" -w ~/photos',
        'run "Fix the failing test" --check "pytest -q"',
        "undo last",
        "run --help",
    ),
    "setup": ("setup", "setup --model qwen3:4b", "setup --model http://gpu-box:8080"),
    "run": (
        'run "How much did I spend on travel?" -w ~/accounts',
        'run "Rename all .jpeg files to .jpg" -y',
        'run "Fix the failing test" --check "pytest -q"',
        "run \"Merge the CSVs\" --model 'http://localhost:11434#qwen3:4b'",
    ),
    "resume": ("resume last --max-time 30m",),
    "batch": ('batch clients/*/ --goal "How many orders have no date?"', "batch clients/*/ --recipe merge-tables -y"),
    "apply": ("apply last", "apply last summary.csv"),
    "undo": ("undo", "undo last summary.csv"),
    "rollback": ("rollback last --to 2",),
    "eval": ("eval dev --sample 5",),
    "models": ("models list", "models pull smollm3-3b", "models add ~/my-model.gguf --name mine"),
    "memory": ('memory add "Our fiscal year starts on 1 April"', "memory index ~/manuals --global"),
    "recipe": ("recipe save last monthly", "recipe run monthly -w april"),
    "bundle": ("bundle create /media/stick/agent --slim",),
}
# What other programs call our commands, by the group in which they are tried.
_GUESSES = {
    "": {
        **dict.fromkeys(("history", "list", "ls", "log", "status"), "runs"),
        **dict.fromkeys(("do", "ask", "start", "exec"), 'run "GOAL"'),
        **dict.fromkeys(("install", "init"), "setup"),
        **dict.fromkeys(("serve", "web", "gui"), "ui"),
        **dict.fromkeys(("revert", "restore"), "undo last"),
        **dict.fromkeys(("settings", "options"), "config"),
        **dict.fromkeys(("clean", "prune"), "gc"),
        **dict.fromkeys(("rm", "remove"), "delete RUN"),
        "continue": "resume last",
        "pull": "models pull NAME",
        "version": "--version",
    },
    "models": {
        **dict.fromkeys(("rm", "delete"), "remove NAME"),
        **dict.fromkeys(("download", "get", "install"), "pull NAME"),
    },
    "memory": {**dict.fromkeys(("rm", "remove", "delete"), "forget ID"), "remember": "add TEXT"},
}
_ALIKE = 0.65  # "rnu" is like "run", and "sort" is not like "report"


def style_all(app: Typer) -> None:
    for command in app.registered_commands:
        command.cls = _Leaf
    for group in app.registered_groups:
        group.cls = _Family
        if group.typer_instance:
            style_all(group.typer_instance)


def usage(command: Any) -> str:
    arguments = [placeholder(param) for param in command.params if param.param_type_name == "argument"]
    has_options = any(param.param_type_name == "option" for param in command.params)
    return " ".join([*arguments, *["[OPTIONS]"] * has_options])


def placeholder(argument: Any) -> str:
    name: str = argument.metavar or argument.name.upper() + "..." * (argument.nargs == -1)
    return name if argument.required or name.startswith("[") else f"[{name}]"


def meaning(param: Any) -> str:
    notes = [param.help or ""]
    if isinstance(param.default, str | int | float) and not isinstance(param.default, bool) and param.default != "":
        notes.append(f"Default: `{param.default}`.")
    if param.param_type_name == "option":
        notes += ["Required."] * param.required + ["May be repeated."] * (param.multiple and "epeat" not in notes[0])
    return " ".join(notes).strip()


class _Leaf(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [usage(self)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        params: list[Any] = self.get_params(ctx)
        arguments = [(placeholder(one), meaning(one)) for one in params if one.param_type_name == "argument"]
        options = {
            one.name: (record[0], meaning(one))
            for one in params
            if one.param_type_name == "option" and (record := one.get_help_record(ctx))
        }
        groups = {
            title: [options.pop(name) for name in names if name in options]
            for title, names in (_OPTION_GROUPS if len(options) > _FEW_OPTIONS else {}).items()
        }
        _write_lists(formatter, {"Arguments": arguments, "Options": list(options.values()), **groups})
        _write_examples(ctx, formatter)


class _Family(TyperGroup):
    def sections(self) -> Mapping[str, Iterable[str]]:
        return {"Commands": self.commands}

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        summaries = {name: _first_paragraph(command.help or "") for name, command in self.commands.items()}
        lists = {title: [(name, summaries[name]) for name in names] for title, names in self.sections().items()}
        _write_lists(formatter, lists)
        _write_examples(ctx, formatter)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in self.commands or args[0].startswith("-") or ctx.resilient_parsing:
            return super().resolve_command(ctx, args)
        word, family = args[0].lower(), _path(ctx)
        program = f"offline-agent {family}".strip()
        if word == "help":
            raise UserError(f"There is no command help: use `{' '.join([program, *args[1:], '--help'])}`.")
        alike = difflib.get_close_matches(word, self.commands, n=1, cutoff=_ALIKE)
        if " " in word and not family:
            raise UserError('That looks like a goal: give it to `offline-agent run "GOAL"`.')
        if guess := _GUESSES.get(family, {}).get(word) or next(iter(alike), None):
            raise UserError(f"There is no command {word}: did you mean `{program} {guess}`?")
        if family:
            raise UserError(f"There is no command {word}: `{program}` has {', '.join(self.commands)}.")
        raise UserError(
            f'There is no command {word}: see `{program} --help`, or give a goal to `{program} run "GOAL"`.'
        )


class Program(_Family):
    def sections(self) -> Mapping[str, Iterable[str]]:
        return _COMMAND_GROUPS


def _path(ctx: Any) -> str:
    """The words after the program's name, as in `models list`."""
    return f"{_path(ctx.parent)} {ctx.info_name}".strip() if ctx.parent else ""


def _write_lists(formatter: Any, lists: Mapping[str, list[tuple[str, str]]]) -> None:
    for title, rows in lists.items():
        if rows:
            with formatter.section(title):
                formatter.write_dl(rows)


def _write_examples(ctx: Any, formatter: Any) -> None:
    if examples := EXAMPLES.get(_path(ctx)):
        with formatter.section("Examples"):
            formatter.write("".join(f"  offline-agent {line}\n" for line in examples))


def _first_paragraph(text: str) -> str:
    return " ".join(inspect.cleandoc(text).split("\n\n")[0].split())
