"""What the live view and the log cost, as a share of a run, and how soon something shows.

    python benchmarks/view.py [--model NAME] [--threads N] [--rounds N]

Each round is a real run on a copy of examples/expenses, drawn on a pseudo-terminal of 80 columns. Processor time is
counted in every call of the view and the log, and in the thread that draws. It is set against the run's duration, as if
it held up the model for all that time. On a busy machine that flatters, so it is also set against the run's own
processor time for each of its threads, which the load does not stretch.
"""

import argparse
import functools
import json
import os
import pty
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

GOALS = ("How much did I spend on travel?", "Write the total for each category to totals.csv")
EXAMPLE = Path(__file__).parent.parent / "examples/expenses"


def measured_run(report: Path) -> None:
    """The program itself, with a meter on the view and the log."""
    from rich.live import Live

    from offline_agent.cli.main import main
    from offline_agent.cli.viewer import Viewer
    from offline_agent.runs.log import RunFolder

    spent, inside = {"view": 0.0, "log": 0.0}, threading.local()

    def metered(function: Callable[..., Any], part: str) -> Callable[..., Any]:
        @functools.wraps(function)
        def wrapper(*arguments: Any, **options: Any) -> Any:
            if getattr(inside, "already", False):
                return function(*arguments, **options)
            inside.already, start = True, time.thread_time()
            try:
                return function(*arguments, **options)
            finally:
                inside.already = False
                spent[part] += time.thread_time() - start

        return wrapper

    for name in ("waiting", "show", "starts", "review"):
        setattr(Viewer, name, metered(getattr(Viewer, name), "view"))
    Live.refresh = metered(Live.refresh, "view")
    RunFolder.append = metered(RunFolder.append, "log")
    start = time.monotonic()
    with suppress(SystemExit):
        main()
    report.write_text(json.dumps(spent | {"seconds": time.monotonic() - start, "cpu": time.process_time()}))


def on_a_terminal(argv: list[Any], **environment: str) -> float:
    """Returns the seconds until the first output."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"} | environment
    start = time.monotonic()
    with subprocess.Popen(argv, stdin=theirs, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        os.read(ours, 1)
        first = time.monotonic() - start
        with suppress(OSError):  # how Linux says that the other side has closed
            while os.read(ours, 65536):
                pass
    os.close(ours)
    return first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="smollm3-3b")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=2)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder, report, home = shutil.copytree(EXAMPLE, scratch / "folder"), scratch / "report", str(scratch / "home")
        # A run that is refused starts as any other does.
        refused = [sys.executable, "-m", "offline_agent", "run", "goal", "-w", scratch / "missing"]
        firsts = [on_a_terminal(refused, OFFLINE_AGENT_HOME=home) * 1000 for _ in range(5)]
        print(f"First output: {statistics.median(firsts):.0f} ms ({min(firsts):.0f} to {max(firsts):.0f})")
        options = ["-w", folder, "--model", given.model, "--threads", str(given.threads), "--no-memory"]
        for number in range(given.rounds):
            argv = [
                sys.executable,
                __file__,
                "run",
                GOALS[number % len(GOALS)],
                *options,
                "--approve=none",
                "--apply=no",
            ]
            on_a_terminal(argv, OFFLINE_AGENT_HOME=home, MEASURED_RUN=str(report))
            run = json.loads(report.read_text())
            report.unlink()
            cost = run["view"] + run["log"]
            print(
                f"Run of {run['seconds']:.1f} s: view {run['view'] * 1000:.0f} ms, log {run['log'] * 1000:.1f} ms; "
                f"{cost / run['seconds']:.2%} of its duration, "
                f"{cost / (run['cpu'] / given.threads):.2%} of its processor time a thread"
            )


if __name__ == "__main__":
    if path := os.environ.get("MEASURED_RUN"):
        measured_run(Path(path))
    else:
        main()
