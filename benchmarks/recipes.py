"""What recipes and batches cost, each through the real command line.

    python benchmarks/recipes.py [saved] [batch] [questions] [--model NAME] [--sandbox KIND] [--jobs N] [--texts N]

saved      A run with the model, then its recipe and its bare scripts in turn on new data. Medians of the clock.
batch      Batches of a tenth, three tenths and all of --jobs folders. CPU time includes the sandbox's, if bubblewrap.
questions  A schema question about each of --texts generated tickets. pydantic validates the answers.
"""

import argparse
import compileall
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

import offline_agent
from offline_agent.commands import Python, from_record
from offline_agent.runs.events import Decided
from offline_agent.runs.store import RunStore
from offline_agent.sandbox import SandboxSpec, open_sandbox

GOAL = "What is the total amount for the North shop in sales.csv?"
ROUNDS = 7
COMPLAINTS = {
    "billing": ["I was charged twice for {}.", "Please send the invoice for {} again.", "I want a refund for {}."],
    "access": ["I forgot my password for {}.", "My account for {} is locked.", "I cannot log in to {}."],
    "fault": ["{} crashes when I save.", "{} shows an error on every page.", "Printing from {} gives blank pages."],
    "request": ["Could {} get a dark mode?", "Please add an export button to {}.", "We would like {} in French."],
}
PRODUCTS = ["the portal", "the scanner app", "the planner", "the web shop", "the archive"]


class Triage(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")
    topic: Literal["billing", "access", "fault", "request", "other"]
    urgent: bool


@dataclass
class Called:
    output: Any
    seconds: float
    cpu_seconds: float
    peak_mib: float


def call(*arguments: object) -> Called:
    command = [sys.executable, "-m", "offline_agent", *map(str, arguments)]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=out, stderr=err).pid, 0)
        seconds = time.perf_counter() - started
        out.seek(0), err.seek(0)
        if status:
            sys.exit(f"{' '.join(command[3:6])} failed:\n{err.read().decode()[-3000:]}")
        output = json.load(out) if "--json" in arguments else None
    return Called(output, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def write_sales(folder: Path, seed: int) -> int:
    chance = random.Random(seed)
    rows = [(chance.choice(["North", "South", "East"]), chance.randrange(1, 500)) for _ in range(200)]
    folder.mkdir()
    (folder / "sales.csv").write_text("shop,amount\n" + "".join(f"{shop},{amount}\n" for shop, amount in rows))
    return sum(amount for shop, amount in rows if shop == "North")


def saved(root: Path, options: argparse.Namespace) -> None:
    write_sales(root / "old", 1)
    total = write_sales(new := root / "new", 2)
    run = call("run", GOAL, "-w", root / "old", *options.shared, *options.engine)
    call("recipe", "save", "last", "total")
    commands = [from_record(step.command) for step in RunStore().find("last").history().kept]
    scripts = [command.code.encode() for command in commands if isinstance(command, Python)]
    recipe, bare = [], []
    with open_sandbox(SandboxSpec(kind=options.sandbox), new) as box:
        for _ in range(ROUNDS):
            recipe.append(call("recipe", "run", "total", "-w", new, *options.shared))
            bare.append(sum(box.run(["python", "/opt/agent/script.py"], stdin=s, timeout=60).seconds for s in scripts))
    whole, alone = statistics.median(one.seconds for one in recipe), statistics.median(bare)
    print(f"The run took {run.seconds:.1f} s, its recipe {whole:.2f} s, and the scripts alone {alone:.2f} s.")
    print(f"The recipe adds {whole - alone:.2f} s, and takes {run.seconds / whole:.0f} times less than the run.")
    print(f"It answered {recipe[0].output['answer']!r}; the total is {total}.")


def batch(root: Path, options: argparse.Namespace) -> None:
    (root / "count.toml").write_text('version = 1\n[steps.count]\nshell = "wc -w < in.txt > count.txt"\n')
    print("| Jobs | Seconds | ms a job | CPU ms a job | Peak MiB |\n|---|---|---|---|---|")
    for size in (options.jobs // 10, options.jobs * 3 // 10, options.jobs):
        os.environ["OFFLINE_AGENT_HOME"] = str(root / f"home{size}")
        folders = [root / str(size) / str(number) for number in range(size)]
        for number, folder in enumerate(folders):
            folder.mkdir(parents=True)
            (folder / "in.txt").write_text("word " * number)
        called = call("batch", *folders, "--recipe", root / "count.toml", "-y", *options.shared)
        if [int((folder / "count.txt").read_text()) for folder in folders] != list(range(size)):
            sys.exit("A job gave a wrong result.")
        each = (f"{seconds * 1000 / size:.0f}" for seconds in (called.seconds, called.cpu_seconds))
        print(f"| {size} | {called.seconds:.1f} | {' | '.join(each)} | {called.peak_mib:.1f} |")


def questions(root: Path, options: argparse.Namespace) -> None:
    chance = random.Random(0)
    topics = chance.choices(list(COMPLAINTS), k=options.texts)
    (root / "tickets").mkdir()
    for number, topic in enumerate(topics):
        text = f"Ticket {number}: {chance.choice(COMPLAINTS[topic]).format(chance.choice(PRODUCTS))}"
        (root / "tickets" / f"{number:04}.txt").write_text(text)
    called = call(
        "recipe", "run", "triage-tickets", "-w", root / "tickets", "--max-time", "2h", *options.shared, *options.engine
    )
    asked = [event for event in RunStore().find("last").history().events if isinstance(event, Decided)]
    answers = [validated(event.reply) for event in asked]
    right = sum(bool(answer and answer.topic == topic) for answer, topic in zip(answers, topics, strict=True))
    evaluated, cached = (called.output["usage"][key] for key in ("prompt_tokens", "cached_tokens"))
    print(f"{sum(map(bool, answers))} of {len(topics)} answers validate, and {right} have the template's topic.")
    print(f"The first question evaluated {asked[0].prompt_tokens} tokens. Each later one reused at least", end=" ")
    print(f"{min(e.cached_tokens for e in asked[1:])} and evaluated at most {max(e.prompt_tokens for e in asked[1:])}.")
    print(f"In all, {evaluated} of {evaluated + cached} were evaluated, in {called.seconds:.0f} s.")


def validated(reply: str) -> Triage | None:
    try:
        return Triage.model_validate(json.loads(reply)["answer"])
    except (ValueError, ValidationError):
        return None


def main() -> None:
    cases = {case.__name__: case for case in (saved, batch, questions)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", type=cases.__getitem__)
    parser.add_argument("--model")
    parser.add_argument("--threads")
    parser.add_argument("--sandbox", default="bubblewrap")
    parser.add_argument("--jobs", type=int, default=1000)
    parser.add_argument("--texts", type=int, default=100)
    options = parser.parse_args()
    options.shared = ["--sandbox", options.sandbox, "--no-memory", "--json"]
    options.engine = [f"--{name}={value}" for name in ("model", "threads") if (value := getattr(options, name))]
    # As `pip install` does. A checkout may otherwise be compiled afresh at every start.
    compileall.compile_dir(Path(offline_agent.__file__).parent, quiet=1)
    for case in options.cases or cases.values():
        with tempfile.TemporaryDirectory() as name:
            os.environ["OFFLINE_AGENT_HOME"] = str(Path(name) / "home")
            case(Path(name).resolve(), options)


if __name__ == "__main__":
    main()
