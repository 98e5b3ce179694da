"""What the agent needs from a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from offline_agent.catalog import Profile

# Called often while the model works, with the reply so far. It stops the work by raising.
Watcher = Callable[[str], None]


@dataclass(frozen=True)
class EngineSettings:
    """None leaves a choice to the hardware and the model's profile."""

    threads: int | None = None
    gpu_layers: int | None = None
    context: int | None = None
    max_memory: int | None = None
    cache_completions: bool = False


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    text: str
    shared: bool = False  # a system message with nothing of the user's in it, so any user may keep it evaluated
    examples: tuple[tuple[str, str], ...] = ()  # of a system message: requests, each with the right reply


def turns_of(messages: Sequence[Message]) -> list[Message]:
    """With each example as a turn of the conversation. Inside the system message, a small model barely heeds them."""
    turns: list[Message] = []
    for message in messages:
        turns.append(message)
        for request, reply in message.examples:
            turns += [Message("user", request, shared=True), Message("assistant", reply, shared=True)]
    return turns


@dataclass(frozen=True)
class Request:
    """A system message, then user and assistant in turn. The reply ends as soon as the Lark grammar accepts it."""

    messages: tuple[Message, ...]
    grammar: str
    max_tokens: int
    temperature: float = 0.0
    seed: int = 0
    schema: str = ""  # JSON Schema, for a model that `takes_schema`


@dataclass(frozen=True)
class Completion:
    text: str
    finished: bool  # False when a token limit cut it off
    prompt: str  # exactly what the model read
    prompt_tokens: int  # evaluated, those that the grammar forced included
    cached_tokens: int
    generated_tokens: int
    seconds: float
    reading_seconds: float | None = None  # of those, until it chose its first token
    reused: bool = False  # from the cache of completions, so those seconds were spent another time


class Model(Protocol):
    """It may still be loading. Its attributes are there at once, and its methods wait."""

    name: str
    context: int
    profile: Profile
    memory: int = 0  # the bytes that this process is expected to need with it
    takes_schema: bool = False  # it cannot be held to a grammar, and writes JSON under the request's schema

    def count_tokens(self, messages: Sequence[Message]) -> int: ...

    def complete(self, request: Request, watch: Watcher) -> Completion: ...

    def complete_together(self, requests: Sequence[Request], watch: Watcher) -> list[Completion]:
        """The same replies as one by one, but perhaps sooner."""
        return [self.complete(request, watch) for request in requests]

    def wait(self, watch: Watcher) -> None:
        """Until it has loaded."""
        return
