"""What the memory does for the agent, on tasks of the evaluation and in a home of its own.

python -m benchmarks.remembering repeat [--only PATTERN]    a dev task, then the same on new data
python -m benchmarks.remembering facts [--only PATTERN]     tasks that need a fact, without it and with it
python -m benchmarks.remembering noise DATA                 1,000 irrelevant entries, and every dev task; no model
"""

import argparse
import json
import os
import random
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from offline_agent import memory
from offline_agent.agent import Job, Person, run_job
from offline_agent.engine import EngineSettings, Model, load_model
from offline_agent.evals import Task, load_suite, select
from offline_agent.evals.stage import open_stage
from offline_agent.memory.passages import gist, passages
from offline_agent.memory.search import open_searcher
from offline_agent.runs.events import Recalled
from offline_agent.sandbox import SandboxSpec
from tests.scripted import CUT_OFF, ScriptedModel

KNOWN = "known.txt"  # in a task's files: what goes into the memory, a fact a line, and not to the agent


@dataclass(frozen=True)
class Outcome:
    passed: bool
    tokens: int
    recall_seconds: float


class Clock(Person):
    def __init__(self) -> None:
        self.seconds, self.kept = 0.0, []

    def show(self, event: object) -> None:
        if isinstance(event, Recalled):
            self.seconds += event.seconds
            self.kept += [candidate for candidate in event.candidates if candidate.kept]


def attempt(task: Task, model: Model, folder: Path, label: str, *, remembers: bool) -> Outcome:
    shutil.rmtree(folder, ignore_errors=True)
    task = task.model_copy(update={"files": {name: text for name, text in task.files.items() if name != KNOWN}})
    with open_stage(task, SandboxSpec()) as stage:
        stage.hand_out(folder)
        result = run_job(
            Job(task.goals, folder, check=task.check, apply="yes", memory=remembers), model, clock := Clock()
        )
        outcome = Outcome(stage.judge(folder, result).passed, result.usage.generated_tokens, clock.seconds)
    print(f"{task.id}, {label}: {outcome}, evidence {result.evidence}, {result.answer[:80]!r}", flush=True)
    return outcome


def repeat(tasks: Sequence[Task], model: Model, root: Path) -> None:
    first, again = [], []
    for task in tasks:
        first.append(attempt(task, model, root / task.id, "first", remembers=True))
        other_data = task.model_copy(update={"id": f"{task.id}-again"})  # the id seeds the data
        again.append(attempt(other_data, model, root / task.id, "on new data", remembers=True))
    _total("first", first)
    _total("on new data", again)


def facts(tasks: Sequence[Task], model: Model, root: Path) -> None:
    without, knowing = [], []
    for task in tasks:
        with memory.open_store(memory.scope_of(root / task.id)) as store:
            for line in task.files[KNOWN].splitlines():
                store.add(memory.fact(line, "user"))
        knowing.append(attempt(task, model, root / task.id, "with memory", remembers=True))
        without.append(attempt(task, model, root / task.id, "without", remembers=False))
    _total("without memory", without)
    _total("with memory", knowing)


def noise(tasks: Sequence[Task], data: Path, root: Path) -> None:
    """Every reply is cut off, so the prompts are those of each method's first try."""
    folder = root / "noise"
    lines = (data / "pages-all.jsonl").read_text().split("\n")
    texts = [text for line in lines if line for text in passages(json.loads(line)["text"], prose=True)]
    chosen = random.Random(0).sample(texts, 800)
    with memory.open_store(memory.scope_of(folder)) as store, open_searcher(store) as searcher:
        with store.changing():
            for text in [*(data / "off-topic.txt").read_text().splitlines(), *map(gist, chosen[:300])]:
                store.add(memory.fact(text, "user"))
            for place, text in enumerate(chosen[300:]):
                store.add(memory.Entry("passage", text, f"{place}.md"))
        searcher.index.fill(lambda *_: None)
    unchanged = 0
    for task in tasks:
        shutil.rmtree(folder, ignore_errors=True)
        with open_stage(task, SandboxSpec()) as stage:
            stage.hand_out(folder)
        job = Job(task.goals, folder, check=task.check, memory=True)
        prompts = _prompts(job, clock := Clock())
        same = not clock.kept or prompts == _prompts(replace(job, memory=False), Clock())
        unchanged += same
        print(
            task.id,
            "unchanged" if same else "CHANGED",
            [(one.score, one.kind, one.text[:70]) for one in clock.kept],
            flush=True,
        )
    print(f"No prompt changed in {unchanged} of {len(tasks)} tasks.")


def _prompts(job: Job, person: Person) -> list[object]:
    model = ScriptedModel(*[CUT_OFF] * 50, loop="guided", context=8192)
    run_job(job, model, person)
    return [request.messages for request in (*model.readings, *model.requests)]


def _total(label: str, outcomes: Sequence[Outcome]) -> None:
    passed, tokens = sum(one.passed for one in outcomes), sum(one.tokens for one in outcomes)
    slowest = max(one.recall_seconds for one in outcomes)
    print(f"{label}: {passed} of {len(outcomes)} passed, {tokens} tokens generated, at most {slowest:.1f} s of recall")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["repeat", "facts", "noise"])
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--only", action="append", default=[])
    parser.add_argument("--model")
    parser.add_argument("--home", type=Path, help="keep the runs and the memory here")
    given = parser.parse_args()
    suite = str(Path(__file__).with_suffix(".toml")) if given.measure == "facts" else "dev"
    tasks = select(load_suite(suite), given.only)
    with tempfile.TemporaryDirectory() as scratch:
        root = (given.home or Path(scratch)).resolve()
        os.environ["OFFLINE_AGENT_HOME"] = str(root / "home")
        if given.measure == "noise":
            return noise(tasks, given.data, root)
        with load_model(given.model, EngineSettings()) as model:
            return {"repeat": repeat, "facts": facts}[given.measure](tasks, model, root)


if __name__ == "__main__":
    main()
