"""One question to the model, with a JSON schema that its answer cannot leave."""

import json
from collections.abc import Mapping
from typing import Any

from offline_agent.agent import prompts
from offline_agent.agent.runtime.decisions import Decider
from offline_agent.commands import Form, Offer, grammar
from offline_agent.engine import Message

_MAX_TOKENS, _LEAST_ROOM = 1024, 200
_LONGEST_TEXT, _LONGEST_LIST = 600, 50
_TRIES = 3


class NoAnswerError(Exception):
    pass


class Answer(Form):
    answer: Any


def schema_fault(schema: Mapping[str, Any]) -> str | None:
    from llguidance import LLMatcher

    try:
        failed, messages = LLMatcher.validate_grammar_with_warnings(grammar([_offer(schema)]))
    except (TypeError, AttributeError) as error:
        return str(error)
    if not schema.keys() & {"type", "enum", "const", "anyOf", "oneOf", "allOf", "$ref"}:
        return "it has no type or enum"
    return messages[0].split("\n")[0].rpartition("): ")[2][:200] if failed else None


def ask(decider: Decider, question: str, schema: Mapping[str, Any], text: str) -> Any:
    """All that is the same for every text comes first, so that the model reads it once."""
    system = prompts.render("recipe_question", question=question, schema=json.dumps(schema, ensure_ascii=False))
    messages = (Message("system", system), Message("user", text))
    if decider.room(messages) < _LEAST_ROOM:
        raise NoAnswerError(
            f"The text of {len(text)} characters does not fit the model's context: raise --context, or give the step "
            'a part of it, as in input = "{{ item.text[:4000] }}".'
        )
    for sample in range(_TRIES):
        if reply := decider.ask("question", messages, [_offer(schema)], max_tokens=_MAX_TOKENS, sample=sample).decision:
            return reply.answer
    raise NoAnswerError("The model's answer never came to an end: limit it in the schema, with maxLength or maxItems.")


def _offer(schema: Mapping[str, Any]) -> Offer[Answer]:
    return Offer(Answer, {"answer": _bounded(schema)})


def _bounded(schema: Any) -> Any:
    """Stricter where the schema is silent, because a small model skips what is optional and runs on where it may."""
    if not isinstance(schema, dict):
        return [_bounded(one) for one in schema] if isinstance(schema, list) else schema
    inner = {key: _bounded(schema[key]) for key in ("items", "prefixItems", "anyOf", "oneOf") if key in schema}
    inner |= {
        key: {name: _bounded(one) for name, one in schema[key].items()}
        for key in ("properties", "$defs")
        if key in schema
    }
    limits: dict[str, Any] = {}
    if "string" in schema.get("type", "") and not schema.keys() & {"enum", "const", "format", "minLength"}:
        limits["maxLength"] = _LONGEST_TEXT
    if "array" in schema.get("type", ""):
        limits["maxItems"] = max(_LONGEST_LIST, schema.get("minItems", 0))
    if "properties" in schema:
        limits |= {"required": list(schema["properties"]), "additionalProperties": False}
    return limits | schema | inner
