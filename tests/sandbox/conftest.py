import contextlib
import os
import shutil

import pytest

from offline_agent.sandbox import SandboxSpec, open_sandbox
from tests.sandboxes import sandbox_kind  # noqa: F401


@pytest.fixture
def workdir(tmp_path):
    folder = tmp_path / "work folder é"
    folder.mkdir()
    return folder


@pytest.fixture
def opened(sandbox_kind, workdir):  # noqa: F811
    """Opens a sandbox with the given settings on `workdir`."""
    with contextlib.ExitStack() as stack:
        yield lambda **spec: stack.enter_context(open_sandbox(SandboxSpec(sandbox_kind, **spec), workdir))


@pytest.fixture(scope="module")
def _shared(sandbox_kind, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("shared")
    with open_sandbox(SandboxSpec(sandbox_kind), folder) as sandbox:
        yield sandbox, folder


@pytest.fixture
def sandbox(_shared):
    """One sandbox for a whole file, as a run has one for all its commands."""
    return _shared[0]


@pytest.fixture
def workspace(_shared):
    """The host's side of that sandbox's /workspace, empty."""
    for entry in os.scandir(_shared[1]):
        (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry)
    return _shared[1]
