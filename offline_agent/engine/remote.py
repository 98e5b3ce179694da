"""A model on a llama-server, held to the grammar from here.

Most builds of the server cannot read our grammars, and abort when they are sent one. So it writes freely, and each
token is checked here. Where one strays, the likeliest that fits takes its place, and the server goes on from there.
"""

import json
import math
import posixpath
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from offline_agent.catalog import profile_named
from offline_agent.engine.model import Completion, EngineSettings, Message, Model, Request, Watcher
from offline_agent.engine.prompt import PromptBuilder
from offline_agent.engine.referee import Referee
from offline_agent.engine.remote_tokens import RemoteTokens
from offline_agent.engine.server import PassingError, Server
from offline_agent.errors import UserError

_CANDIDATES = 40
_LEAST_CONTEXT = 1024
# The tokens asked for at once. A character may take four, and all that follows a stray one is wasted.
_SHORTEST_STRETCH, _LONGEST_STRETCH = 4, 16
_SAMPLING = {"samplers": ["temperature", "top_k", "min_p"], "top_k": 40, "min_p": 0.05, "mirostat": 0}
_REPORTS = {"stream": True, "return_tokens": True, "return_progress": True, "timings_per_token": True}


@dataclass
class _Reply:
    request: Request
    prompt: list[int]
    referee: Referee
    chance: random.Random
    tokens: list[int] = field(default_factory=list)
    generated: int = 0
    readings: list[tuple[int, int]] = field(default_factory=list)  # tokens cached and evaluated, by request
    stretch: int = _SHORTEST_STRETCH
    is_stuck: bool = False  # none of the likeliest tokens fits

    def add(self, text: str, tokens: Sequence[int]) -> None:
        self.referee.take(text)
        self.tokens += tokens
        self.is_stuck = False


class RemoteModel(Model):
    def __init__(self, server: Server, about: dict[str, Any], settings: EngineSettings) -> None:
        """`about` is the server's answer to /props."""
        self._server, address = server, server.address
        try:
            file = posixpath.basename(about["model_path"])
            template, offered = about["chat_template"], int(about["default_generation_settings"]["n_ctx"])
            self._vocabulary = RemoteTokens(self._server, about["bos_token"], about["eos_token"])
        except (KeyError, TypeError, ValueError) as error:
            raise self._server.foreign(f"it does not tell its {error}") from error
        self.name = f"{file} at {address}"
        self.profile = profile_named(file)
        self.context = settings.context or min(offered, self.profile.context)
        if not _LEAST_CONTEXT <= self.context <= offered:
            raise UserError(
                f"The server at {address} has a context of {offered} tokens, and {max(self.context, _LEAST_CONTEXT)} "
                "are needed: start it with a larger --ctx-size, or give another --context."
            )
        self.fingerprint = json.dumps([about["model_path"], about.get("build_info"), address])
        self._prompts = PromptBuilder(self._vocabulary, template, self.profile.system_suffix)

    def count_tokens(self, messages: Sequence[Message]) -> int:
        return len(self._prompts.tokens(messages))

    def complete(self, request: Request, watch: Watcher) -> Completion:
        started = time.monotonic()
        prompt = self._prompts.tokens(request.messages)
        reply = _Reply(request, prompt, Referee(request.grammar), random.Random(request.seed))

        def tick() -> None:
            watch(reply.referee.text)

        while not reply.referee.is_complete:
            self._add_forced(reply)
            if self._room(reply) <= 0:
                break
            self._server.retried(lambda: self._follow(reply, watch), tick)
        self._prompts.remember(reply.referee.text, reply.tokens)
        return Completion(
            text=reply.referee.text,
            finished=reply.referee.is_complete,
            prompt=self._prompts.text(request.messages),
            prompt_tokens=sum(evaluated for _, evaluated in reply.readings),
            cached_tokens=reply.readings[0][0] if reply.readings else 0,
            generated_tokens=reply.generated,
            seconds=time.monotonic() - started,
        )

    def _room(self, reply: _Reply) -> int:
        in_context = self.context - len(reply.prompt) - len(reply.tokens) - _LONGEST_STRETCH
        return min(reply.request.max_tokens - reply.generated, in_context)

    def _add_forced(self, reply: _Reply) -> None:
        """All but its last token, which the model may want to join to what follows."""
        forced = reply.referee.forced()
        pieces = self._vocabulary.continuation(forced)[:-1] if forced else []
        while pieces and not forced.startswith(text := b"".join(data for _, data in pieces).decode(errors="replace")):
            pieces.pop()
        if pieces:
            reply.add(text, [token for token, _ in pieces])

    def _follow(self, reply: _Reply, watch: Watcher) -> None:
        """Take one stretch of the server's tokens, up to the first that strays."""
        was_stuck, is_following, counted = reply.is_stuck, True, 0
        # It is read to its end. Were we to hang up, the next request would find this slot and its cache still busy.
        for event in self._server.stream("/completion", self._order(reply), lambda: watch(reply.referee.text)):
            watch(reply.referee.text)
            if "prompt_progress" in event:
                continue
            if not counted and (timings := event.get("timings")):
                reply.readings.append((timings.get("cache_n", 0), timings.get("prompt_n", 0)))
            if is_following and not (event.get("stop") and counted):
                spent = max(1, event.get("tokens_predicted", 0) - counted)
                is_following = self._judge(reply, event, spent) and not was_stuck
                counted += spent
        reply.stretch = min(2 * reply.stretch, _LONGEST_STRETCH) if is_following else _SHORTEST_STRETCH

    def _judge(self, reply: _Reply, event: dict[str, Any], spent: int) -> bool:
        """Whether to go on. A character of several tokens comes in one event, which names only the last of them."""
        written = event.get("content", "")
        text = reply.referee.allowed_part(written)
        if not text and reply.is_stuck:
            raise PassingError("it does not keep to a grammar")
        reply.generated += min(spent, self._room(reply))
        if text and text == written and spent == 1:
            reply.add(text, event["tokens"])
        elif text and (reply.is_stuck or spent > 1):
            reply.add(text, [token for token, _ in self._vocabulary.continuation(text)])
        else:
            reply.is_stuck = not (spent == 1 and _add_likeliest(reply, event))
            return False
        return text == written and not reply.referee.is_complete and self._room(reply) > 0

    def _order(self, reply: _Reply) -> dict[str, object]:
        order: dict[str, object] = {
            "prompt": reply.prompt + reply.tokens,
            "n_predict": reply.stretch,
            "n_probs": _CANDIDATES,
            "temperature": reply.request.temperature,
            "seed": reply.chance.getrandbits(31),
            "cache_prompt": True,
        }
        if reply.is_stuck:
            # GBNF, which every build reads, for just the next character.
            allowed = "".join(f"\\U{ord(character):08x}" for character in reply.referee.next_characters())
            order["grammar"] = f"root ::= [{allowed}] [^\\x00]*"
        return order | _SAMPLING | _REPORTS


def _add_likeliest(reply: _Reply, event: dict[str, Any]) -> bool:
    """Of the tokens that the server weighed, one that the grammar allows."""
    weighed = (event.get("completion_probabilities") or [{}])[-1].get("top_logprobs", [])
    texts = [(one, bytes(one["bytes"]).decode(errors="replace")) for one in weighed if one["logprob"] is not None]
    fitting = [(one, text) for one, text in texts if "\ufffd" not in text and reply.referee.allows(text)]
    if not fitting:
        return False
    chosen, text = max(fitting, key=lambda pair: pair[0]["logprob"])
    if (temperature := reply.request.temperature) > 0:
        weights = [math.exp((one["logprob"] - chosen["logprob"]) / temperature) for one, _ in fitting]
        [(chosen, text)] = reply.chance.choices(fitting, [weight * (weight >= 0.05) for weight in weights])
    reply.add(text, [chosen["id"]])
    return True
