"""Choosing threads, context and GPU layers, and refusing a model that cannot fit."""

from dataclasses import dataclass

import psutil

from offline_agent.catalog import ModelFile
from offline_agent.engine.model import EngineSettings
from offline_agent.errors import UserError
from offline_agent.linux import hardware
from offline_agent.units import MIB, format_size

MIN_CONTEXT = 1024
ALL_LAYERS = -1
# The interpreter, the tokenizer's trie and llama.cpp's compute buffers.
_OVERHEAD = 300 * MIB


@dataclass(frozen=True)
class Fit:
    threads: int
    gpu_layers: int
    context: int


def fit(file: ModelFile, settings: EngineSettings) -> Fit:
    gpu_layers = ALL_LAYERS if settings.gpu_layers is None else settings.gpu_layers
    return Fit(settings.threads or _threads(), gpu_layers, _context(file, settings))


def _threads() -> int:
    # Hyperthreads share their core's vector units, so using them only adds waiting.
    cores = psutil.cpu_count(logical=False) or psutil.cpu_count() or 1
    return min(cores, hardware.cpu_limit() or cores)


def _context(file: ModelFile, settings: EngineSettings) -> int:
    """The context asked for; or else the profile's, halved until it fits."""
    trained = file.header.context_length
    if settings.context and not MIN_CONTEXT <= settings.context <= trained:
        raise UserError(f"{file.name} cannot use that context: give --context from {MIN_CONTEXT} to {trained}.")
    free = psutil.virtual_memory().available
    allowed = min(free, hardware.memory_limit() or free, settings.max_memory or free)

    def needed(context: int) -> int:
        return file.size + context * file.header.kv_bytes_per_token + _OVERHEAD

    context = settings.context or min(file.profile.context, trained)
    while not settings.context and needed(context) > allowed and context // 2 >= 2 * MIN_CONTEXT:
        context //= 2
    if needed(context) > allowed:
        fix = "raise --max-memory" if allowed == settings.max_memory else "free some memory"
        raise UserError(
            f"{file.name} needs about {format_size(needed(context))} of memory at a context of {context} and may "
            f"use {format_size(allowed)}: {fix}, or choose a smaller model from `offline-agent models list`."
        )
    return context
