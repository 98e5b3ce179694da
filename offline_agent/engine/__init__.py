"""llama.cpp in this process: chat templates, decoding under a grammar, and fitting to the hardware."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from offline_agent import catalog
from offline_agent.engine.model import Completion, EngineSettings, Message, Model, Request, Watcher
from offline_agent.folders import home_dir

__all__ = ["Completion", "EngineSettings", "Message", "Model", "Request", "Watcher", "load_model"]


@contextmanager
def load_model(name_or_path: str | None, settings: EngineSettings) -> Iterator[Model]:
    from offline_agent.engine.completions import CachedModel
    from offline_agent.engine.fit import fit
    from offline_agent.engine.local import LocalModel

    file = catalog.resolve(name_or_path)
    with ExitStack() as stack:
        model: Model = stack.enter_context(closing(LocalModel(file, fit(file, settings))))
        if settings.cache_completions:
            cached = CachedModel(model, file.fingerprint, home_dir() / "completions.sqlite")
            model = stack.enter_context(closing(cached))
        yield model
