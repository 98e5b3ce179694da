"""Run smolagents' CodeAgent and mini-swe-agent on a suite: `python -m benchmarks.peers --help`."""

import argparse
import hashlib
import importlib
import os
import subprocess
import sys
import uuid
from functools import cache, partial
from pathlib import Path

import platformdirs
import psutil

from benchmarks.peers.chat import Chat, OutOfBudget
from benchmarks.peers.terms import Terms
from offline_agent import catalog, evals
from offline_agent.cli.evals import show_report, show_trial
from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.runs.result import Result, Status
from offline_agent.sandbox import SandboxSpec
from offline_agent.units import parse_duration

PEERS = {"smolagents": "smol", "mini-swe-agent": "mini"}
REQUIREMENTS = Path(__file__).with_name("requirements.txt")
# What offline-agent knows by construction, and the peers' way to give up.
_GIVE_UP = "CANNOT BE DONE"
_BRIEFING = (
    "The files are in the current directory. Python has pandas and openpyxl. "
    f"Only if the task is impossible, change nothing and put {_GIVE_UP} in your final answer."
)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("suite", nargs="?", default="dev")
    parser.add_argument("--sample", type=int, metavar="N", help="the same tasks as `eval --sample N`")
    parser.add_argument("--only", action="append", default=[], metavar="PATTERN")
    parser.add_argument("--peer", action="append", choices=PEERS, help="default: both")
    parser.add_argument("--model")
    parser.add_argument("--max-time", default="15m")
    parser.add_argument("--max-steps", type=int, default=30)
    parser.add_argument("--context", type=int, default=8192)
    parser.add_argument("--threads", type=int, default=psutil.cpu_count(logical=False) or 1)
    parser.add_argument("--temperature", type=float, default=0.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sandbox", choices=["auto", "docker", "bubblewrap"], default="auto")
    parser.add_argument("--packages", type=Path, default=platformdirs.user_cache_path("offline-agent") / "peers")
    parser.add_argument("--results", type=Path, help="transcripts go in a folder beside it")
    parser.add_argument("--fresh", action="store_true")
    parser.add_argument("--json", action="store_true")
    return parser.parse_args()


def install(packages: Path) -> str:
    """Make the pinned peers importable, from a folder of their own, and return a digest of the pins."""
    pins = hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:12]
    folder = packages.resolve() / pins
    if not (folder / "installed").exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--upgrade"]
        if subprocess.run([*pip, "--target", folder, "-r", REQUIREMENTS], stdout=sys.stderr).returncode:
            raise UserError("The peers could not be installed: see pip's message above.")
        (folder / "installed").touch()
    sys.path.append(str(folder))
    os.environ.update(MSWEA_SILENT_STARTUP="1", MSWEA_GLOBAL_CONFIG_DIR=str(folder), HF_HUB_OFFLINE="1")
    return pins


def solve(peer: str, chat: Chat, terms: Terms, transcripts: Path, request: evals.Assignment) -> Result:
    check = [f"The task is done when `{request.check}` succeeds."] if request.check else []
    task = "\n".join([*request.goals, "", *check, _BRIEFING])
    module = importlib.import_module(f"benchmarks.peers.{PEERS[peer]}")
    status: Status
    try:
        answer = module.solve(task, request.workspace, chat, terms)
        status = "failed" if _GIVE_UP.lower() in answer.lower() else "done"
    except OutOfBudget as limit:
        status, answer = "budget", str(limit)
    run_id = f"{peer}-{uuid.uuid4().hex[:8]}"
    if not request.concealed:
        transcripts.mkdir(exist_ok=True)
        (transcripts / f"{run_id}.txt").write_text(chat.transcript, errors="replace")
    # The peers work in the folder itself, so the judge sees their changes without a list of them.
    return Result(
        run_id=run_id,
        status=status,
        evidence="none",
        answer=answer,
        steps=chat.replies,
        changes=[],
        applied=True,
        sandbox=terms.sandbox.kind,
        usage=chat.usage(),
    )


def main() -> int:
    given = arguments()
    tasks = evals.select(evals.load_suite(given.suite), given.only)
    tasks = evals.sample(tasks, given.sample) if given.sample else tasks
    file = catalog.resolve(given.model)
    terms = Terms(parse_duration(given.max_time), given.max_steps, SandboxSpec(kind=given.sandbox))
    engine = {name: getattr(given, name) for name in ("context", "threads", "temperature", "seed")}
    settings = {"pins": install(given.packages), "model": file.fingerprint, "terms": terms, **engine}
    results = evals.Results(given.results or home_dir() / "peers.jsonl")
    load = cache(lambda: Chat(file, **engine))

    def prepare(peer: str) -> evals.Solver:
        return partial(solve, peer, load(), terms, results.path.with_name(f"{results.path.stem}-transcripts"))

    contenders = [
        evals.Contender(peer, partial(prepare, peer), settings | {"peer": peer})
        for peer in dict.fromkeys(given.peer or PEERS)
    ]
    report = evals.run_suite(tasks, contenders, results, terms.sandbox, fresh=given.fresh, on_trial=show_trial)
    show_report(report, results.path, given.json)
    return 130 if report.interrupted else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
