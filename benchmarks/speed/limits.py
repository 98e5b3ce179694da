"""How near reading is to this processor's arithmetic, and writing to its memory bandwidth.

Reading a token takes a multiplication and an addition for each weight but the embeddings. Writing one fetches all the
weights. The limits are the best of a few rounds: a large product of matrices, and a pass over as much memory.
"""

import time
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import llama_cpp as api
import numpy as np

from offline_agent.catalog import ModelFile
from offline_agent.engine import EngineSettings
from offline_agent.engine.fit import fit
from offline_agent.engine.local import LocalModel
from offline_agent.engine.native import Llama, Piece

_SIDE, _BATCH, _ROUNDS = 2048, 128, 5


def main(given: Namespace, file: ModelFile, settings: EngineSettings) -> None:
    bandwidth, (floats, integers) = _bandwidth(file.size, settings.threads), _arithmetic(settings.threads)
    print(f"memory: {bandwidth / 1e9:.1f} GB/s; float32: {floats / 1e9:.0f} G/s; int8: {integers / 1e9:.0f} G/s")
    for repack in (False, True):
        with closing(LocalModel(file, replace(fit(file, settings), repack=repack, mmap=not repack))) as model:
            llama = model.loaded.llama
            embeddings = llama.vocabulary.size * api.llama_model_n_embd(llama._model)
            weights = api.llama_model_n_params(llama._model) - embeddings
            reading, writing = _rate(llama, _BATCH), _rate(llama, 1)
        print(
            f"{'repacked' if repack else 'mapped'}: reads {reading:.0f} tokens a second, "
            f"{2 * weights * reading / integers:.0%} of int8 and {2 * weights * reading / floats:.0%} of float32; "
            f"writes {writing:.1f}, {file.size * writing / bandwidth:.0%} of the bandwidth"
        )


def _rate(llama: Llama, tokens: int) -> float:
    def batch() -> None:
        llama.evaluate([Piece(0, 0, range(1, tokens + 1), rows=1)], lambda: None)
        llama.cut(0, 0)

    return tokens / _best(batch)


def _bandwidth(size: int, threads: int) -> float:
    shares = np.array_split(np.ones(size // 8, dtype=np.uint64), threads)
    with ThreadPoolExecutor(threads) as pool:
        return size / _best(lambda: list(pool.map(np.max, shares)))


def _arithmetic(threads: int) -> tuple[float, float]:
    """Operations a second, on float32 and on int8."""
    import torch  # here, so that the other parts do not have it in the memory that they measure

    torch.set_num_threads(threads)
    floats, integers = np.ones((_SIDE, _SIDE), dtype=np.float32), torch.ones(_SIDE, _SIDE, dtype=torch.int8)

    # Without AVX-512 the plain product of integers is a naive loop, and only oneDNN's layer uses the processor well.
    inputs, weights = integers.to(torch.uint8), torch.ops.onednn.qlinear_prepack(integers, [_SIDE, _SIDE])
    unscaled = torch.ones(1), torch.zeros(1, dtype=torch.int64), None, 1.0, 0, torch.float32, "none", [], ""
    layer = _best(lambda: torch.ops.onednn.qlinear_pointwise(inputs, 1.0, 0, weights, *unscaled))
    plain, operations = _best(lambda: torch._int_mm(integers, integers)), 2 * _SIDE**3
    return operations / _best(lambda: floats @ floats), operations / min(layer, plain)


def _best(work: Callable[[], object]) -> float:
    spans = []
    for _ in range(_ROUNDS):
        started = time.monotonic()
        work()
        spans.append(time.monotonic() - started)
    return min(spans)
