"""`offline-agent setup`."""

from typing import Annotated

import typer

from offline_agent.cli import options, terminal
from offline_agent.cli.models import pull_with_progress, showing_progress
from offline_agent.errors import UserError


def setup(
    model: Annotated[str | None, typer.Option(metavar="NAME", help="A name from `models list`.")] = None,
    embedder: Annotated[str | None, typer.Option(metavar="REPO", help="Another embedder to fetch.")] = None,
    sandbox: options.SandboxKind = "auto",
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Install system packages without asking.")] = False,
) -> None:
    """Fetch the model and the embedder, and make the sandbox ready. Safe to repeat."""
    from offline_agent import memory
    from offline_agent.agent.preparing import prepare
    from offline_agent.catalog import DEFAULT_MODEL
    from offline_agent.engine import fit, gpu_advice
    from offline_agent.sandbox import install

    # The sandbox comes first because it may ask a question, and the model can then be left to download.
    ready = install(sandbox, confirm=lambda question: yes or terminal.confirm(question), say=terminal.say)
    terminal.say(f"The {ready} sandbox is ready.")
    pull_with_progress(model or DEFAULT_MODEL)
    try:
        with showing_progress() as progress:
            memory.fetch_models(progress, embedder)
    except UserError as error:
        if embedder:
            raise
        terminal.say(f"Runs will go on without memory. {error}", "yellow")
    else:
        terminal.say("The embedder is ready.")
    try:
        prepare(model or DEFAULT_MODEL, terminal.say)
    except UserError as error:
        terminal.say(f"The first task will do that instead. {error}", "yellow")
    terminal.say(fit.recommendation())
    if advice := gpu_advice():
        terminal.say(advice, "yellow")
