"""What the private copy and its checkpoints cost, beside `cp -a` and `find`.

    python benchmarks/workspace.py [CASE ...] [--dir DIR] [--rounds N]

Each round times `cp -a` and then a run in a fresh process, on a warm page cache with nothing waiting to be
written. Figures are medians. The data is random, and is deleted afterwards. Needs GNU find.
"""

import argparse
import multiprocessing
import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from offline_agent.units import GIB, KIB, MIB
from offline_agent.workspace import Workspace, remove_tree

CASES = {"tiny": (10, KIB), "20k": (20_000, 10 * KIB), "2gb": (1, 2 * GIB), "200k": (200_000, 10 * KIB)}
FILES_PER_FOLDER = 100
STEPS = 5


def make_folder(root: Path, count: int, size: int) -> None:
    for number in range(count):
        path = root / str(number // FILES_PER_FOLDER) / f"{number}.bin"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            for start in range(0, size, MIB):
                file.write(os.urandom(min(MIB, size - start)))
    (root / "notes.txt").write_bytes(os.urandom(10 * KIB))


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def cpu_milliseconds() -> float:
    """Of this process and its finished children. On a busy machine it is steadier than the clock."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages) * 1000


def command(*words: str | Path) -> float:
    return milliseconds(lambda: subprocess.run(words, check=True))


def one_run(source: Path, state: Path) -> dict[str, float]:
    runs: list[Workspace] = []
    before = cpu_milliseconds()
    figures = {"start ms": milliseconds(lambda: runs.append(Workspace.create(source, state)))}
    figures["start CPU ms"] = cpu_milliseconds() - before
    run, finds, checkpoints = runs[0], [], []
    os.sync()
    for _ in range(STEPS):
        (run.root / "notes.txt").write_bytes(os.urandom(10 * KIB))
        checkpoints.append(milliseconds(run.checkpoint))
        finds.append(command("find", run.root, "-size", "+1000G"))  # stats everything, prints nothing
    result = run.head
    figures |= {"checkpoint ms": statistics.median(checkpoints), "find ms": statistics.median(finds)}
    figures["restore ms"] = milliseconds(lambda: run.restore(run.base))
    figures["close ms"] = milliseconds(run.close)
    figures["apply ms"] = milliseconds(lambda: run.apply(result))
    figures["undo ms"] = milliseconds(run.undo)
    figures["kept KiB"] = sum(path.stat().st_size for path in state.rglob("*") if path.is_file()) / KIB
    figures["peak MiB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / KIB
    return figures


def one_round(source: Path, scratch: Path) -> dict[str, float]:
    # Nothing is deleted between the two: ext4 is slower at making files where some were just removed.
    scratch.mkdir()
    os.sync()
    before = cpu_milliseconds()
    copy = command("cp", "-a", source, scratch / "cp")
    figures = {"cp -a ms": copy, "cp -a CPU ms": cpu_milliseconds() - before}
    os.sync()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        figures |= pool.submit(one_run, source, scratch / "state").result()
    remove_tree(scratch)
    figures["start / cp -a"] = figures["start ms"] / copy
    figures["checkpoint / find"] = figures["checkpoint ms"] / figures["find ms"]
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; all by default")
    parser.add_argument("--dir", help="where to work; needs 9 GB free")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no case named {min(unknown)}")
    for case in options.cases or CASES:
        with tempfile.TemporaryDirectory(dir=options.dir) as name:
            work = Path(name)
            os.environ["OFFLINE_AGENT_HOME"] = str(work / "home")
            make_folder(work / "source", *CASES[case])
            rounds = [one_round(work / "source", work / str(number)) for number in range(options.rounds)]
        print(case)
        for label in rounds[0]:
            values = [figures[label] for figures in rounds]
            spread = f"({min(values):.1f} to {max(values):.1f})"
            print(f"  {label:18}{statistics.median(values):10.1f}  {spread}", flush=True)


if __name__ == "__main__":
    main()
