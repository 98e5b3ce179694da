import enum
import json
import sys
import threading
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from offline_agent.commands import Bench, Offer, from_record, grammar, parse, spell
from offline_agent.commands.extensions import open_extensions
from offline_agent.commands.functions import from_function
from offline_agent.commands.own import declare
from offline_agent.errors import UserError
from tests.scripted import accepts


class Colour(enum.Enum):
    RED = "red"


class Size(BaseModel):
    width: int


def order(
    count: Annotated[int, Field(ge=1, description="how many")],
    colour: Colour,
    size: Size,
    due: date,
    to: Path,
    speed: Literal["slow", "fast"] = "slow",
    tags: list[str] | None = None,
) -> object:
    """Order parts.

    This paragraph is for people."""
    return [count, colour is Colour.RED, size.width, due.year, to.name, speed, tags]


def odd(command: str, name: str, json: str, schema: str) -> str:
    """Its parameters have names that we or pydantic use."""
    return command + name + json + schema


ORDER = {"count": 2, "colour": "red", "size": {"width": 3}, "due": "2030-01-02", "to": "a/b"}


def call(command, timeout=5.0, /, **arguments):
    return command.model_validate(arguments).run(Bench(None, None, timeout))


def test_a_signature_gives_the_grammar_the_help_and_typed_values():
    command = from_function(order)
    allowed = lambda **changed: accepts(grammar([Offer(command)]), json.dumps({"command": "order"} | ORDER | changed))  # noqa: E731
    assert allowed() and allowed(speed="fast", tags=["a"])
    assert not any([allowed(count=0), allowed(colour="blue"), allowed(size={"width": "3"}), allowed(due="soon")])
    hints = 'count: how many, colour: "red", size, due, to, speed?: "slow"|"fast", tags?'
    assert command.usage() == f"order({hints}): Order parts"
    assert json.loads(call(command, **ORDER).text) == [2, True, 3, 2030, "b", "slow", None]


ODD = from_function(odd)


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from('\t\n"\\'), max_size=8))
def test_any_argument_name_and_text_make_the_round_trip(text):
    command = ODD.model_validate({"command": text, "name": "n", "json": "j", "schema": "s"})
    assert parse(spell(command), [Offer(ODD)]) == command == from_record(command.record(), [ODD])
    assert command.name == "odd" and command.run(Bench(None, None, 5.0)).text == text + "njs"


def test_no_arguments_and_a_huge_length_both_fit_in_one_grammar():
    bare = declare("bare", "", {"type": "object"}, None)
    long = declare("long", "", {"properties": {"text": {"type": "string", "maxLength": 10**6}}}, None)
    both = grammar([Offer(bare), Offer(long)])
    assert accepts(both, '{"command": "bare"}') and accepts(both, json.dumps({"command": "long", "text": "x" * 700}))
    assert parse('{"command": "bare"}', [Offer(long), Offer(bare)]).name == "bare"


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ('def bad(a: int, ids: set[int]): "x"', "argument ids .*uniqueItems"),
        ('def bad(lock: threading.Thread): "x"', "parameter lock cannot be written in JSON"),
        ('def bad(a): "x"', "a has no type"),
        ('def bad(*a: int): "x"', "a cannot be given by name"),
        ('def bad(a: "Missing"): "x"', "Missing"),
        ("def bad(a: int): pass", "no docstring"),
        ('def shell(a: int): "x"\nbad = shell', "built-in"),
    ],
)
def test_a_function_that_cannot_be_a_command_is_refused_by_name(source, why):
    exec(source, space := {"threading": threading})
    with pytest.raises(UserError, match=f"function (bad|shell) .*{why}"):
        from_function(space["bad"])


@pytest.mark.parametrize(
    "schema",
    [
        {"properties": {"a": {"not": {"type": "string"}}}},
        {"properties": {"a": {"type": "string", "pattern": "(?=x)"}}},
        {"properties": {"a": {"$ref": "#/$defs/gone"}}},
        {"properties": {"a": False}},
        {"required": ["a"]},
        {"properties": {"a": {}}, "oneOf": [{"required": ["a"]}]},
    ],
)
def test_a_schema_that_the_grammar_cannot_express_is_refused(schema):
    with pytest.raises(ValueError, match=r"argument|requires a"):
        declare("tool", "", schema, None)


def test_whatever_a_function_does_is_an_observation(capsys):
    release = threading.Event()

    async def act(how: str) -> str:
        """Misbehave."""
        print("chatter")
        return {"exit": lambda: sys.exit(3), "hang": release.wait, "flood": lambda: "x" * 10**6}[how]()

    command = from_function(act)
    seen = [call(command, how="exit"), call(command, how="?"), call(command, 0.05, how="hang"), call(command, how=1)]
    release.set()
    assert not any(one.ok for one in seen)
    assert [one.text[:12] for one in seen] == ["SystemExit: ", "KeyError: '?", "It gave no a", "how: Input s"]
    assert len(call(command, how="flood").text) < 70_000 and capsys.readouterr().out == ""


MODULE = '''
from offline_agent import command

def helper(): ...

@command
def greet(who: str) -> str:
    """Greet someone."""
    return "hello " + who
'''


def names(sources, base, servers=None):
    with open_extensions(sources, servers or {}, base=base) as own:
        return [command.name for command in own]


def test_an_entry_point_counts_only_when_it_is_named(tmp_path, monkeypatch):
    (tmp_path / "acme_greeting.py").write_text(MODULE)
    (info := tmp_path / "acme-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: acme\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[offline_agent.commands]\nacme = acme_greeting\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert (names([], tmp_path), names(["acme"], tmp_path)) == ([], ["greet"])
    with pytest.raises(UserError, match=r"'acmee' is neither .*\(acme\)"):
        names(["acmee"], tmp_path)


@pytest.mark.parametrize(
    ("text", "why"),
    [(None, "no file"), ("x = 1", "has no command"), ("\n1 / 0", "at line 2"), ("def", "Syntax"), (MODULE, "Two of")],
)
def test_a_file_that_gives_no_usable_command_is_explained(tmp_path, monkeypatch, text, why):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "good.py").write_text(MODULE, encoding="utf-8-sig", newline="\r\n")
    if text:
        (tmp_path / "bad.py").write_text(text)
    with pytest.raises(UserError, match=why):
        names(["good.py", "bad.py"], tmp_path)


SERVER = '''
import os, anyio
from mcp.server import MCPServer

server = MCPServer("test")

@server.tool()
async def act(how: str) -> str:
    """Do as told."""
    if how == "hang":
        await anyio.sleep(60)
    if how == "die":
        os._exit(1)
    return os.environ[how]

@server.tool()
def unique(ids: set[int]) -> None:
    """Takes a set."""

server.run()
'''


@pytest.fixture
def server(tmp_path):
    (tmp_path / "server.py").write_text(SERVER)
    before = set(psutil.Process().children())
    yield {"command": sys.executable, "args": ["server.py"]}
    assert set(psutil.Process().children()) <= before, "a server was left running"


def test_a_servers_tools_are_risky_commands_whose_failures_are_observations(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVATE", "not for servers")
    table = server | {"tools": ["act"], "env": {"SITE": "north"}}
    with open_extensions([], {"desk": table}, base=tmp_path) as (act,):
        assert (act.usage(), act.risky) == ("desk.act(how): Do as told", True)
        assert not call(act, 30, how="PRIVATE").ok
        assert "no answer" in call(act, 0.1, how="hang").text
        assert call(act, 30, how="SITE").text == "north"
        assert "server failed" in call(act, 30, how="die").text


def test_a_servers_inexpressible_tool_is_refused_by_name(server, tmp_path):
    with pytest.raises(UserError, match=r"tool unique of the MCP server desk .* argument ids .*`tools`"):
        names([], tmp_path, {"desk": server})


@pytest.mark.parametrize(
    ("table", "why"),
    [
        ({"command": "no-such-program"}, "desk did not start .*no-such-program"),
        ({"command": "sh", "args": ["-c", "echo bad licence >&2"]}, r"desk did not start \(bad licence\)"),
        ({"comand": "x"}, "did you mean 'command'"),
        ({"url": "x"}, "local program"),
        ({"command": "x", "args": "y"}, "mcp.desk.args"),
    ],
)
def test_a_server_that_cannot_start_is_explained(tmp_path, table, why):
    with pytest.raises(UserError, match=why):
        names([], tmp_path, {"desk": table})


def test_a_schema_may_refer_to_its_own_parts_and_restrict_the_names_of_keys():
    labels = {"type": "object", "propertyNames": {"type": "string"}, "additionalProperties": {"type": "integer"}}
    arguments = {"start": {"enum": ["north"]}, "end": {"$ref": "#/properties/start"}, "labels": labels}
    schema = {"$ref": "#/$defs/Trip", "$defs": {"Trip": {"type": "object", "properties": arguments}}}
    rules = grammar([Offer(declare("trip", "Go.", schema, print))])
    assert accepts(rules, '{"command": "trip", "end": "north", "labels": {"a": 1}}')
    assert not accepts(rules, '{"command": "trip", "end": "south"}')
