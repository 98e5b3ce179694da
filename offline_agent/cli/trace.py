"""`offline-agent trace`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from offline_agent.cli import options
from offline_agent.cli.report import write_file
from offline_agent.cli.stored import open_store


def trace(
    name: options.Run,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE.json", help="The file to write. Default: stdout.")
    ] = None,
    content: Annotated[bool, Option("--content", help="Include goals, prompts, commands and output.")] = False,
) -> None:
    """Export a run as OpenTelemetry JSON, with the GenAI conventions."""
    from offline_agent.runs.trace import export

    line = json.dumps(export(open_store().find(name).history(), content=content))
    write_file(output or Path("-"), line + "\n")
