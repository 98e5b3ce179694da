"""A run as OpenTelemetry spans, in the JSON encoding of OTLP, named by the GenAI semantic conventions."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from offline_agent import __version__
from offline_agent.runs.events import Checked, Decided, Moved, Noted, Planned, Recalled, Resumed, Stepped, Understood
from offline_agent.runs.log import History
from offline_agent.runs.timeline import Moment, lay_out

_NAME, _PROVIDER = "offline-agent", "llama.cpp"
_SCHEMA = "https://opentelemetry.io/schemas/1.41.0"
_INTERNAL, _ERROR = 1, 2


@dataclass(frozen=True)
class _Work:
    name: str
    attributes: Mapping[str, object]
    content: Mapping[str, object]  # what the conventions leave out unless it is asked for
    error: str | None = None


def export(history: History, *, content: bool) -> dict[str, Any]:
    """An ExportTraceServiceRequest. The ids follow from the run's, so a second export replaces the first."""
    run_id, timeline = history.started.run_id, lay_out(history)

    def span(number: int, work: _Work, start: datetime, end: datetime) -> dict[str, Any]:
        attributes = {**work.attributes, **(work.content if content else {}), "error.type": work.error}
        return {
            "traceId": _id(run_id, 16),
            "spanId": _id(f"{run_id} {number}", 8),
            **({"parentSpanId": _id(f"{run_id} 0", 8)} if number else {}),
            "name": work.name,
            "kind": _INTERNAL,
            "startTimeUnixNano": _nanos(start),
            "endTimeUnixNano": _nanos(end),
            "attributes": _attributes(attributes),
            "status": {"code": _ERROR} if work.error else {},
        }

    spans, marks, model = [], [], history.started.model
    for number, moment in enumerate(timeline.moments):
        model = moment.event.model if isinstance(moment.event, Resumed) else model
        if work := _work(moment, model):
            spans.append(span(number, work, moment.at, moment.at + timedelta(seconds=moment.seconds)))
        elif isinstance(moment.event, Understood | Planned | Noted | Moved | Resumed):
            told = moment.event.model_dump(mode="json", include={"current", "to_step", "reason"})
            told |= moment.event.model_dump(include={"text", "tasks"}) if content else {}
            name = f"offline_agent.{moment.event.event}"
            attributes = _attributes({f"offline_agent.{key}": value for key, value in told.items()})
            marks.append({"timeUnixNano": _nanos(moment.at), "name": name, "attributes": attributes})
    last = timeline.moments[-1]
    root = span(0, _run(history), timeline.moments[0].at, last.at + timedelta(seconds=timeline.seconds - last.start))
    scope = {"name": "offline_agent", "version": __version__}
    resource = {"attributes": _attributes({"service.name": _NAME, "service.version": __version__})}
    scoped = {"scope": scope, "schemaUrl": _SCHEMA, "spans": [root | {"events": marks}, *spans]}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [scoped]}]}


def _run(history: History) -> _Work:
    started, result = history.started, history.result
    status = result.status if result else "unfinished"
    attributes = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.provider.name": _PROVIDER,
        "gen_ai.agent.name": _NAME,
        "gen_ai.conversation.id": started.run_id,
        "gen_ai.request.model": started.model,
        "gen_ai.request.seed": started.seed,
        **_usage(*(event for event in history.events if isinstance(event, Decided))),
        "offline_agent.status": status,
        "offline_agent.evidence": result.evidence if result else "none",
        "offline_agent.sandbox": started.sandbox,
    }
    error = None if status == "done" else status
    said = _messages("\n".join(history.goals), result.answer if result else "", "error" if error else "stop")
    return _Work(f"invoke_agent {_NAME}", attributes, said, error)


def _work(moment: Moment, model: str | None) -> _Work | None:
    place = {"offline_agent.step": moment.step, "offline_agent.fate": moment.fate}
    attributes: dict[str, object]
    match event := moment.event:
        case Decided():
            reason = "stop" if event.finished else "length"
            attributes = {
                "gen_ai.operation.name": "chat",
                "gen_ai.provider.name": _PROVIDER,
                "gen_ai.request.model": model,
                "gen_ai.response.finish_reasons": [reason],
                "gen_ai.response.time_to_first_chunk": event.reading_seconds,
                "offline_agent.purpose": event.purpose,
            }
            return _Work(
                f"chat {model}", attributes | _usage(event) | place, _messages(moment.prompt, event.reply, reason)
            )
        case Stepped():
            name = event.command["command"]
            attributes = {
                "gen_ai.operation.name": "execute_tool",
                "gen_ai.tool.name": name,
                "gen_ai.tool.type": "function",
                "gen_ai.tool.call.id": f"step-{event.step}",
                "offline_agent.changes": len(event.changes),
            }
            arguments = json.dumps(event.command.get("args", {}))
            told = {"gen_ai.tool.call.arguments": arguments, "gen_ai.tool.call.result": event.output}
            return _Work(f"execute_tool {name}", attributes | place, told, None if event.ok else moment.fate)
        case Recalled():
            attributes = {
                "gen_ai.operation.name": "retrieval",
                "gen_ai.data_source.id": "memory",
                "offline_agent.recall.scores": [one.score for one in event.candidates],
                "offline_agent.recall.used": sum(one.kept for one in event.candidates),
            }
            found = json.dumps([one.model_dump() | {"id": str(one.id)} for one in event.candidates])
            asked = {"gen_ai.retrieval.query.text": event.query, "gen_ai.retrieval.documents": found}
            return _Work("retrieval memory", attributes, asked)
        case Checked():
            attributes = {"offline_agent.step": event.step, "offline_agent.check.passed": event.passed}
            return _Work("check", attributes, {"offline_agent.check.output": event.output})
    return None


def _usage(*replies: Decided) -> dict[str, object]:
    return {
        "gen_ai.usage.input_tokens": sum(reply.prompt_tokens + reply.cached_tokens for reply in replies),
        "gen_ai.usage.cache_read.input_tokens": sum(reply.cached_tokens for reply in replies),
        "gen_ai.usage.output_tokens": sum(reply.generated_tokens for reply in replies),
    }


def _messages(asked: str, answered: str, reason: str) -> dict[str, object]:
    request = {"role": "user", "parts": [{"type": "text", "content": asked}]}
    reply = {"role": "assistant", "parts": [{"type": "text", "content": answered}], "finish_reason": reason}
    return {"gen_ai.input.messages": json.dumps([request]), "gen_ai.output.messages": json.dumps([reply])}


def _attributes(values: Mapping[str, object]) -> list[dict[str, object]]:
    return [{"key": key, "value": _value(value)} for key, value in values.items() if value is not None]


def _value(value: object) -> dict[str, object]:
    match value:
        case bool():
            return {"boolValue": value}
        case int():
            return {"intValue": str(value)}
        case float():
            return {"doubleValue": value}
        case list():
            return {"arrayValue": {"values": [_value(item) for item in value]}}
    # Protobuf refuses the surrogates that stand for bytes of a name that is not UTF-8.
    return {"stringValue": str(value).encode(errors="backslashreplace").decode()}


def _id(seed: str, size: int) -> str:
    return hashlib.sha256(seed.encode()).digest()[:size].hex()


def _nanos(at: datetime) -> str:
    return str(round(at.timestamp() * 1_000_000) * 1000)
