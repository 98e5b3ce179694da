"""Typed Python functions as commands."""

import asyncio
import inspect
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import redirect_stdout
from functools import partial
from typing import Any, TypeVar, get_type_hints

from pydantic import BaseModel, Field, PydanticUserError, ValidationError, create_model
from pydantic_core import to_json

from offline_agent.commands.base import Observation
from offline_agent.commands.own import OwnCommand, declare, timed_out
from offline_agent.errors import UserError

F = TypeVar("F", bound=Callable[..., object])
_MARK = "__offline_agent_command__"


def command(function: F) -> F:
    """Mark a typed function as a command for the agent. Its docstring is what the model is told about it."""
    setattr(function, _MARK, True)
    return function


def is_marked(value: object) -> bool:
    return inspect.isfunction(value) and hasattr(value, _MARK)


def from_function(function: Callable[..., object]) -> type[OwnCommand]:
    name = getattr(function, "__name__", repr(function))
    try:
        if not (about := inspect.getdoc(function)):
            raise ValueError("it has no docstring to tell the model what it does")
        arguments = _arguments(function)
        return declare(name, about, arguments.model_json_schema(), partial(_call, function, arguments))
    except (ValueError, NameError) as error:
        raise UserError(f"The function {name} cannot be a command, as {error}: change it, or leave it out.") from error


def _arguments(function: Callable[..., object]) -> type[BaseModel]:
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {}
    for key, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise ValueError(f"its parameter {key} cannot be given by name")
        if key not in hints:
            raise ValueError(f"its parameter {key} has no type")
        # Aliases, because pydantic keeps names such as "schema" and "copy" for itself.
        default = ... if parameter.default is parameter.empty else parameter.default
        field = (hints[key], Field(default, alias=key))
        try:
            create_model("Argument", value=field).model_json_schema()
        except (PydanticUserError, TypeError):
            raise ValueError(f"the type of its parameter {key} cannot be written in JSON") from None
        fields[f"argument_{key}"] = field
    return create_model("Arguments", **fields)


def _call(
    function: Callable[..., object], arguments: type[BaseModel], values: dict[str, Any], timeout: float
) -> Observation:
    try:
        typed = {key.removeprefix("argument_"): value for key, value in arguments.model_validate(values)}
    except ValidationError as error:
        problem = error.errors()[0]
        return Observation(False, f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}")
    outcome: Future[Observation] = Future()
    # A function cannot be killed, but on a thread of its own it cannot hold the run past its budget either.
    thread = threading.Thread(target=lambda: outcome.set_result(_observe(function, typed)), daemon=True)
    with redirect_stdout(sys.stderr):  # stdout is for the run's result
        thread.start()
        wait([outcome], timeout)
    return outcome.result() if outcome.done() else timed_out(timeout)


def _observe(function: Callable[..., object], arguments: dict[str, Any]) -> Observation:
    try:
        value = function(**arguments)
        value = asyncio.run(value) if inspect.iscoroutine(value) else value
        if value is None or isinstance(value, str):
            return Observation(True, value or "")
        return Observation(True, to_json(value, fallback=str).decode())
    except BaseException as error:  # sys.exit too: the model is told, and the run goes on
        return Observation(False, f"{type(error).__name__}: {error}")
