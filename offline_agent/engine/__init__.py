"""llama.cpp in this process: chat templates, decoding under a grammar, and fitting to the hardware."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from offline_agent import catalog
from offline_agent.engine.gpu import gpu_advice
from offline_agent.engine.model import Completion, EngineSettings, Message, Model, Request, Watcher
from offline_agent.folders import home_dir

if TYPE_CHECKING:
    from offline_agent.engine.chat_server import ChatServerModel
    from offline_agent.engine.remote import RemoteModel

__all__ = [
    "Completion",
    "EngineSettings",
    "Message",
    "Model",
    "Request",
    "Watcher",
    "gpu_advice",
    "is_server",
    "load_model",
    "served",
]


def is_server(name: str | None) -> bool:
    return (name or "").lower().startswith(("http://", "https://"))


@contextmanager
def load_model(name_or_path: str | None, settings: EngineSettings, *, one_task: bool = False) -> Iterator[Model]:
    """What cannot fit is refused at once. The loading goes on in the background.

    For `one_task`, a quick start counts as well as speed afterwards.
    """
    from offline_agent.engine.completions import CachedModel

    with ExitStack() as stack:
        model: Model
        if name_or_path and is_server(name_or_path):
            remote = served(name_or_path, settings)
            model, fingerprint = remote, remote.fingerprint
        else:
            from offline_agent.engine.fit import fit
            from offline_agent.engine.local import LocalModel

            file = catalog.resolve(name_or_path)
            chosen = fit(file, settings, one_task=one_task)
            model = stack.enter_context(closing(LocalModel(file, chosen, home_dir() / "prefixes")))
            fingerprint = file.fingerprint
        if settings.cache_completions:
            model = stack.enter_context(closing(CachedModel(model, fingerprint, home_dir() / "completions.sqlite")))
        yield model


def served(given: str, settings: EngineSettings) -> "RemoteModel | ChatServerModel":
    """A llama-server with one model takes tokens, which keeps every guarantee. Any other gets the common chat API."""
    from offline_agent.engine.chat_server import ChatServerModel
    from offline_agent.engine.remote import RemoteModel
    from offline_agent.engine.server import Server

    address, _, wanted = given.partition("#")
    server = Server(address)
    about = server.find("/props") or {}
    if about.get("chat_template") and about.get("role") != "router":
        return RemoteModel(server, about, settings)
    return ChatServerModel(server, wanted, settings)
