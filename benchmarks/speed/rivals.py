"""The agent's requests on a sample of dev tasks, put again to stock llama-cpp-python, llama-server and Ollama.

Each gets the same prompt, threads and sampling, the reply's form as a JSON Schema, and a limit of as many tokens as our
reply has, forced ones included. So none can lose by writing more than we did. Each reads the system messages before
the clock starts, as ours come from the disk, and keeps them in whatever prompt cache it has. Loading is not timed.
"""

import json
import os
import socket
import subprocess
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import llama_cpp
import requests

from offline_agent import evals
from offline_agent.agent import Job, run_job
from offline_agent.agent.runtime import decisions
from offline_agent.catalog import ModelFile
from offline_agent.commands import grammar, plain_json
from offline_agent.engine import Completion, EngineSettings, Request, Watcher, load_model
from offline_agent.engine.local import LocalModel
from offline_agent.sandbox import SandboxSpec


@dataclass(frozen=True)
class Turn:
    request: Request
    schema: dict[str, Any]
    prompt: list[int]
    reply: Completion
    length: int

    @property
    def sampling(self) -> dict[str, Any]:
        return {"temperature": self.request.temperature, "seed": self.request.seed, "top_k": 40, "top_p": 1.0}


Rival = Callable[[Turn], int]  # gives the number of tokens that it wrote


def main(given: Namespace, file: ModelFile, settings: EngineSettings) -> None:
    turns, openings = _record(file, settings, given.sample)
    ours = sum(turn.reply.seconds for turn in turns)
    read = sum(len(turn.prompt) for turn in turns)
    print(f"ours: {ours:.1f} s for {len(turns)} requests, {read} prompt tokens, {sum(t.length for t in turns)} written")
    rivals = {"llama-server": partial(_llama_server, given.server)} if given.server else {}
    rivals |= {} if given.no_stock else {"stock llama-cpp-python": _stock}
    rivals |= {"Ollama": partial(_ollama, given.ollama)} if given.ollama else {}
    for name, start in rivals.items():
        with start(file, settings) as rival:
            # Ollama keeps one prompt. With OLLAMA_MULTIUSER_CACHE, 0.24.0 crashes at the first shared beginning.
            for opening in openings[:1] if name == "Ollama" else openings:
                rival(opening)
            started = time.monotonic()
            written = sum(rival(turn) for turn in turns)
            seconds = time.monotonic() - started
        print(f"{name}: {seconds:.1f} s, {written} written; we are {seconds / ours:.2f} times as fast", flush=True)


def _record(file: ModelFile, settings: EngineSettings, sample: int) -> tuple[list[Turn], list[Turn]]:
    """The requests, and for each system message one that has nothing else."""
    turns: list[Turn] = []
    openings: dict[str, Turn] = {}
    with (
        mock.patch.object(decisions, "grammar", wraps=grammar) as spy,
        load_model(str(file.path), settings) as model,
        tempfile.TemporaryDirectory() as name,
    ):
        assert isinstance(model, LocalModel)
        complete = model.complete

        def recorded(request: Request, watch: Watcher) -> Completion:
            reply, prompts, system = complete(request, watch), model.loaded.prompts, request.messages[0]
            length = len(model.loaded.llama.vocabulary.tokenize(reply.text))
            schema = json.loads(json.dumps(plain_json.schema(spy.call_args.args[0])), object_hook=_loosened)
            turns.append(Turn(request, schema, prompts.tokens(request.messages), reply, length))
            start = replace(reply, prompt=reply.prompt.partition(request.messages[1].text)[0])
            openings[system] = Turn(request, {"type": "object"}, prompts.tokens([system]), start, 1)
            return reply

        def solve(task: evals.Assignment) -> Any:
            return run_job(Job(task.goals, task.workspace, check=task.check), model, runs_dir=Path(name))

        tasks, results = evals.sample(evals.load_suite("dev"), sample), evals.Results(Path(name, "results"))
        with mock.patch.object(model, "complete", recorded):
            evals.run_suite(tasks, [evals.Contender("ours", lambda: solve, {})], results, SandboxSpec())
    return turns, list(openings.values())


def _loosened(schema: dict[str, Any]) -> dict[str, Any]:
    """Stock llama-cpp-python crashes on our patterns, and on a fixed text with an escape. It unrolls each length.

    So no rival gets any of these, which can only make its grammar cheaper.
    """
    if "\\" in json.dumps([schema.get("enum"), schema.get("const")], ensure_ascii=False):
        return {"type": "string"}
    is_limit = {"pattern": str, "maxLength": int}
    return {key: value for key, value in schema.items() if not isinstance(value, is_limit.get(key, ()))}


@contextmanager
def _stock(file: ModelFile, settings: EngineSettings) -> Iterator[Rival]:
    threads = {"n_threads": settings.threads, "n_threads_batch": settings.threads}
    with closing(llama_cpp.Llama(str(file.path), n_ctx=4096, flash_attn=True, verbose=False, **threads)) as llama:
        llama.set_cache(llama_cpp.LlamaRAMCache(8 << 30))

        def complete(turn: Turn) -> int:
            schema = llama_cpp.LlamaGrammar.from_json_schema(json.dumps(turn.schema), verbose=False)
            reply = llama.create_completion(turn.prompt, max_tokens=turn.length, grammar=schema, **turn.sampling)
            return reply["usage"]["completion_tokens"]

        yield complete


@contextmanager
def _llama_server(program: str, file: ModelFile, settings: EngineSettings) -> Iterator[Rival]:
    port = _free_port()
    # The last option keeps prompts off its BLAS library, since ours has none.
    options = f"-c 4096 -t {settings.threads} --host 127.0.0.1 --port {port} --no-op-offload".split()
    with _serving([program, "-m", str(file.path), *options], port, "/health", os.environ) as post:

        def complete(turn: Turn) -> int:
            body = {"prompt": turn.prompt, "n_predict": turn.length, "json_schema": turn.schema, "cache_prompt": True}
            return post("/completion", body | turn.sampling)["tokens_predicted"]

        yield complete


@contextmanager
def _ollama(program: str, file: ModelFile, settings: EngineSettings) -> Iterator[Rival]:
    port = _free_port()
    with tempfile.TemporaryDirectory() as home:
        variables = {
            "HOME": home,
            "OLLAMA_HOST": f"127.0.0.1:{port}",
            "OLLAMA_NO_CLOUD": "1",
            "PATH": os.environ["PATH"],
        }
        Path(home, "Modelfile").write_text(f"FROM {file.path}\n")
        with _serving([program, "serve"], port, "/api/version", variables) as post:
            subprocess.run([program, "create", "rival"], cwd=home, env=variables, check=True, capture_output=True)

            def complete(turn: Turn) -> int:
                options = {"num_predict": turn.length, "num_ctx": 4096, "num_thread": settings.threads, **turn.sampling}
                body = {"model": "rival", "prompt": turn.reply.prompt, "raw": True, "stream": False}
                return post("/api/generate", body | {"format": turn.schema, "options": options}).get("eval_count", 0)

            yield complete


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _serving(
    command: Sequence[str], port: int, health: str, variables: Mapping[str, str]
) -> Iterator[Callable[[str, object], Any]]:
    quiet, address = subprocess.DEVNULL, f"http://127.0.0.1:{port}"
    with subprocess.Popen(command, env=variables, stdout=quiet, stderr=quiet) as server, requests.Session() as session:
        session.trust_env = False

        def post(route: str, body: object) -> Any:
            reply = session.post(address + route, json=body)
            reply.raise_for_status()
            return reply.json()

        try:
            while server.poll() is None:
                with suppress(requests.ConnectionError):
                    if session.get(address + health).ok:
                        break
                time.sleep(0.2)
            yield post
        finally:
            server.terminate()
