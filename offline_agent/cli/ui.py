"""`offline-agent ui`."""

from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Option

from offline_agent.cli import options
from offline_agent.cli.jobs import JobOptions, ModelOptions, model_name, own_commands
from offline_agent.cli.terminal import say
from offline_agent.errors import UserError

if TYPE_CHECKING:
    from offline_agent.agent import Job

G = TypeVar("G", JobOptions, ModelOptions)


def ui(
    workspace: options.Workspace = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, metavar="N", help="The port to listen on. Default: 8642, or any free one.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the link.")] = False,
    model: options.ModelName = None,
    sandbox: options.SandboxOrNone = None,
    threads: options.Threads = None,
) -> None:
    """Open the web app, and print its link. It answers only on this machine, and only with that link.

    The other options of `run` come from your config.
    """
    from offline_agent import config
    from offline_agent.sandbox import SandboxSpec
    from offline_agent.web.desk import Settings
    from offline_agent.web.server import WebApp

    flags = {"model": model, "sandbox": sandbox, "threads": threads}
    values = {**config.load().options, **{name: value for name, value in flags.items() if value}}
    given, engine, folder = _group(JobOptions, values), _group(ModelOptions, values), _first_folder(workspace)
    with own_commands() as own:

        def job_for(folder: Path) -> "Job":
            return replace(engine.added_to(replace(given, workspace=folder).job(())), commands=own)

        spec, exclude = SandboxSpec(kind=given.sandbox), tuple(given.exclude or ())
        app = WebApp(Settings(job_for, folder, model_name(engine.model), spec, exclude), port)
        print(app.keys.link, flush=True)
        say("offline-agent is running. Keep that link to yourself. Ctrl-C stops it.", "dim")
        if not no_browser:
            app.open_browser(if_none=lambda: say("No browser could be started: open the link yourself.", "yellow"))
        app.serve()


def _group(group: type[G], values: dict[str, Any]) -> G:
    return group(**{field.name: values[field.name] for field in fields(group) if field.name in values})


def _first_folder(given: Path | None) -> Path | None:
    """Started in the home folder, as from a desktop's menu, the page asks for one."""
    from offline_agent.workspace import checked_source

    if given:
        return checked_source(given)
    with suppress(UserError):
        return checked_source(Path())
    return None
