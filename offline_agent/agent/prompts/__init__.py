"""Every text of the harness that the model reads: Jinja templates, by name, in the TOML files here."""

import re
import tomllib
from functools import cache
from importlib import resources

import jinja2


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


def system(name: str, *, examples: bool) -> str:
    return render(f"{name}_system", examples=examples)


def with_examples() -> list[str]:
    """The system messages that are long enough to be worth evaluating ahead of the first task."""
    names = [name.removesuffix("_system") for name in _templates() if "{% if examples %}" in _templates()[name]]
    return [system(name, examples=True) for name in names]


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
