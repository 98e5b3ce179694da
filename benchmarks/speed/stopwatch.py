"""The program, noting when llama.cpp or a command is at work: `python -m benchmarks.speed.stopwatch FILE ARG...`."""

import atexit
import json
import sys
import time
from pathlib import Path
from typing import Any

import llama_cpp

from offline_agent.cli.main import main
from offline_agent.sandbox.supervision import Supervisor

spans: list[tuple[float, float]] = []


def watch(owner: object, name: str) -> None:
    original = getattr(owner, name)

    def timed(*arguments: Any) -> Any:
        started = time.monotonic()
        try:
            return original(*arguments)
        finally:
            spans.append((started, time.monotonic()))

    setattr(owner, name, timed)


for function in ("model_load_from_file", "init_from_model", "state_seq_load_file", "decode", "free", "model_free"):
    watch(llama_cpp, f"llama_{function}")
watch(Supervisor, "run")
output = Path(sys.argv.pop(1))
atexit.register(lambda: output.write_text(json.dumps(spans)))
main()
