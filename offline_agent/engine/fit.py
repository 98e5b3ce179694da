"""Choosing the engine's settings from the hardware and the model's header, and refusing a model that cannot fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import psutil

from offline_agent import catalog
from offline_agent.catalog import ModelFile
from offline_agent.engine import gpu, tuning
from offline_agent.engine.model import EngineSettings
from offline_agent.errors import UserError
from offline_agent.linux import hardware
from offline_agent.units import GIB, KIB, MIB, format_size

CacheType = Literal["f16", "q8_0"]

MIN_CONTEXT = 1024
# Less than this, and the sandbox cannot load a table.
LEAST_FOR_SANDBOX = 256 * MIB
# The interpreter, the vocabulary and its trie.
_OVERHEAD = 230 * MIB
_BYTES_PER_BATCH_TOKEN = 200 * KIB
_CACHE_SHARE: dict[CacheType, float] = {"f16": 1, "q8_0": 34 / 64}
_CPU_BATCH, _SMALL_BATCH, _GPU_BATCH = 128, 32, 512
_LONG_CONTEXT = 8192
_GPU_MARGIN = GIB  # its compute buffers, and the screen


@dataclass(frozen=True)
class Fit:
    threads: int
    yields: bool  # whether it uses fewer threads while other programs are busy
    gpu_layers: int
    context: int
    cache_type: CacheType
    batch: int
    mmap: bool
    repack: bool  # whether the weights are laid out anew for this processor, which takes seconds
    memory: int  # of the computer's own, as estimated

    @property
    def flash_attention(self) -> bool:
        """On a processor it slows the small batches of a reply. An 8-bit cache needs it, and a long one its thrift."""
        return bool(self.gpu_layers) or self.cache_type != "f16" or self.context > _LONG_CONTEXT


def memory_needed(
    size: int, kv_bytes_per_token: int, context: int, cache_type: CacheType = "f16", batch: int = _CPU_BATCH
) -> int:
    cache = int(context * kv_bytes_per_token * _CACHE_SHARE[cache_type])
    return size + cache + batch * _BYTES_PER_BATCH_TOKEN + _OVERHEAD


def least_memory(listing: catalog.Listing) -> int:
    # The header of a model that is not here is unknown, so its cache is taken to be a large one.
    per_token = catalog.resolve(listing.name).header.kv_bytes_per_token if listing.status == "ready" else 192 * KIB
    return memory_needed(listing.size or 0, per_token, 2 * MIN_CONTEXT, "q8_0", _SMALL_BATCH)


def usable_memory() -> int:
    free: int = psutil.virtual_memory().available
    return min(free, hardware.memory_limit() or free)


def fit(file: ModelFile, settings: EngineSettings, *, one_task: bool = False) -> Fit:
    """The roomiest settings that leave the sandbox its least."""
    trained = file.header.context_length
    if settings.context and not MIN_CONTEXT <= settings.context <= trained:
        raise UserError(f"{file.name} cannot use that context: give --context from {MIN_CONTEXT} to {trained}.")
    allowed = min(filter(None, [usable_memory(), settings.max_memory]))
    device = gpu.free_memory() if settings.gpu_layers != 0 else (0, True)
    for option in _options(file, settings, one_task, *device):
        if option.memory + LEAST_FOR_SANDBOX <= allowed:
            return option
    fix = "raise --max-memory" if allowed == settings.max_memory else "free some memory"
    other = _largest_within(allowed - LEAST_FOR_SANDBOX, file)
    raise UserError(
        f"{file.name} and the sandbox need about {format_size(option.memory + LEAST_FOR_SANDBOX)} of memory at a "
        f"context of {option.context}, and may use {format_size(allowed)}: {fix}"
        + (f", or use --model {other}, which would fit." if other else ", since no model of the catalog would fit.")
    )


def _options(
    file: ModelFile, settings: EngineSettings, one_task: bool, gpu_room: int, gpu_shares: bool
) -> Iterator[Fit]:
    """From the most memory to the least. An 8-bit cache loses less than a short context does."""
    header, measured = file.header, tuning.best(file, one_task=one_task)
    repack = measured.repack if measured else not one_task
    threads = min(measured.threads, thread_choices()[-1]) if measured else thread_choices()[0]
    context = settings.context or min(file.profile.context, header.context_length)
    steps: list[tuple[int, CacheType, int]] = [(context, "f16", _GPU_BATCH if gpu_room else _CPU_BATCH)]
    steps.append((context, "q8_0", _SMALL_BATCH))
    while not settings.context and context // 2 >= 2 * MIN_CONTEXT:
        context //= 2
        steps.append((context, "q8_0", _SMALL_BATCH))
    every = header.layers + 1  # the output counts as one
    for context, cache_type, batch in steps:
        memory = memory_needed(file.size, header.kv_bytes_per_token, context, cache_type, batch)
        per_layer = (memory - _OVERHEAD) // every
        fitting = max(0, gpu_room - _GPU_MARGIN) // per_layer
        layers = min(every, fitting if settings.gpu_layers is None else settings.gpu_layers) if gpu_room else 0
        if not gpu_shares:
            # The driver takes its part, and the table of embeddings stays behind.
            memory = min(memory, memory - layers * per_layer + GIB)
        yield Fit(
            threads=settings.threads or threads,
            yields=not settings.threads,
            gpu_layers=layers,
            context=context,
            cache_type=cache_type,
            batch=batch,
            # Mapped weights are resident twice wherever they are repacked for the CPU, or copied to a GPU.
            mmap=(layers == every and gpu_shares) or not (layers or repack),
            repack=repack,
            memory=memory,
        )


def thread_choices() -> list[int]:
    """The fast cores alone, then all cores. Each thread waits for the slowest, so efficiency cores often do harm."""
    # Hyperthreads share their core's vector units, so using them only adds waiting.
    cores = psutil.cpu_count(logical=False) or psutil.cpu_count() or 1
    allowed = min(cores, hardware.cpu_limit() or cores)
    return sorted({min(hardware.fast_cores() or allowed, allowed), allowed})


def recommendation() -> str:
    """The strongest catalog model that fits this machine. Among these, the larger is the stronger."""
    room = usable_memory() - LEAST_FOR_SANDBOX
    fitting = [one for one in catalog.list_models() if one.licence and least_memory(one) <= room]
    if not fitting:
        return "No model of the catalog fits the free memory."
    best = max(fitting, key=lambda one: one.size or 0)
    said = f"The strongest catalog model that fits this machine is {best.name}"
    if best.measured:
        return f"{said}, and it has been measured on our tasks."
    measured = max((one for one in fitting if one.measured), key=lambda one: one.size or 0, default=None)
    return f"{said}, which has not been measured on our tasks." + (f" {measured.name} has." if measured else "")


def _largest_within(allowed: int, refused: ModelFile) -> str | None:
    others = [one for one in catalog.list_models() if one.name != refused.name and one.status != "unusable"]
    fitting = [(one.measured, one.size, one.name) for one in others if one.size and least_memory(one) <= allowed]
    return max(fitting)[2] if fitting else None
