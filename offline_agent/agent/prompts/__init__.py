"""Every text of the harness that the model reads: Jinja templates, by name, in the TOML files here."""

import re
import tomllib
from functools import cache
from importlib import resources

import jinja2

from offline_agent.engine import Message


@cache
def _templates() -> dict[str, str]:
    templates: dict[str, str] = {}
    for file in resources.files(__name__).iterdir():
        if file.name.endswith(".toml"):
            templates |= tomllib.loads(file.read_text(encoding="utf-8"))
    return templates


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.DictLoader(_templates())
    environment = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["clip"] = clip
    environment.filters["gist"] = gist
    environment.filters["repr"] = repr
    return environment


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values).strip()


def system(name: str, *, examples: bool) -> Message:
    """A fixed opening, which has nothing of the user's in it."""
    text = render(f"{name}_examples") if examples and f"{name}_examples" in _templates() else ""
    pairs = (example.partition("\n<<<\n") for example in text.split(">>>\n")[1:])
    turns = tuple((request, reply.strip()) for request, _, reply in pairs)
    return Message("system", render(f"{name}_system"), shared=True, examples=turns)


def with_examples() -> list[Message]:
    """The openings that are long enough to be worth evaluating ahead of the first task."""
    return [
        system(name.removesuffix("_examples"), examples=True) for name in _templates() if name.endswith("_examples")
    ]


def clip(text: str, limit: int) -> str:
    """The head and the tail of a long text."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[{len(text) - limit} characters left out]\n{text[-(limit // 2) :]}"


def gist(output: str, lines: int = 1) -> str:
    """The lines of a failure's output that say what went wrong."""
    told = [line.strip()[:200] for line in output.split("\n") if line.strip() and not line.startswith("Exit code")]
    if tests := [line for line in told if re.match(r"[E>] {2,}", line) and not re.match(r"E +(\+|\?|Use -v)", line)]:
        told = tests[: max(2, lines)]
    return "\n".join(told[-lines:])
