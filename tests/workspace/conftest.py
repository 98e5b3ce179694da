import itertools
import os
import sys
import tempfile
import traceback
from pathlib import Path

import pytest

from offline_agent.workspace import Workspace, remove_tree
from tests.workspace.trees import shell, write

NOBODY = 65534


@pytest.fixture
def start(tmp_path):
    """Make a folder from files and a shell line, and start a run on it."""
    numbers = itertools.count()

    def start(files, prepare=None, **options):
        number = next(numbers)
        source = tmp_path / f"folder{number}"
        source.mkdir()
        write(source, files)
        if prepare:
            shell(source, prepare)
        return Workspace.create(source, tmp_path / f"state{number}", **options)

    return start


@pytest.fixture
def unprivileged():
    """Run `test(folder)` in a child that is not root, for whom permissions count."""
    folder = Path(tempfile.mkdtemp()).resolve()

    def run(test):
        if os.geteuid() == 0:
            os.chown(folder, NOBODY, NOBODY)
        if (child := os.fork()) == 0:
            try:
                if os.geteuid() == 0:
                    os.setgroups([])
                    os.setgid(NOBODY)
                    os.setuid(NOBODY)
                os.environ.update(OFFLINE_AGENT_HOME=f"{folder}/home", OFFLINE_AGENT_MODELS=f"{folder}/models")
                test(folder)
                os._exit(0)
            except BaseException:
                traceback.print_exc()
                sys.stderr.flush()
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0, "see the captured stderr"

    run.folder = folder
    yield run
    remove_tree(folder)
