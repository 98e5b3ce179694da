"""`offline-agent setup`."""

from typing import Annotated

import typer

from offline_agent.cli import options, terminal
from offline_agent.cli.models import pull_with_progress


def setup(
    model: Annotated[str | None, typer.Option(metavar="NAME", help="A name from `models list`.")] = None,
    sandbox: options.SandboxKind = "auto",
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Install system packages without asking.")] = False,
) -> None:
    """Fetch the model and make the sandbox ready. Safe to repeat."""
    from offline_agent.catalog import DEFAULT_MODEL
    from offline_agent.sandbox import install

    # The sandbox comes first because it may ask a question, and the model can then be left to download.
    ready = install(sandbox, confirm=lambda question: yes or terminal.confirm(question), say=terminal.say)
    terminal.say(f"The {ready} sandbox is ready.")
    pull_with_progress(model or DEFAULT_MODEL)
