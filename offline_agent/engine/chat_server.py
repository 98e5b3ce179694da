"""A model behind the chat API that Ollama, LM Studio, vLLM and llama-server's router share.

Such a server applies the chat template itself and takes a JSON Schema in place of our grammar. The caller holds each
reply against the grammar afterwards.
"""

import json
import time
from collections.abc import Sequence
from typing import Any

from offline_agent.catalog import profile_named
from offline_agent.engine.model import Completion, EngineSettings, Message, Model, Request, Watcher, turns_of
from offline_agent.engine.server import Server
from offline_agent.errors import UserError

# What Ollama and LM Studio give a model unless they are told otherwise. Neither says so through this API.
_USUAL_CONTEXT = 4096
# These servers have no common way to count tokens. This is on the safe side for most text.
_BYTES_PER_TOKEN, _TOKENS_PER_MESSAGE = 3, 8
_NAMES_SHOWN = 8


class ChatServerModel(Model):
    takes_schema = True

    def __init__(self, server: Server, wanted: str, settings: EngineSettings) -> None:
        self._server, listed = server, _chosen(server, wanted)
        self._model = str(listed["id"])
        self.name = f"{self._model} at {server.address}"
        self.profile = profile_named(self._model)
        offered = listed.get("max_model_len") or (listed.get("meta") or {}).get("n_ctx")  # vLLM, or a router's model
        self.context = settings.context or min(offered or _USUAL_CONTEXT, self.profile.context)
        self.fingerprint = json.dumps([self._model, listed.get("created"), server.address])
        # Ollama has its own switch for thinking, and other servers refuse that value.
        self._is_ollama = server.find("/api/version") is not None
        self._thinking_off = (
            {"reasoning_effort": "none"} if self._is_ollama else {"chat_template_kwargs": {"enable_thinking": False}}
        )

    def count_tokens(self, messages: Sequence[Message]) -> int:
        sizes = (len(message.text.encode(errors="replace")) for message in turns_of(messages))
        return sum(size // _BYTES_PER_TOKEN + _TOKENS_PER_MESSAGE for size in sizes)

    def complete(self, request: Request, watch: Watcher) -> Completion:
        completion = self._server.retried(lambda: self._complete(request, watch), lambda: watch(""))
        if self._is_ollama:
            self._require_room(self.count_tokens(request.messages))
        return completion

    def _require_room(self, tokens: int) -> None:
        """Ollama cuts a prompt that is too long and reports no error. It tells its context only of a loaded model."""
        for loaded in (self._server.find("/api/ps") or {}).get("models") or ():
            given = loaded.get("context_length") or self.context
            if loaded.get("name") == self._model and given < min(tokens, self.context):
                raise UserError(
                    f"Ollama gives {self._model} a context of {given} tokens, and cuts a prompt of about {tokens}: "
                    f"start it with OLLAMA_CONTEXT_LENGTH={self.context}, or give --context {given}."
                )

    def _complete(self, request: Request, watch: Watcher) -> Completion:
        started, text, ending, chunks = time.monotonic(), "", None, 0
        usage: dict[str, Any] = {}

        def tick() -> None:
            watch(text)

        for event in self._server.stream("/v1/chat/completions", self._order(request), tick):
            usage = event.get("usage") or usage
            for choice in event.get("choices") or ():
                text += (choice.get("delta") or {}).get("content") or ""
                ending, chunks = choice.get("finish_reason") or ending, chunks + 1
            tick()
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        return Completion(
            text=text,
            finished=ending == "stop",
            prompt="".join(f"{message.role}: {message.text}\n" for message in turns_of(request.messages)),
            prompt_tokens=usage.get("prompt_tokens", self.count_tokens(request.messages)) - cached,
            cached_tokens=cached,
            generated_tokens=usage.get("completion_tokens", chunks),
            seconds=time.monotonic() - started,
        )

    def _order(self, request: Request) -> dict[str, object]:
        messages = [{"role": message.role, "content": message.text} for message in turns_of(request.messages)]
        messages[0]["content"] += self.profile.system_suffix
        schema = {"name": "reply", "schema": json.loads(request.schema or '{"type": "object"}')}
        return {
            "model": self._model,
            "messages": messages,
            "response_format": {"type": "json_schema", "json_schema": schema},
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "seed": request.seed,
            "stream": True,
            "stream_options": {"include_usage": True},
            **self._thinking_off,
        }


def _chosen(server: Server, wanted: str) -> dict[str, Any]:
    try:
        offered = {str(one["id"]): dict(one) for one in server.call("/v1/models")["data"] or ()}
    except (KeyError, TypeError, ValueError) as error:
        raise server.foreign("it does not list its models") from error
    if not offered:
        raise UserError(f"The server at {server.address} has no model: load or pull one there.")
    if not wanted and len(offered) == 1:
        return next(iter(offered.values()))
    if found := offered.get(wanted) or offered.get(f"{wanted}:latest"):
        return found
    cause = f"has no model {wanted}" if wanted else "has several models"
    raise UserError(
        f"The server at {server.address} {cause}: name one of {', '.join([*offered][:_NAMES_SHOWN])}, "
        f"as in --model '{server.address}#{next(iter(offered))}'."
    )
