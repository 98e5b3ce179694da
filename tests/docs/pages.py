"""What the README and the docs show: blocks of code, and calls of the program."""

import re
import shlex
from dataclasses import dataclass

import typer

from tests.docs.reference import ROOT, root_command

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
_CALL = re.compile(r"(?:^\s*(?:\$ )?|[|;&(]\s*)(?:\w+=\S+ )*(?:\S*/)?offline-agent +(?=\S)")
_PLACEHOLDER = re.compile(r"[A-Z_]+|\S*\|\S*")


@dataclass(frozen=True)
class Call:
    words: tuple[str, ...]
    whole: bool  # a line to be typed, and not a mention in a sentence

    def __str__(self):
        return shlex.join(self.words)


def blocks(text, language):
    return [body for name, body in _FENCED.findall(text) if name == language]


def calls(text):
    prose = _FENCED.sub("", text)
    typed = [line for line in prose.replace("\\\n", " ").split("\n") if line.startswith("    ")]
    for language, body in _FENCED.findall(text):
        lines = body.replace("\\\n", " ").split("\n")
        typed += [line for line in lines if line.startswith("$ ") or language in ("", "sh", "bash")]
    mentions = [" ".join(span.split()).replace("\\|", "|") for span in re.findall(r"`([^`]+)`", prose)]
    for lines, whole in ((typed, True), (mentions, False)):
        for line in lines:
            yield from (Call(_words(line[found.end() :]), whole) for found in _CALL.finditer(line))


def fault(call):
    """What the real parser makes of it. Nothing is run."""
    command, words = root_command(), list(call.words)
    while hasattr(command, "commands") and words and not words[0].startswith("-"):
        name = words.pop(0)
        if name in ("COMMAND", "...", "…"):
            return None
        if (command := command.commands.get(name)) is None:
            return f"there is no command {name}"
    context = typer.Context(command, **command.context_settings)
    try:
        given = [word for word in words if word not in ("...", "…")]
        # A sentence may name an option without its value.
        parser = command.make_parser(context)
        values, extra, _ = parser.parse_args(given + ["VALUE"] * (not call.whole and _wants_value(command, given)))
    except Exception as error:
        return str(error)
    if extra and not context.allow_extra_args:
        return f"{extra[0]} is left over"
    complete = call.whole and given == words and "help" not in values
    faults = (_value_fault(param, values.get(param.name), complete, context) for param in command.params)
    return next(filter(None, faults), None)


def _wants_value(command, words):
    return any(words[-1:] == [flag] and not p.is_flag for p in command.params for flag in p.opts if flag[0] == "-")


def _value_fault(param, value, complete, context):
    given = [one for one in (value if isinstance(value, list | tuple) else [value]) if isinstance(one, str)]
    if not given:
        return f"{param.name} is missing" if complete and param.required else None
    if param.type_descriptor.is_path or param.callback or any(map(_PLACEHOLDER.fullmatch, given)):
        return None
    try:
        param.process_value(context, value)
    except typer.BadParameter as error:
        return f"{param.name}: {error} ({value})"
    return None


def _words(text):
    """Up to a comment, a pipe, a redirection, or the gap before a remark."""
    lexer = shlex.shlex(re.sub(r"\b2>| {2,}(?=\w)", " >", text), posix=False)
    lexer.whitespace_split = True
    words = []
    for word in lexer:
        if word[0] in "|<>;&":
            break
        if not word.startswith("[") and not word.endswith("]"):
            words.append(word[1:-1] if word[0] in "\"'" else word.rstrip(";)"))
        elif word.upper() == "[OPTIONS]":
            words.append("...")
        if word.endswith((";", ")")):
            break
    return tuple(words)
