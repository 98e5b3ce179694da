"""The Python in the docs, run as it is written. Only the model is scripted."""

import shutil
import sys
import tomllib

import pytest

from offline_agent import Run
from offline_agent.commands import Finish, Python
from offline_agent.commands.extensions import open_extensions
from tests.api.conftest import script  # noqa: F401
from tests.docs.pages import blocks
from tests.docs.reference import ROOT
from tests.scripted import read_as


@pytest.fixture
def examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples" / "expenses", tmp_path / "examples" / "expenses")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield lambda page, language="python": blocks((ROOT / "docs" / page).read_text(), language)
    sys.modules.pop("stock", None)


def test_the_python_api(examples, script, capsys):  # noqa: F811
    running, streaming, background = examples("python.md")
    script(Python(code="open('summary.csv', 'w').write('category,total\\nTravel,1\\n')"), Finish(answer="written"))
    exec(running, {})
    assert "+Travel,1" in capsys.readouterr().out
    script(Python(code="print(6 * 7)"), Finish(answer="42"))
    exec(streaming, {})
    assert capsys.readouterr().out == "1 python 42\n2 finish \n42\n"
    script(Python(code="print(42)"), Finish(answer="42"), Python(code="print(7)"), Finish(answer="7"))
    exec(background, {})
    assert capsys.readouterr().out == "7\n"


def test_own_commands(examples, script, tmp_path, capsys):  # noqa: F811
    function, server, program = examples("extending.md")
    (tmp_path / "stock.py").write_text(function)
    (tmp_path / "desk.py").write_text(server)
    with open_extensions(tomllib.loads(examples("extending.md", "toml")[0])["commands"], {}, base=tmp_path) as own:
        assert [command.name for command in own] == ["stock_level"]
    script(
        read_as(calls=["stock_level"], answer="number"),
        '{"command": "stock_level", "sku": "A-100", "warehouse": "north"}',
        Finish(answer="42"),
        read_as(calls=["desk.get_ticket"], answer="text"),
        '{"command": "desk.get_ticket", "number": 17}',
        Finish(answer="the VPN"),
        loop="guided",
    )
    exec(program, {})
    assert capsys.readouterr().out == "42\nthe VPN\n"
    assert "VPN drops every hour" in str(Run("last").events)
