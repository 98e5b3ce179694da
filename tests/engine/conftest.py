from contextlib import closing
from dataclasses import replace

import pytest

from offline_agent import catalog
from offline_agent.engine import EngineSettings, load_model
from offline_agent.engine.fit import fit
from offline_agent.engine.local import LocalModel
from offline_agent.engine.native import Llama
from tests.engine.asking import SMALL


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OFFLINE_AGENT_HOME", str(tmp_path_factory.mktemp("home")))
        loading = load_model(SMALL, EngineSettings(threads=1, context=1024))
        model = loading.__enter__()
    yield model
    loading.__exit__(None, None, None)


@pytest.fixture
def model(small_model):
    small_model.forget()
    small_model.drafts = True
    return small_model


@pytest.fixture
def batches(monkeypatch):
    """The number of tokens in each batch that llama.cpp is given."""
    sizes, evaluate = [], Llama.evaluate

    def counted(self, pieces, tick):
        sizes.append(sum(len(piece.tokens) for piece in pieces))
        return evaluate(self, pieces, tick)

    monkeypatch.setattr(Llama, "evaluate", counted)
    return sizes


@pytest.fixture
def cramped():
    """A context of 256 tokens, which is quick to fill."""
    file = catalog.resolve(SMALL)
    with closing(LocalModel(file, replace(fit(file, EngineSettings(threads=1)), context=256))) as model:
        yield model
