"""The program's help: its commands in groups, and a suggestion for a command that does not exist."""

import inspect
from typing import Any

from typer.core import TyperGroup

from offline_agent.errors import UserError

_GROUPS = {
    "Do a task": ("run", "chat", "ui", "resume"),
    "Review, apply and undo": ("runs", "diff", "apply", "undo", "rollback", "show", "report", "trace"),
    "Repeat work": ("recipe", "batch", "replay", "memory"),
    "Set up": ("setup", "doctor", "models", "config", "bundle"),
    "Measure and tidy up": ("bench", "eval", "gc", "delete"),
}
_EXAMPLES = (
    "offline-agent setup",
    'offline-agent run "Put the photos in a folder for each month" -w ~/photos',
    'offline-agent run "Fix the failing test" --check "pytest -q"',
    "offline-agent undo last",
    "offline-agent run --help",
)
# What other programs call our commands.
_GUESSES = {
    **dict.fromkeys(("history", "list", "ls", "log", "status"), "runs"),
    **dict.fromkeys(("do", "ask", "start", "exec"), 'run "GOAL"'),
    **dict.fromkeys(("install", "init"), "setup"),
    **dict.fromkeys(("serve", "web", "gui"), "ui"),
    **dict.fromkeys(("revert", "restore"), "undo last"),
    **dict.fromkeys(("settings", "options"), "config"),
    **dict.fromkeys(("clean", "prune"), "gc"),
    "continue": "resume last",
    "pull": "models pull NAME",
    "version": "--version",
}


class Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in _GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name, _first_paragraph(self.commands[name].help or "")) for name in names])
        with formatter.section("Examples"):
            formatter.write("".join(f"  {line}\n" for line in _EXAMPLES))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        word = args[0].lower()
        if word == "help" and not ctx.resilient_parsing:
            raise UserError(f"There is no command help: use `{' '.join(['offline-agent', *args[1:], '--help'])}`.")
        if word in _GUESSES and not ctx.resilient_parsing:
            raise UserError(f"There is no command {word}: did you mean `offline-agent {_GUESSES[word]}`?")
        if " " in word and not ctx.resilient_parsing:
            raise UserError('That looks like a goal: give it to `offline-agent run "GOAL"`.')
        return super().resolve_command(ctx, args)


def _first_paragraph(text: str) -> str:
    return " ".join(inspect.cleandoc(text).split("\n\n")[0].split())
