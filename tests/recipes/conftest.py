from contextlib import nullcontext

import pytest

from tests.agent.conftest import files, run  # noqa: F401
from tests.cli.conftest import program, replay  # noqa: F401
from tests.scripted import ScriptedModel


@pytest.fixture
def cook(program, folder, tmp_path, any_sandbox):  # noqa: F811
    """Runs a recipe on the folder: one by name, or the text of one."""

    def call(recipe, *options):
        if "\n" in recipe:
            (tmp_path / "recipe.toml").write_text("version = 1\n" + recipe)
            recipe = tmp_path / "recipe.toml"
        return program("recipe", "run", recipe, "-w", folder, "--sandbox", any_sandbox, "--json", *options)

    return call


@pytest.fixture(autouse=True)
def model(monkeypatch):
    """The model that a recipe gets, and the names under which it was loaded."""
    scripted = ScriptedModel()
    scripted.loads = []

    def load(name, settings):
        scripted.loads.append(name)
        return nullcontext(scripted)

    monkeypatch.setattr("offline_agent.engine.slot.load_model", load)
    return scripted
