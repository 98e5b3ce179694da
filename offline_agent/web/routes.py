"""The routes: the page's files, and `POST /api/NAME` for each function in `calls/`. They are internal."""

import inspect
import json
from collections.abc import Callable
from pathlib import Path

from pydantic import ValidationError, validate_call
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from offline_agent.errors import UserError
from offline_agent.units import MIB, format_size
from offline_agent.web.calls import folders, memory, recipes, review, runs, setup, triggers, work
from offline_agent.web.desk import Desk
from offline_agent.web.wording import explained, log_if_ours

_MAX_BODY = 16 * MIB
_CALLS: dict[str, Callable[..., object]] = {
    f"{module.__name__.rpartition('.')[2]}/{name}": validate_call(config={"arbitrary_types_allowed": True})(function)
    for module in (folders, memory, recipes, review, runs, setup, triggers, work)
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_")
}


def application(desk: Desk) -> Starlette:
    async def call(request: Request) -> Response:
        if not (function := _CALLS.get(request.path_params["name"])):
            return _json({"error": "There is no such call: reload the page."}, 404)
        body = bytearray()
        async for piece in request.stream():
            body += piece
            if len(body) > _MAX_BODY:
                return _json({"error": f"That is more than {format_size(_MAX_BODY)}: send less at once."}, 413)
        return await run_in_threadpool(_answer, function, desk, bytes(body))

    page = StaticFiles(directory=Path(__file__).parent / "static", html=True)
    return Starlette(routes=[Route("/api/{name:path}", call, methods=["POST"]), Mount("/", page)])


def _answer(function: Callable[..., object], desk: Desk, body: bytes) -> Response:
    try:
        arguments = dict(json.loads(body or b"{}"))
    except (ValueError, TypeError, RecursionError):
        return _json({"error": "The request is not a JSON object: reload the page."}, 400)
    try:
        return _json(function(desk, **arguments))
    except ValidationError as error:
        problem = error.errors()[0]
        return _json({"error": f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}."}, 400)
    except Exception as error:
        log_if_ours(error)
        return _json({"error": explained(error)}, 409 if isinstance(error, UserError | OSError) else 500)


def _json(value: object, status: int = 200) -> Response:
    # The standard encoder, because it can write a file name that is not UTF-8.
    return Response(json.dumps(value, default=_plain), status, media_type="application/json")


def _plain(value: object) -> object:
    """Dataclasses and pydantic models by their fields; paths and times as text."""
    return vars(value) if hasattr(value, "__dict__") and not isinstance(value, Path) else str(value)
