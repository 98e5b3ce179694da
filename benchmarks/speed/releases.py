"""This checkout beside another, each started as a user starts it: `releases --against FOLDER`.

Each task is one new process for each side, with the model file in the page cache. The sides take turns at going first.
Both need their own `setup` beforehand. Held-out tasks are used, so that neither side was tuned on them.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from offline_agent import evals
from offline_agent.catalog import ModelFile
from offline_agent.engine import EngineSettings
from offline_agent.evals.suites import part_of
from offline_agent.runs.result import Result
from offline_agent.sandbox import SandboxSpec


@dataclass
class Side:
    """The lists hold seconds from the command's start, one for each task."""

    checkout: Path
    home: Path
    options: list[str]
    first_token: list[float] = field(default_factory=list)
    first_result: list[float] = field(default_factory=list)
    whole: list[float] = field(default_factory=list)
    trials: list[evals.Trial] = field(default_factory=list)

    def solve(self, task: evals.Assignment) -> Result:
        options = [*self.options, "-w", str(task.workspace), *(["--check", task.check] if task.check else [])]
        command = [sys.executable, "-P", "-m", "offline_agent", "run", *task.goals, *options]
        variables = os.environ | {"PYTHONPATH": str(self.checkout), "OFFLINE_AGENT_HOME": str(self.home)}
        started = time.time()
        printed = subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, capture_output=True).stdout
        self.whole.append(time.time() - started)
        result = Result.model_validate_json(printed)
        self._note_moments(next((self.home / "runs" / result.run_id).glob("*.jsonl")), started)
        return result

    def _note_moments(self, log: Path, started: float) -> None:
        events = [json.loads(line) for line in log.read_text().splitlines()]
        zero = datetime.fromisoformat(events[0]["at"]).timestamp() - (events[0]["elapsed"] or 0) - started
        if reply := next((event for event in events if event["event"] == "decided"), None):
            self.first_token.append(zero + reply["elapsed"] - reply["seconds"] + reply["reading_seconds"])
        # Only what is proposed for the last part shows all of the work.
        last_part = max((at for at, event in enumerate(events) if event["event"] == "planned"), default=0)
        early = [zero + event["elapsed"] for event in events[last_part:] if event["event"] == "proposed"]
        self.first_result.append(min([*early, self.whole[-1]]))

    @property
    def slowest_tenth(self) -> float:
        return statistics.mean(sorted(self.whole)[-max(1, len(self.whole) // 10) :])


def main(given: Namespace, file: ModelFile, settings: EngineSettings) -> None:
    if given.against is None:
        sys.exit("Give the folder of the other checkout with --against.")
    options = ["--model", given.model or file.name, "--sandbox", given.sandbox, "--no-memory", "-y", "--json"]
    with tempfile.TemporaryDirectory() as name:
        ours = Side(Path(__file__).parents[2], Path(name, "ours"), options)
        theirs = Side(given.against.resolve(), Path(name, "theirs"), options)
        results = evals.Results(Path(name, "results"))
        tasks = evals.sample(part_of(evals.load_suite(given.suite), "held-out"), given.sample)
        for number, task in enumerate(tasks, 1):
            for side in (ours, theirs) if number % 2 else (theirs, ours):
                same = {"settings": {"home": side.home}, "wording": given.wording}
                contender = evals.Contender("side", lambda side=side: side.solve, **same)
                report = evals.run_suite([task], [contender], results, SandboxSpec(kind=given.sandbox))
                side.trials += report.trials["side"]
            print(f"{number} of {len(tasks)}: {ours.whole[-1]:.0f} s beside {theirs.whole[-1]:.0f} s", flush=True)
    _report(ours, theirs)


def _report(ours: Side, theirs: Side) -> None:
    median = statistics.median
    pairs = {
        "first token, median": (median(ours.first_token), median(theirs.first_token)),
        "our first result over their whole task, median": (median(ours.first_result), median(theirs.whole)),
        "whole task, median": (median(ours.whole), median(theirs.whole)),
        "whole task, slowest tenth": (ours.slowest_tenth, theirs.slowest_tenth),
    }
    for what, (our, their) in pairs.items():
        print(f"{what}: {our:.1f} s over {their:.1f} s is {our / their:.2f}")
    for label, side in (("ours", ours), ("theirs", theirs)):
        print(label, evals.summarise(side.trials).model_dump_json())
