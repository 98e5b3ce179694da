import argparse
from pathlib import Path

from benchmarks.speed import decoding, invoices, limits, releases, rivals, whole_run
from offline_agent import catalog
from offline_agent.engine import EngineSettings
from offline_agent.engine.fit import fit

PARTS = {
    "decoding": decoding.main,
    "invoices": invoices.main,
    "limits": limits.main,
    "rivals": rivals.main,
    "releases": releases.main,
    "overhead": whole_run.overhead,
    "memory": whole_run.memory,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.speed")
parser.add_argument("part", choices=PARTS)
parser.add_argument("--model")
parser.add_argument("--threads", type=int)
parser.add_argument("--rounds", type=int, default=3, help="decoding: the median of so many pairs")
parser.add_argument("--sample", type=int, default=6, help="rivals and releases: the number of tasks")
parser.add_argument("--against", type=Path, help="releases: the other checkout")
parser.add_argument("--suite", default="held-out", help="releases: its held-out part is used")
parser.add_argument("--wording", default="plain", help="releases: plain, casual or translated")
parser.add_argument("--sandbox", default="auto", help="releases: the sandbox of both sides")
parser.add_argument("--server", default="llama-server", help="rivals: the program, or '' to leave it out")
parser.add_argument("--ollama", default="ollama", help="rivals: likewise")
parser.add_argument("--no-stock", action="store_true", help="rivals: leave out stock llama-cpp-python")
given = parser.parse_args()
file = catalog.resolve(given.model)
threads = fit(file, EngineSettings(given.threads)).threads  # fixed, so that every side has the same
PARTS[given.part](given, file, EngineSettings(threads, gpu_layers=0, context=4096))
