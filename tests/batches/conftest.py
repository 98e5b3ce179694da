import pytest

from tests.cli.conftest import program  # noqa: F401

# Done twice, it would show.
APPEND = 'version = 1\n[steps.a]\nshell = "cat in.txt >> out.txt && cat in.txt"\n'


@pytest.fixture
def folders(tmp_path):
    def make(count):
        paths = [tmp_path / "many" / str(number) for number in range(count)]
        for path in paths:
            path.mkdir(parents=True)
            (path / "in.txt").write_text(f"{path.name}\n")
        return paths

    return make


@pytest.fixture
def batch(program, tmp_path, any_sandbox):  # noqa: F811
    def call(*arguments, recipe=APPEND):
        (tmp_path / "recipe.toml").write_text(recipe)
        return program("batch", "--recipe", tmp_path / "recipe.toml", "--sandbox", any_sandbox, *arguments)

    return call
