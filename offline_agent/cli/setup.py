"""`offline-agent setup`."""

import json
from typing import Annotated

import typer

from offline_agent.cli import options, terminal
from offline_agent.cli.jobs import model_name
from offline_agent.cli.models import pull_with_progress, showing_progress
from offline_agent.errors import UserError


def setup(
    model: options.ModelName = None,
    embedder: Annotated[str | None, typer.Option(metavar="REPO", help="Another embedder to fetch.")] = None,
    sandbox: options.SandboxOrNone = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Install system packages without asking.")] = False,
) -> None:
    """Fetch the model and the embedder, and make the sandbox ready. Safe to repeat.

    With a model that you already have, or a server's address, no model is downloaded.
    """
    from offline_agent import catalog, config, memory
    from offline_agent.agent.preparing import prepare
    from offline_agent.engine import EngineSettings, fit, gpu_advice, is_server, served
    from offline_agent.sandbox import install

    usual = options.configured("model") or catalog.DEFAULT_MODEL
    name, sandbox = model or usual, sandbox or options.configured("sandbox") or "auto"
    if name == catalog.DEFAULT_MODEL and (others := catalog.alternatives()):
        terminal.say(f"This will download {name}.{others}")
    # The sandbox comes first because it may ask a question, and the model can then be left to download.
    ready = install(sandbox, confirm=lambda question: yes or terminal.confirm(question), say=terminal.say)
    terminal.say(f"The {ready} sandbox is ready.")
    if is_server(name):
        terminal.say(f"{served(name, EngineSettings()).name} is ready.")
    else:
        pull_with_progress(name)
    try:
        with showing_progress() as progress:
            memory.fetch_models(progress, embedder)
    except UserError as error:
        if embedder:
            raise
        terminal.say(f"Runs will go on without memory. {error}", "yellow")
    else:
        terminal.say("The embedder is ready.")
    if not is_server(name) and (warning := prepare(name, terminal.say)):
        terminal.say(warning, "yellow")
    terminal.say(fit.recommendation())
    if advice := gpu_advice():
        terminal.say(advice, "yellow")
    if name != usual:
        line = f"model = {json.dumps(model_name(name), ensure_ascii=False)}"
        terminal.say(f"Runs use {usual} unless you give --model, or put `{line}` in {config.load().path}.")
