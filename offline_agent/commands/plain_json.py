"""The offers as one JSON Schema, for a server that takes no grammar, and its reply turned back into our spelling."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from offline_agent.commands.forms import Form, Offer, fence_for, fields_of

_SHARED = ("$defs", "definitions")
# Servers unroll a bound on a length into as many rules, and refuse a large one. The reply's own check holds it.
_LONGEST_BOUND = 200


def schema(offers: Sequence[Offer[Form]]) -> dict[str, Any]:
    definitions: dict[str, Any] = {}
    choices = []
    for number, offer in enumerate(offers):
        form = offer.form
        properties: dict[str, Any] = {"command": {"const": form.name}} if form.name else {}
        for position, (key, field) in enumerate(fields_of(offer).items()):
            # Each field has definitions of its own, and a server looks for them all at the top.
            prefix, text = f"f{number}-{position}-", json.dumps(_loosened(field))
            for place in _SHARED:
                text = text.replace(f'"#/{place}/', f'"#/$defs/{prefix}')
            properties[key] = own = json.loads(text)
            definitions |= {prefix + name: one for place in _SHARED for name, one in own.pop(place, {}).items()}
        properties |= {form.body: {"type": "string"}} if form.body else {}
        needed = {"command", form.body, *form.json_schema().get("required", ()), *[*properties][:1]}
        required = [key for key in properties if key in needed]
        choices.append(
            {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
        )
    whole = choices[0] if len(choices) == 1 else {"anyOf": choices}
    return whole | ({"$defs": definitions} if definitions else {})


def respellings(reply: str, offers: Sequence[Offer[Form]]) -> Iterator[tuple[Offer[Form], str]]:
    """For each offer that the reply names, the reply as it is written under that offer's grammar."""
    try:
        values = dict(json.loads(reply))
    except (ValueError, TypeError):
        return
    for offer in (offer for offer in offers if offer.form.name in (None, values.get("command"))):
        form, fields = offer.form, fields_of(offer)
        head = {key: _in_order(values[key], field) for key, field in fields.items() if key in values}
        text = json.dumps(({"command": form.name} if form.name else {}) | head, ensure_ascii=False)
        if form.body:
            body = str(values.get(form.body, "")).replace("\r\n", "\n")
            body = body.rstrip("\n") + "\n" if body else ""
            body = offer.lead + body.removeprefix(offer.lead)
            fence = "`" * max(offer.fence, fence_for(body))
            text += f"\n{fence}{offer.language}\n{body}{fence}"
        yield offer, text


def examples(pairs: Sequence[tuple[str, str]], offers: Sequence[Offer[Form]]) -> tuple[tuple[str, str], ...]:
    """Each request with its reply as one object. A reply whose body belongs to no form on offer is left out."""
    bodies, respelled = {offer.form.name: offer.form.body for offer in offers}, []
    for request, reply in pairs:
        head, _, fenced = reply.partition("\n")
        values = json.loads(head)
        if fenced and (key := bodies.get(values.get("command"))):
            values[key], fenced = "\n".join(fenced.split("\n")[1:-1]), ""
        if not fenced:
            respelled.append((request, json.dumps(values, ensure_ascii=False)))
    return tuple(respelled)


def _loosened(schema: Any) -> Any:
    if isinstance(schema, list | tuple):
        return [_loosened(one) for one in schema]
    if not isinstance(schema, Mapping):
        return schema
    is_long = isinstance(schema.get("maxLength"), int) and schema["maxLength"] > _LONGEST_BOUND
    return {key: _loosened(one) for key, one in schema.items() if not (is_long and key == "maxLength")}


def _in_order(value: Any, schema: Any) -> Any:
    """Our grammar wants an object's keys in the schema's order. A server may put the required ones first."""
    if isinstance(value, list):
        return [_in_order(one, schema) for one in value]
    if not isinstance(value, dict):
        return value
    order = next((keys for keys in _key_orders(schema) if _suit(keys, value)), value)
    return {key: _in_order(value[key], schema) for key in order if key in value}


def _suit(keys: Mapping[str, Any], value: Mapping[str, Any]) -> bool:
    def allows(field: Mapping[str, Any], given: Any) -> bool:
        return given == field.get("const", given) and given in field.get("enum", [given])

    return all(key in keys and allows(keys[key], given) for key, given in value.items())


def _key_orders(schema: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(schema, Mapping):
        if isinstance(schema.get("properties"), Mapping):
            yield schema["properties"]
        schema = list(schema.values())
    if isinstance(schema, list):
        for inner in schema:
            yield from _key_orders(inner)
