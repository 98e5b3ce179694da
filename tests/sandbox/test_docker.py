"""What only the Docker sandbox has: containers, their labels, and images."""

import contextlib
import io
import os
import secrets
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from docker.errors import APIError

from offline_agent.errors import UserError
from offline_agent.sandbox import SandboxSpec, engine, image, open_sandbox
from tests.sandbox.commands import eventually, shell
from tests.sandboxes import require


@pytest.fixture(scope="module")
def sandbox_kind():
    return require("docker")


@pytest.fixture
def api(sandbox_kind):
    with engine.connect() as api:
        yield api


def containers_on(api, workdir):
    ours = api.containers(all=True, filters={"label": f"{engine.OWNER_LABEL}={os.getpid()}"})
    return [each["Id"] for each in ours if any(m["Source"].endswith(str(workdir)) for m in each["Mounts"])]


@contextlib.contextmanager
def image_without(api, *paths):
    """Our image less some files, as a stand-in for a user's own."""
    name = f"offline-agent-test:{secrets.token_hex(4)}"
    recipe = f"FROM {image.image_tag()}\nENV THEIRS=yes\nRUN rm -r {' '.join(paths)}\nENTRYPOINT false\n"
    list(api.build(fileobj=io.BytesIO(recipe.encode()), tag=name, rm=True, network_mode="none"))
    try:
        yield name
    finally:
        api.remove_image(name, force=True)


def test_one_container_serves_a_run_and_goes_with_it(opened, api, workdir):
    with opened() as sandbox:
        first = containers_on(api, workdir)
        shell(sandbox, "touch /tmp/a; sleep 300 & exit 1")
        assert containers_on(api, workdir) == first != []
    assert containers_on(api, workdir) == []


def test_a_container_expires_by_itself_and_the_next_command_gets_another(opened, api, workdir):
    sandbox = opened(lifetime=3)
    assert containers_on(api, workdir)
    assert eventually(lambda: not containers_on(api, workdir))
    assert shell(sandbox, "echo again; sleep 300").limit == "time"


def test_a_container_that_somebody_removed_is_replaced(opened, api, workdir):
    sandbox = opened()
    api.remove_container(*containers_on(api, workdir), force=True)
    assert shell(sandbox, "echo again").stdout == "again\n"


def test_only_the_containers_of_dead_runs_are_swept(opened, api):
    with subprocess.Popen(["true"]) as ended:
        dead = engine.labels() | {engine.OWNER_LABEL: str(ended.pid)}
    labels = {
        "dead": dead,
        "live": engine.labels(),
        "another machine's": dead | {engine.SCOPE_LABEL: "elsewhere/1"},
        "not ours": {},
    }
    made = {name: api.create_container(image.image_tag(), "true", labels=labels[name])["Id"] for name in labels}
    try:
        opened()
    finally:
        present = {each["Id"] for each in api.containers(all=True)}
        for identity in present.intersection(made.values()):
            api.remove_container(identity)
    assert [name for name in made if made[name] not in present] == ["dead"]


def test_a_users_image_needs_neither_python_nor_bash(api, workdir):
    with (
        image_without(api, "/opt/venv/bin", "/usr/bin/python3*", "/bin/bash") as theirs,
        open_sandbox(SandboxSpec(image=theirs), workdir) as sandbox,
    ):
        outcome = sandbox.run(["sh", "-c", "echo $THEIRS; command -v python3"], timeout=60)
    assert outcome.stdout == "yes\n"


def test_an_image_with_no_shell_is_refused(opened, api, workdir):
    with image_without(api, "/bin/sh") as theirs, pytest.raises(UserError, match="needs sh"):
        opened(image=theirs)
    assert containers_on(api, workdir) == []


def test_a_missing_image_is_not_pulled(workdir, sandbox_kind):
    with pytest.raises(UserError, match="never pulls"):
        open_sandbox(SandboxSpec(image="offline-agent-test:missing"), workdir)


def test_where_the_registry_refuses_setup_turns_to_a_mirror_and_asks_before_sudo(api, monkeypatch):
    # With no handler for GET, this server refuses every request.
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as registry:
        threading.Thread(target=registry.serve_forever, daemon=True).start()
        monkeypatch.delenv(image.MIRROR_VARIABLE, raising=False)
        monkeypatch.setattr(image, "_SUITE", "unbuilt")
        monkeypatch.setattr(image, "_BASE", f"127.0.0.1:{registry.server_port}/debian:slim")
        monkeypatch.setattr(os, "geteuid", lambda: 1000)
        said = []
        with pytest.raises(UserError, match="debootstrap, as root"):
            image._base_image(api, lambda question: False, said.append)
        registry.shutdown()
    assert said[0] == "No image registry answers"


@pytest.mark.parametrize(
    ("info", "said", "fix"),
    [
        ({}, "Mounts denied: \\nThe path /x is not shared from the host", "File sharing"),
        ({}, "statfs /x: no such file or directory", "colima start --mount"),
        ({"DockerRootDir": "/var/snap/docker/common"}, 'invalid mount config for type "bind"', "from a snap"),
    ],
)
def test_an_engine_that_cannot_mount_our_folders_gets_its_own_fix(opened, api, monkeypatch, info, said, fix):
    def refuse(*_):
        raise APIError("refused", response=SimpleNamespace(status_code=500, url="", reason=""), explanation=said)

    known = api.info()
    monkeypatch.setattr(type(api), "info", lambda _: known | info)
    monkeypatch.setattr(type(api), "start", refuse)
    with pytest.raises(UserError, match=fix):
        opened()
