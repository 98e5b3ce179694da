import json

import jsonschema
import pytest

from offline_agent.agent.contract import Contract
from offline_agent.commands import EditFile, Finish, Offer, Python, grammar, parse, plain_json
from offline_agent.engine import Completion, Message
from tests.engine.test_chat_server import decider
from tests.scripted import ScriptedModel, accepts


def test_a_reply_under_the_schema_becomes_one_that_the_grammar_allows():
    offers = [Offer(Contract)]
    reply = {"language": "German", "parts": [{"task": "Größe", "answer": "none", "makes": ["b"], "reads": ["a"]}]}
    jsonschema.validate(reply, plain_json.schema(offers))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(reply | {"parts": [{"task": "x", "answer": "poem"}]}, plain_json.schema(offers))
    [(_, text)] = plain_json.respellings(json.dumps(reply, indent=2), offers)
    assert accepts(grammar(offers), text) and parse(text, offers) == Contract(**reply)


def test_keys_are_put_in_the_order_of_the_form_that_their_values_choose():
    forms = [{"properties": {"task": {"const": "x"}, "a": {}, "b": {}}}]
    forms += [{"properties": {"task": {"const": "y"}, "b": {}, "a": {}}}]
    reply = {"language": "German", "parts": [{"task": "y", "a": 1, "b": 2}]}
    [(_, text)] = plain_json.respellings(json.dumps(reply), [Offer(Contract, {"parts": {"items": {"anyOf": forms}}})])
    assert '{"task": "y", "b": 2, "a": 1}' in text


def test_examples_are_shown_as_the_schema_spells_them():
    pairs = [("Add", '{"command": "python"}\n```python\nprint(1)\n```'), ("Ask", '{"command": "sql"}\n```sql\nX\n```')]
    assert plain_json.examples(pairs, [Offer(Python)]) == (("Add", '{"command": "python", "code": "print(1)"}'),)


def decided(folder, reply, *offers):
    model = ScriptedModel()
    model.takes_schema, model.complete = True, lambda *_: Completion(reply, True, "", 0, 0, 1, 0.0)
    return (
        decider(model, folder)
        .ask("step", [Message("system", ""), Message("user", "Go")], offers, max_tokens=9)
        .decision
    )


@pytest.mark.parametrize("code", ["# total\nprint(x)", "x = 1\n# total\nprint(x)\n"])
def test_a_script_starts_with_our_lines_once(folder, code):
    offers = Offer(Finish), Offer(Python, language="python", lead="x = 1\n", script=True)
    assert (
        decided(folder, json.dumps({"command": "python", "code": code}), *offers).code == "x = 1\n# total\nprint(x)\n"
    )


@pytest.mark.parametrize(
    "reply",
    [
        "Sure! Here it is.",
        '{"command": "shell", "line": "ls"}',
        '{"command": "edit_file", "path": "other.ini", "old": "port", "new": "x"}',
        '{"command": "edit_file", "path": "a.ini", "old": "invented", "new": "x"}',
        '{"command": "edit_file", "path": "a.ini"}',
    ],
)
def test_a_reply_that_the_grammar_would_not_allow_is_no_decision(folder, reply):
    offer = Offer(EditFile, {"path": {"const": "a.ini"}}, quoting=("old", "port = 80"))
    assert decided(folder, '{"command": "edit_file", "path": "a.ini", "old": "port", "new": "x"}', offer)
    assert decided(folder, reply, offer) is None
