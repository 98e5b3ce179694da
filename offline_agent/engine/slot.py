"""One model in memory at a time, since a laptop rarely holds two."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache

from offline_agent.engine import EngineSettings, Model, load_model


class ModelSlot:
    """Loads a model when it is first wanted, and keeps it until another is."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._loaded: dict[tuple[str | None, EngineSettings], Model] = {}

    def load(self, name: str | None, settings: EngineSettings) -> Model:
        if (name, settings) not in self._loaded:
            self.close()
            self._loaded[name, settings] = self._stack.enter_context(load_model(name, settings))
        return self._loaded[name, settings]

    def close(self) -> None:
        self._loaded.clear()
        self._stack.close()

    def __reduce__(self) -> tuple[Callable[[], "ModelSlot"], tuple[()]]:
        """Sent to a worker, it arrives as that process's one slot, so the worker keeps its model between jobs."""
        return _slot_of_this_process, ()


@cache
def _slot_of_this_process() -> ModelSlot:
    return ModelSlot()
