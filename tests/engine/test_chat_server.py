"""A real Ollama and a real llama-server in router mode, on loopback, with the 135M model."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest

from offline_agent import catalog
from offline_agent.agent import Budget, Job, Person
from offline_agent.agent.runtime.decisions import Decider
from offline_agent.agent.runtime.meter import Meter
from offline_agent.commands import Finish, Offer, WriteFile
from offline_agent.engine import EngineSettings, Message, served
from offline_agent.errors import UserError
from tests.engine.asking import SMALL, SYSTEM
from tests.engine.test_remote import free_port


def program(name):
    return shutil.which(name) or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")


@contextmanager
def listening(command, port, environment):
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("ollama"), free_port()
    environment = {"HOME": str(home), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    (home / "Modelfile").write_text(f"FROM {catalog.resolve(SMALL).path}\nPARAMETER num_thread 1\n")
    with listening([program("ollama"), "serve"], port, environment) as address:
        for name in ("tiny", "team/other:v2", "short"):
            if name == "short":
                (home / "Modelfile").write_text("FROM tiny\nPARAMETER num_ctx 256\n")
            command = [program("ollama"), "create", name, "-f", home / "Modelfile"]
            subprocess.run(command, env=environment, check=True, capture_output=True)
        yield address, home / ".ollama" / "models"


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("router"), free_port()
    (folder / "tiny.gguf").symlink_to(catalog.resolve(SMALL).path)
    options = f"--host 127.0.0.1 --port {port} -t 1 -c 4096 --no-webui --offline --models-dir {folder}".split()
    with listening([program("llama-server"), *options], port, {"HOME": str(folder)}) as address:
        yield address, folder


def decider(model, folder):
    return Decider(Job(("x",), folder), model, Meter(Budget(), time.monotonic()), Person(), lambda _: None)


@pytest.mark.parametrize("kind", ["ollama", "router"])
def test_a_server_with_the_chat_api_gives_a_valid_decision(kind, request, folder):
    model = served(f"{request.getfixturevalue(kind)[0]}#tiny", EngineSettings())
    offers = [Offer(Finish, {"answer": {"enum": ["Paris", "請求書"]}})]
    reply = decider(model, folder).ask("step", [SYSTEM, Message("user", "Capital of France?")], offers, max_tokens=60)
    assert model.takes_schema and reply.decision.answer in ("Paris", "請求書")
    offers = [Offer(WriteFile, {"path": {"enum": ["a" * 300]}})]
    assert decider(model, folder).ask("step", [SYSTEM, Message("user", "Go.")], offers, max_tokens=3).decision is None


def test_a_prompt_that_ollama_would_cut_stops_the_run(ollama, folder):
    asking = decider(served(f"{ollama[0]}#short", EngineSettings()), folder)
    offers = [Offer(Finish, {"answer": {"enum": ["yes"]}})]
    assert asking.ask("step", [SYSTEM, Message("user", "Go.")], offers, max_tokens=40).decision
    with pytest.raises(UserError, match=r"context of 256 tokens.*OLLAMA_CONTEXT_LENGTH=\d+, or give --context 256"):
        asking.ask("step", [SYSTEM, Message("user", "Count the sheep. " * 200)], offers, max_tokens=40)


def test_a_server_with_several_models_names_them(ollama):
    with pytest.raises(UserError, match=r"several models: name one of .*tiny:latest.*#"):
        served(ollama[0], EngineSettings())


def test_ollamas_files_are_used_by_their_names(ollama, monkeypatch):
    monkeypatch.setenv("OLLAMA_MODELS", str(ollama[1]))
    assert {"tiny:latest", "team/other:v2"} <= {model.name for model in catalog.list_held()}
    for name in ("tiny", "team/other:v2"):
        assert catalog.resolve(name).path.parent == ollama[1] / "blobs"
