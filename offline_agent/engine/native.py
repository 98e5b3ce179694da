"""llama.cpp's C API: loading a model, evaluating a batch, and the sequences in its cache."""

import ctypes
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import llama_cpp as api
import numpy as np
from numpy.typing import NDArray

from offline_agent.catalog.elsewhere import is_ollamas, use_in_ollama
from offline_agent.engine.backend import errors, start_backend
from offline_agent.engine.costs import Costs
from offline_agent.engine.fit import Fit
from offline_agent.engine.vocabulary import Vocabulary
from offline_agent.engine.worker import Tick, Worker
from offline_agent.errors import UserError

Logits = NDArray[np.float32]

MAX_ROWS = 16
_SEQUENCES = 8
_NO_ROOM = 1
# A batch this small ends within a moment, so it is not worth a call back to Python after each operation.
_BRIEF = 4
_NO_DEVICES = (ctypes.c_void_p * 1)()
_NO_TOKENS = (api.llama_token * 1)()


@dataclass(frozen=True)
class Piece:
    """Tokens to add to a sequence, of which the last `rows` yield logits."""

    sequence: int
    position: int
    tokens: Sequence[int]
    rows: int


class Llama:
    """Made on the worker's thread."""

    def __init__(self, path: Path, fit: Fit, worker: Worker) -> None:
        self._worker = worker
        self._abort = api.ggml_abort_callback(lambda _: worker.stopping)
        start_backend()
        errors.clear()
        # A GPU that turns out too small for its share is no reason to stop.
        for layers in dict.fromkeys([fit.gpu_layers, fit.gpu_layers // 2, 0]):
            self.fit = replace(fit, gpu_layers=layers, mmap=fit.mmap and (layers == fit.gpu_layers or not fit.repack))
            if self._open(path):
                break
        else:
            reason = errors[0] if errors else "not enough memory"
            fix = use_in_ollama() if is_ollamas(path) else "fetch it again, or choose another model"
            raise UserError(f"llama.cpp cannot load {path} ({reason}): {fix}.")
        self.threads = fit.threads
        self.costs = Costs()
        self._memory: Any = api.llama_get_memory(self._context)
        self._batch = api.llama_batch_init(self.fit.batch + MAX_ROWS, 0, 1)

    def _open(self, path: Path) -> bool:
        fit = self.fit
        loading = api.llama_model_default_params()
        loading.n_gpu_layers = fit.gpu_layers
        if not fit.gpu_layers:  # or large batches would still go to the GPU, and one that is full would end the process
            loading.devices = ctypes.addressof(_NO_DEVICES)
        loading.use_extra_bufts = fit.repack
        loading.load_mode = api.LLAMA_LOAD_MODE_MMAP if fit.mmap else api.LLAMA_LOAD_MODE_NONE
        loading.progress_callback = api.llama_progress_callback(lambda *_: not self._worker.stopping)
        self._model: Any = api.llama_model_load_from_file(os.fsencode(path), loading)
        if not self._model:
            return False
        # A recurrent state cannot be cut back or shared, and each sequence would need its own.
        self.rewinds = not (api.llama_model_is_hybrid(self._model) or api.llama_model_is_recurrent(self._model))
        self.sequences = _SEQUENCES if self.rewinds else 1
        running = api.llama_context_default_params()
        running.n_ctx, running.n_seq_max, running.kv_unified = fit.context, self.sequences, True
        running.n_batch = running.n_ubatch = fit.batch + MAX_ROWS
        running.n_outputs_max = MAX_ROWS
        running.n_threads = running.n_threads_batch = fit.threads
        if not fit.flash_attention:
            running.flash_attn_type = api.LLAMA_FLASH_ATTN_TYPE_DISABLED
        if fit.cache_type == "q8_0":
            running.type_k = running.type_v = api.GGML_TYPE_Q8_0
        self.vocabulary = Vocabulary(self._model)
        with ThreadPoolExecutor(1) as beside:  # each of the two takes a tenth of a second, on one core
            beside.submit(lambda: self.vocabulary.texts)
            self._context: Any = api.llama_init_from_model(self._model, running)
        if not self._context:
            api.llama_model_free(self._model)
        return bool(self._context)

    def close(self) -> None:
        api.llama_batch_free(self._batch)
        api.llama_free(self._context)
        api.llama_model_free(self._model)

    def evaluate(self, pieces: Sequence[Piece], tick: Tick) -> list[list[Logits]] | None:
        """The logits of each piece, valid until the next call. None if the cache has no room for the tokens."""
        batch, size, wanted = self._batch, 0, []
        for piece in pieces:
            for offset, token in enumerate(piece.tokens):
                batch.token[size], batch.pos[size] = token, piece.position + offset
                batch.n_seq_id[size], batch.seq_id[size][0] = 1, piece.sequence
                batch.logits[size] = offset >= len(piece.tokens) - piece.rows
                size += 1
            wanted.append(range(size - piece.rows, size))
        batch.n_tokens = size
        api.llama_set_n_threads(self._context, self.threads, self.threads)
        api.llama_set_abort_callback(self._context, self._abort if size > _BRIEF else api.ggml_abort_callback(), None)
        started = time.monotonic()
        status = self._worker.run(lambda: api.llama_decode(self._context, batch), tick)
        if status == _NO_ROOM:
            return None
        if status:
            raise RuntimeError(f"llama_decode returned {status}: {list(errors)}")
        api.llama_synchronize(self._context)
        self.costs.record(size, (time.monotonic() - started) * self.threads)
        shape = (self.vocabulary.size,)
        return [[np.ctypeslib.as_array(api.llama_get_logits_ith(self._context, i), shape) for i in at] for at in wanted]

    def cut(self, sequence: int, length: int) -> None:
        """Without `rewinds`, only to a length of 0."""
        api.llama_memory_seq_rm(self._memory, sequence, length or -1, -1)

    def share(self, source: int, empty: int, length: int) -> None:
        api.llama_memory_seq_cp(self._memory, source, empty, 0, length)

    def save(self, sequence: int, path: Path) -> int:
        """The bytes that it meant to write, or 0."""
        return int(api.llama_state_seq_save_file(self._context, os.fsencode(path), sequence, _NO_TOKENS, 0))

    def restore(self, empty: int, path: Path) -> bool:
        count = ctypes.pointer(ctypes.c_size_t())
        return bool(api.llama_state_seq_load_file(self._context, os.fsencode(path), empty, _NO_TOKENS, 0, count))
