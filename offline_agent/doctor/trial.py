"""Trying the engine in a child process, since a build for another processor ends the process that loads it."""

import json
import signal
import subprocess
import sys
import time

from offline_agent.errors import UserError
from offline_agent.programs import last_line
from offline_agent.units import format_size

_REINSTALL = "reinstall llama-cpp-python on this machine, or from a bundle made for it"


def model(name: str | None) -> str:
    return _in_child("model", *([name] if name else []))


def gpu() -> str:
    return _in_child("gpu")


def _in_child(*arguments: str) -> str:
    command = [sys.executable, "-P", "-m", __name__, *arguments]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", check=False)
    if done.returncode == -signal.SIGILL:
        raise UserError(f"llama.cpp was compiled for another processor: {_REINSTALL}.")
    if done.returncode == -signal.SIGKILL:
        raise UserError("The engine was killed, most likely for want of memory: free some, or choose a smaller model.")
    if done.returncode:
        cause = last_line(done.stderr) or f"exit code {done.returncode}"
        raise UserError(f"The engine does not run ({cause}): {_REINSTALL}.")
    works, said = json.loads(done.stdout.splitlines()[-1])
    if not works:
        raise UserError(said)
    return str(said)


def _model(name: str | None = None) -> str:
    from offline_agent.agent.prompts import render
    from offline_agent.engine import EngineSettings, Message, Request, load_model

    started = time.monotonic()
    messages = (Message("system", render("doctor_system")), Message("user", render("doctor_question")))
    with load_model(name, EngineSettings(), one_task=True) as loaded:
        request = Request(messages, 'start: /[0-9]{1,3}/ "."', max_tokens=8, schema='{"enum": [3, 4, 5]}')
        reply = loaded.complete(request, lambda _: None)
    if not reply.finished:
        raise UserError(f"{loaded.name} does not follow a grammar: choose another model.")
    return f"{loaded.name} loaded and answered in {time.monotonic() - started:.1f} s"


def _gpu() -> str:
    from offline_agent.engine import gpu

    if advice := gpu.gpu_advice():
        raise UserError(advice)
    if not gpu.is_usable():
        return "none found, so the model runs on the processor"
    if not (room := gpu.free_memory()[0]):
        raise UserError("The GPU has no memory free, so the model runs on the processor: close what is using it.")
    return f"in use, with {format_size(room)} free"


if __name__ == "__main__":
    try:
        print(json.dumps([True, _gpu() if sys.argv[1] == "gpu" else _model(*sys.argv[2:])]))
    except UserError as error:
        print(json.dumps([False, str(error)]))
