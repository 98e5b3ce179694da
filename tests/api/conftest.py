from contextlib import nullcontext

import pytest

from tests.scripted import ScriptedModel


@pytest.fixture
def script(monkeypatch, any_sandbox):
    """Has the next agent load a scripted model."""

    def give(*replies, loop="open"):
        model = ScriptedModel(*replies, loop=loop)
        monkeypatch.setattr("offline_agent.api.agent.load_model", lambda *_: nullcontext(model))
        return model

    return give
