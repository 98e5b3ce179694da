"""The agent's requests on a sample of dev tasks, put again to stock llama-cpp-python and to llama-server.

They get the same prompt tokens, threads and sampling, and a limit of as many tokens as our reply has, forced ones
included. So neither can lose by writing more than we did. Loading is not timed.
"""

import json
import subprocess
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import llama_cpp
import psutil
import requests

from offline_agent import evals
from offline_agent.agent import Job, run_job
from offline_agent.agent.runtime import decisions
from offline_agent.catalog import ModelFile
from offline_agent.commands import Form, Offer, grammar
from offline_agent.engine import Completion, EngineSettings, Request, Watcher
from offline_agent.engine.fit import fit
from offline_agent.engine.local import LocalModel
from offline_agent.sandbox import SandboxSpec


@dataclass(frozen=True)
class Turn:
    request: Request
    offer: Offer[Form]  # the one that our reply took
    prompt: list[int]
    reply: Completion
    length: int

    @property
    def sampling(self) -> dict[str, Any]:
        return {"temperature": self.request.temperature, "seed": self.request.seed, "top_k": 40, "top_p": 1.0}

    @property
    def schema(self) -> dict[str, Any]:
        form = self.offer.form
        fields = form.model_json_schema()["properties"]
        properties = {"command": {"const": form.name}} if form.name else {}
        for key, schema in fields.items():
            # The stock converter unrolls a bound on a length into as many rules, so those are left out.
            narrowed = {**schema, **self.offer.narrow.get(key, {})}
            properties[key] = {word: value for word, value in narrowed.items() if not word.endswith("Length")}
        return {"type": "object", "properties": properties, "required": list(properties)}

    @property
    def gbnf(self) -> str:
        """Our own format: the line of JSON, then any body raw in a fence, with its first lines given."""
        head = self.reply.text.partition("\n")[0]
        if not self.offer.form.body:
            return f'root ::= {json.dumps(head[: head.rindex(": ", 0, 28) + 2])} [^\\n]* "}}"'
        given, _, free = head.partition('"mistake": ')
        start = json.dumps(given) + (' "\\"mistake\\": " [^\\n]*' if free else "")
        opening = json.dumps(f"\n```{self.offer.language}\n{self.offer.lead}", ensure_ascii=False)
        first = "[^#` \\t\\n]" if self.offer.script else "[^` \\t\\n]"
        return f'root ::= {start} {opening} ([ \\t]* ({first} [^\\n]*)? "\\n")* "```" "\\n"*'


Rival = Callable[[Turn], int]  # gives the number of tokens that it wrote


def main(given: Namespace, file: ModelFile, settings: EngineSettings) -> None:
    turns = _record(file, settings, given.sample)
    ours = sum(turn.reply.seconds for turn in turns)
    read = sum(len(turn.prompt) for turn in turns)
    print(f"ours: {ours:.1f} s for {len(turns)} requests, {read} prompt tokens, {sum(t.length for t in turns)} written")
    rivals = {"stock llama-cpp-python": _stock}
    if given.server:
        rivals["llama-server"] = partial(_server, given.server)
    for name, start in rivals.items():
        with start(file, settings) as rival:
            started = time.monotonic()
            written = sum(rival(turn) for turn in turns)
            seconds = time.monotonic() - started
        print(f"{name}: {seconds:.1f} s, {written} written; we are {seconds / ours:.2f} times as fast", flush=True)


def _record(file: ModelFile, settings: EngineSettings, sample: int) -> list[Turn]:
    turns: list[Turn] = []

    class Recorder(LocalModel):
        def complete_together(self, requests: list[Request], watch: Watcher) -> list[Completion]:
            (request,) = requests
            (reply,) = super().complete_together(requests, watch)
            offers, prompts = spy.call_args.args[0], self.loaded.prompts
            offer = next(
                (one for one in offers if one.narrow.get("path", {}).get("const", "") in reply.text), offers[0]
            )
            length = len(self.loaded.llama.vocabulary.tokenize(reply.text))
            turns.append(Turn(request, offer, prompts.tokens(request.messages), reply, length))
            return [reply]

    with (
        mock.patch.object(decisions, "grammar", wraps=grammar) as spy,
        closing(Recorder(file, fit(file, settings))) as model,
        tempfile.TemporaryDirectory() as name,
    ):

        def solve(task: evals.Assignment) -> Any:
            return run_job(Job(task.goals, task.workspace, check=task.check), model, runs_dir=Path(name))

        tasks, results = evals.sample(evals.load_suite("dev"), sample), evals.Results(Path(name, "results"))
        evals.run_suite(tasks, [evals.Contender("ours", lambda: solve, {})], results, SandboxSpec())
    return turns


@contextmanager
def _stock(file: ModelFile, settings: EngineSettings) -> Iterator[Rival]:
    threads = {"n_threads": settings.threads, "n_threads_batch": settings.threads}
    with closing(llama_cpp.Llama(str(file.path), n_ctx=4096, flash_attn=True, verbose=False, **threads)) as llama:

        def complete(turn: Turn) -> int:
            schema = llama_cpp.LlamaGrammar.from_json_schema(json.dumps(turn.schema), verbose=False)
            reply = llama.create_completion(turn.prompt, max_tokens=turn.length, grammar=schema, **turn.sampling)
            return reply["usage"]["completion_tokens"]

        yield complete


@contextmanager
def _server(program: str, file: ModelFile, settings: EngineSettings) -> Iterator[Rival]:
    options = ["-m", file.path, "-c", "4096", "-t", str(settings.threads), "--host", "127.0.0.1", "--port", "0"]
    # Prompts stay off its BLAS library, since ours has none.
    options.append("--no-op-offload")
    server = psutil.Popen([program, *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        with requests.Session() as session:
            session.trust_env = False
            while not (listening := server.net_connections()):
                time.sleep(0.2)
            address = f"http://127.0.0.1:{listening[0].laddr.port}"
            while not session.get(f"{address}/health").ok:
                time.sleep(0.2)

            def complete(turn: Turn) -> int:
                body = {"prompt": turn.prompt, "n_predict": turn.length, "grammar": turn.gbnf, "cache_prompt": True}
                reply = session.post(f"{address}/completion", json=body | turn.sampling)
                reply.raise_for_status()
                return reply.json()["tokens_predicted"]

            yield complete
    finally:
        server.terminate()
        server.wait()
