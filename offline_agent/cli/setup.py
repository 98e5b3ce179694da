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
    from offline_agent.catalog import DEFAULT_MODEL
    from offline_agent.engine import gpu_advice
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
    _evaluate_prompts(model or DEFAULT_MODEL)
    if advice := gpu_advice():
        terminal.say(advice, "yellow")


def _evaluate_prompts(name: str) -> None:
    """The worked examples take minutes to read on a small CPU, once. Here is a better time than the first task."""
    from offline_agent.agent import prompts
    from offline_agent.engine import EngineSettings, Message, Request, load_model

    terminal.say("Letting the model read its worked examples. The first time, this takes a few minutes on a CPU.")
    try:
        with load_model(name, EngineSettings()) as model:
            for system in prompts.with_examples() if model.profile.examples else []:
                messages = Message("system", system, shared=True), Message("user", ".")
                if model.count_tokens(messages) < model.context:
                    model.complete(Request(messages, "start: /[a-z]/", max_tokens=1), lambda _: None)
    except UserError as error:
        terminal.say(f"The first task will do that instead. {error}", "yellow")
