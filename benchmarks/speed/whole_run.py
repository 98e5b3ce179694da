"""A whole run: the share of its time that is ours, and its memory over 100 steps."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import psutil

from offline_agent.agent import Budget, Job, run_job
from offline_agent.catalog import ModelFile
from offline_agent.engine import Completion, EngineSettings, Message, Model, Request, Watcher, load_model
from offline_agent.units import MIB

_EXAMPLE = Path(__file__).parents[2] / "examples" / "expenses"
_GOALS = [
    "Write summary.csv with the total amount for each category in expenses.csv, largest first",
    "What is the largest single amount in expenses.csv?",
]
_STEPS = 100


def overhead(given: Namespace, file: ModelFile, settings: EngineSettings) -> None:
    with tempfile.TemporaryDirectory() as name:
        spans_file, folder = Path(name, "spans"), shutil.copytree(_EXAMPLE, Path(name, "work"))
        options = ["-w", folder, "--model", file.path, "--context", "4096", "--no-memory", "-y", "--json"]
        command = [sys.executable, "-m", "benchmarks.speed.stopwatch", spans_file, "run", *_GOALS, *options]
        started = time.monotonic()
        result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout)
        whole = time.monotonic() - started
        covered = reached = 0.0
        for start, end in sorted(json.loads(spans_file.read_text())):
            covered += max(0.0, end - max(start, reached))
            reached = max(reached, end)
    peak = result["usage"]["peak_rss_mb"]
    print(f"{result['status']} in {result['sandbox']}: {whole:.1f} s, of which {whole - covered:.2f} s are ours")
    print(f"that is {(whole - covered) / whole:.1%}; peak memory {peak} MiB, {peak * MIB / file.size:.3f} of the file")


class _Endless(Model):
    """The real model, held to a new command at each step, so that the run goes on and fills the context."""

    def __init__(self, model: Model) -> None:
        self.name, self.context, self.profile, self._model = model.name, model.context, model.profile, model
        self.sizes: list[int] = []

    def count_tokens(self, messages: Sequence[Message]) -> int:
        return self._model.count_tokens(messages)

    def complete(self, request: Request, watch: Watcher) -> Completion:
        if "shell" not in request.grammar:  # it is still reading the goal
            return self._model.complete(request, watch)
        self.sizes.append(psutil.Process().memory_info().rss)
        opening = json.dumps(f'{{"command": "shell"}}\n```bash\necho step {len(self.sizes)} ')
        return self._model.complete(replace(request, grammar=rf'start: {opening} /[0-9]/ "\n```"'), watch)


def memory(given: Namespace, file: ModelFile, settings: EngineSettings) -> None:
    with tempfile.TemporaryDirectory() as name, load_model(given.model, settings) as loaded:
        model, folder = _Endless(loaded), shutil.copytree(_EXAMPLE, Path(name, "work"))
        job = Job(("Keep counting",), folder, loop="open", budget=Budget(steps=_STEPS, seconds=7200))
        result = run_job(job, model, runs_dir=Path(name, "runs"))
    sizes = ", ".join(f"{model.sizes[step - 1] // MIB} at step {step}" for step in (2, 25, 50, 75, _STEPS))
    peak = result.usage.peak_rss_mb
    print(f"MiB: {sizes}; peak {peak}, {peak * MIB / file.size:.3f} of the file")
