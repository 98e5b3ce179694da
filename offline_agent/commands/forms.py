"""How the model writes a decision, and the grammar that lets it write nothing else.

A decision is one line of JSON. A small model writes worse code inside a JSON string, so a long text field, the
body, follows raw in a fence:

    {"command": "write_file", "path": "a.txt"}
    ```
    hello
    ```
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

_SHORT_TEXT = 600
_JSON_STYLE = {"x-guidance": {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}}
_NAMED = re.compile(r'^\{"command": "([^"]*)"(?:, )?')
_CONTROL = r"\x00-\x08\x0a-\x1f\x7f"


class Form(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: ClassVar[str | None] = None  # tells forms apart; one that is only offered alone needs none
    body: ClassVar[str | None] = None

    @classmethod
    def json_schema(cls) -> Mapping[str, Any]:
        return cls.model_json_schema()

    @classmethod
    def usage(cls) -> str:
        """One line of help for the prompt."""
        return f"{cls.name}({', '.join(cls.model_fields)}): {cls.__doc__}"


F_co = TypeVar("F_co", bound=Form, covariant=True)


@dataclass(frozen=True)
class Offer(Generic[F_co]):
    """A form, narrowed to what makes sense now."""

    form: type[F_co]
    narrow: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # JSON Schema keywords, by field
    language: str = ""
    lead: str = ""  # whole lines that the body is made to start with
    script: bool = False  # thrown away after one run, so comments would only cost time
    fence: int = 3  # more backticks let the body hold fences of its own
    quoting: tuple[str, str] | None = None  # a field, and the text that its value must be a piece of


def grammar(offers: Sequence[Offer[Form]]) -> str:
    """A Lark grammar for llguidance."""
    rules = ["start: " + " | ".join(f"offer{i}" for i in range(len(offers)))]
    for i, offer in enumerate(offers):
        # The model's own token for the last character usually has line ends after it.
        ending = f"{_literal('}' + _opening(offer))} BODY{i}" if offer.form.body else r"/\}\n{0,3}/"
        rules.append(f"offer{i}: {_head(offer, f'QUOTE{i}')} {ending}")
        if offer.quoting:
            chunks = [_literal(chunk)[1:-1] for chunk in re.findall(r"\w+|\W", offer.quoting[1])]
            rules.append(f"PIECE{i}: %regex {json.dumps({'substring_chunks': chunks})}")
            rules.append(rf'QUOTE{i}: "\"" (PIECE{i} & /.+/) "\""')
        if offer.form.body:
            rules.append(rf"BODY{i}: ({_line(offer)} /\n/)* /`{{{offer.fence}}}\n{{0,3}}/")
    return "\n".join(rules)


def parse(reply: str, offers: Sequence[Offer[F_co]]) -> F_co:
    """The decision in a reply that the grammar of these offers accepted."""
    head, _, rest = reply.partition("\n")
    # The name is taken off first, because a user's command may have an argument called "command" too.
    named = _NAMED.match(head)
    name, values = named and named[1], json.loads(_NAMED.sub("{", head))
    form = next(offer.form for offer in offers if offer.form.name == name)
    if form.body:
        values[form.body] = rest.partition("\n")[2].rstrip("\n").rstrip("`")
    return form.model_validate(values)


def spell(decision: Form, *, language: str = "") -> str:
    """The decision as the model would write it."""
    values = decision.model_dump(exclude_defaults=True)
    body = values.pop(decision.body, None) if decision.body else None
    pairs = [*([("command", decision.name)] if decision.name else []), *values.items()]
    head = "{" + ", ".join(f"{_literal(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in pairs) + "}"
    if body is None:
        return head
    fence = "`" * fence_for(body)
    lines = body if not body or body.endswith("\n") else body + "\n"
    return f"{head}\n{fence}{language}\n{lines}{fence}"


def fence_for(text: str) -> int:
    return max((len(ticks) + 1 for ticks in re.findall("^`{3,}", text, re.MULTILINE)), default=3)


def fields_of(offer: Offer[Form]) -> dict[str, dict[str, Any]]:
    """The schema of each field but the body, narrowed, and complete with the definitions that it refers to."""
    whole = offer.form.json_schema()
    shared = {key: whole[key] for key in ("$defs", "definitions") if key in whole}
    fields = {}
    for key, schema in whole.get("properties", {}).items():
        bound = {"maxLength": _SHORT_TEXT} if schema.get("type") == "string" else {}
        fields[key] = {**shared, **bound, **schema, **offer.narrow.get(key, {})}
    return {key: schema for key, schema in fields.items() if key != offer.form.body}


def _head(offer: Offer[Form], quote: str) -> str:
    form = offer.form
    parts, required = [_literal("{")], form.json_schema().get("required", ())
    if form.name:
        parts.append(_literal(f'"command": "{form.name}"'))
    for position, (key, schema) in enumerate(fields_of(offer).items()):
        separator = ", " if position or form.name else ""
        value = quote if offer.quoting and offer.quoting[0] == key else _value(schema)
        pair = _literal(f"{separator}{_literal(key)}: ") + " " + value
        parts.append(pair if key in required or not separator else f"({pair})?")
    return " ".join(parts)


def _opening(offer: Offer[Form]) -> str:
    return f"\n{'`' * offer.fence}{offer.language}\n{offer.lead}"


def _line(offer: Offer[Form]) -> str:
    if offer.script:
        # Allowed a `try`, a small model hides the error that it was asked to mend. And it cannot count `_`s.
        return rf"(/([ \t]{{0,48}}[^#` \t{_CONTROL}][^{_CONTROL}]*)?/ & ~/[ \t]*try([ :].*)?|.*(_, ){{4}}.*/)"
    return rf"/`{{0,{offer.fence - 1}}}([^`{_CONTROL}][^{_CONTROL}]*)?/"


def _value(schema: Mapping[str, Any]) -> str:
    return "%json " + json.dumps({**schema, **_JSON_STYLE})


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
