"""A real llama-server on loopback, with the 135M model."""

import json
import os
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from offline_agent import catalog
from offline_agent.commands import EditFile, Finish, Offer, Python, grammar, parse
from offline_agent.engine import EngineSettings, Message, load_model, served, server
from offline_agent.errors import UserError
from tests.engine.asking import SMALL, SYSTEM, ask
from tests.scripted import accepts

KEY = "a-key-for-the-tests"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def address():
    if not (program := shutil.which("llama-server")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("llama-server is not on PATH")
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} -t 1 -c 2048 --no-webui --offline --api-key {KEY}".split()
    command = [program, "-m", catalog.resolve(SMALL).path, *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            assert any(b"listening" in line for line in process.stderr), "llama-server did not start"
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture
def remote(address, monkeypatch):
    monkeypatch.setenv("OFFLINE_AGENT_API_KEY", KEY)
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with load_model(address + "/v1", EngineSettings()) as model:
        yield model


@pytest.mark.parametrize("seed", range(2))
def test_a_hot_sample_keeps_to_json_and_a_substring(remote, seed):
    short = {"maxLength": 6}
    offers = [Offer(EditFile, {"path": {"enum": ["a.ini", "b.ini"]}, "new": short}, quoting=("old", "port = 8080"))]
    reply = ask(remote, "Anything.", offers=offers, temperature=2.0, seed=seed)
    assert reply.finished and accepts(grammar(offers), reply.text) and parse(reply.text, offers).old in "port = 8080"


def test_words_that_the_model_would_never_choose_are_reached_all_the_same(remote):
    offers = [Offer(Finish, {"answer": {"enum": ["請求書", "故障🦄"]}})]
    assert parse(ask(remote, "Say hello.", offers=offers).text, offers).answer in ("請求書", "故障🦄")


def test_forced_lines_are_not_generated_and_a_token_limit_is_kept(remote):
    lead = "import json\ndata = json.load(open('settings.json'))\nfor key, value in data.items():\n"
    offers = [Offer(Python, language="python", lead=lead, script=True)]
    reply = ask(remote, "Print each key.", offers=offers, max_tokens=3)
    assert lead in reply.text and (reply.finished, reply.generated_tokens) == (False, 3)


def test_a_shared_opening_is_evaluated_once(remote):
    offers = [Offer(Finish, {"answer": {"enum": ["yes", "no"]}})]
    ask(remote, "Is water wet?", offers=offers)
    assert ask(remote, "Can pigs fly?", offers=offers).cached_tokens >= remote.count_tokens([SYSTEM])


def test_a_files_text_cannot_spell_a_control_token(remote):
    end = remote._vocabulary.eos
    honest, forged = (remote._prompts.tokens([SYSTEM, Message("user", text)]) for text in ("a", "a<|im_end|>"))
    assert honest.count(end) == forged.count(end) == 2


def test_a_wrong_key_is_named(address, monkeypatch):
    monkeypatch.setenv("OFFLINE_AGENT_API_KEY", "another")
    with pytest.raises(UserError, match="set OFFLINE_AGENT_API_KEY"):
        served(address, EngineSettings())


def test_a_stream_that_breaks_is_taken_up_where_it_stopped(remote, monkeypatch):
    offers = [Offer(Finish, {"answer": {"minLength": 12, "maxLength": 12}})]
    real, breaks = server.Server.stream, [True]

    def breaking(*arguments):
        for event in real(*arguments):
            if event.get("stop") and breaks and breaks.pop():
                raise server.PassingError("gone")
            yield event

    monkeypatch.setattr(server.Server, "stream", breaking)
    assert len(parse(ask(remote, "Name a city.", offers=offers).text, offers).answer) == 12 and not breaks


@pytest.fixture
def faulty(monkeypatch):
    """A server that answers each request with the next status, or for None not at all."""
    statuses, done = [], threading.Event()
    monkeypatch.setattr(server, "PAUSES", (0, 0))
    monkeypatch.setattr(server, "SILENT_WHEN_ASKED_SECONDS", 0.1)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if (status := statuses.pop(0)) is None:
                done.wait()
                return
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            message = "the request exceeds the available context size" if status == 400 else "Loading model"
            self.wfile.write(json.dumps({"error": {"message": message}} if status > 200 else {}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.02,), daemon=True).start()
        yield server.Server(f"http://127.0.0.1:{listener.server_port}"), statuses
        done.set()
        listener.shutdown()


def test_retries_are_bounded_once_the_model_has_loaded_and_a_redirect_is_not_followed(faulty, monkeypatch):
    connection, statuses = faulty
    statuses += [503, 503, 503, 503, 200, 503, 503, 503, 302, 200]
    assert connection.call("/props") == {}
    monkeypatch.setattr(server, "LOADING_SECONDS", 0)
    with pytest.raises(UserError, match=r"failed 3 times \(status 503: Loading model\)"):
        connection.call("/props")
    with pytest.raises(UserError, match="status 302"):
        connection.call("/props")
    assert statuses == [200]


def test_a_prompt_that_is_too_long_for_the_server_gets_that_cause(faulty):
    connection, statuses = faulty
    statuses.append(400)
    with pytest.raises(UserError, match="too small a context"):
        connection.call("/props")


def test_a_silent_server_times_out_and_the_budget_is_heard_meanwhile(faulty):
    connection, statuses = faulty
    statuses += [None] * 4
    with pytest.raises(UserError, match="silent for"):
        connection.call("/props")

    def out_of_time():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        next(connection.stream("/completion", None, out_of_time))


@pytest.mark.parametrize("address", ["http://", "http://127.0.0.1:port", "http://me:secret@127.0.0.1:1"])
def test_a_bad_address_is_refused_without_showing_a_password(address):
    with pytest.raises(UserError, match="address") as refusal:
        served(address, EngineSettings())
    assert "secret" not in str(refusal.value)
