"""llama.cpp's C API: a loaded model, its vocabulary, and a cache that evaluates only what is new."""

import ctypes
import os
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import llama_cpp as api
import numpy as np
from llguidance import LLTokenizer
from llguidance.llamacpp import lltokenizer_from_vocab
from numpy.typing import NDArray

from offline_agent.engine.fit import Fit
from offline_agent.errors import UserError

Logits = NDArray[np.float32]

MAX_ROWS = 16
# Small batches cost a CPU little, and the time budget and Ctrl-C are noticed between them.
_CPU_BATCH, _GPU_BATCH = 32, 512
_errors: deque[str] = deque(maxlen=8)


@api.llama_log_callback  # type: ignore[untyped-decorator]
def _keep_errors(_level: int, text: bytes, _data: object) -> None:
    if b"error" in text:
        _errors.append(text.decode(errors="replace").strip())


class Llama:
    def __init__(self, path: Path, fit: Fit) -> None:
        api.llama_log_set(_keep_errors, ctypes.c_void_p(0))
        api.llama_backend_init()
        _errors.clear()
        gpu_layers = fit.gpu_layers if api.llama_supports_gpu_offload() else 0
        # A GPU that is too small for the model is no reason to stop.
        if not (self._open(path, fit, gpu_layers) or (gpu_layers and self._open(path, fit, 0))):
            reason = _errors[0] if _errors else "not enough memory"
            raise UserError(f"llama.cpp cannot load {path} ({reason}): fetch it again, or choose another model.")
        self._vocab: Any = api.llama_model_get_vocab(self._model)
        self._vocab_size = api.llama_vocab_n_tokens(self._vocab)
        self._memory: Any = api.llama_get_memory(self._context)
        self._batch = api.llama_batch_init(self._batch_size + MAX_ROWS, 0, 1)
        self._cached: list[int] = []
        self.rewinds = not (api.llama_model_is_hybrid(self._model) or api.llama_model_is_recurrent(self._model))

    def _open(self, path: Path, fit: Fit, gpu_layers: int) -> bool:
        loading = api.llama_model_default_params()
        loading.n_gpu_layers = gpu_layers
        if not gpu_layers:
            # Under mmap, weights that are repacked for the CPU would be resident twice.
            loading.load_mode = api.LLAMA_LOAD_MODE_NONE
        self._model: Any = api.llama_model_load_from_file(os.fsencode(path), loading)
        if not self._model:
            return False
        self._batch_size = _GPU_BATCH if gpu_layers else _CPU_BATCH
        running = api.llama_context_default_params()
        running.n_ctx = fit.context
        running.n_batch = running.n_ubatch = self._batch_size + MAX_ROWS
        running.n_threads = running.n_threads_batch = fit.threads
        self._context: Any = api.llama_init_from_model(self._model, running)
        if not self._context:
            api.llama_model_free(self._model)
        return bool(self._context)

    def close(self) -> None:
        api.llama_batch_free(self._batch)
        api.llama_free(self._context)
        api.llama_model_free(self._model)

    def tokenize(self, text: str, *, special: bool = False) -> list[int]:
        data = text.encode(errors="replace")
        buffer = (api.llama_token * (len(data) + 2))()
        count = api.llama_tokenize(self._vocab, data, len(data), buffer, len(buffer), False, special)
        return list(buffer[:count])

    def control_text(self, token: int) -> str | None:
        """How a template spells this token, if it is a control token."""
        if token < 0 or not api.llama_vocab_is_control(self._vocab, token):
            return None
        return str(api.llama_vocab_get_text(self._vocab, token).decode())

    @property
    def bos(self) -> int:
        return int(api.llama_vocab_bos(self._vocab))

    @property
    def eos(self) -> int:
        return int(api.llama_vocab_eos(self._vocab))

    @property
    def wants_bos(self) -> bool:
        return bool(api.llama_vocab_get_add_bos(self._vocab))

    def grammar_tokenizer(self) -> LLTokenizer:
        # llguidance calls a deprecated name once for each token.
        with warnings.catch_warnings(action="ignore"):
            return lltokenizer_from_vocab(self._vocab)

    def keep_prefix(self, tokens: Sequence[int]) -> int:
        """Cut the cache down to what it shares with these tokens, and say how many that is."""
        pairs = enumerate(zip(self._cached, tokens, strict=False))
        shared = next((i for i, (ours, theirs) in pairs if ours != theirs), min(len(self._cached), len(tokens)))
        # Asking llama.cpp, rather than our list, also covers a batch that Ctrl-C kept us from recording.
        held = api.llama_memory_seq_pos_max(self._memory, 0) + 1
        if held > shared and not api.llama_memory_seq_rm(self._memory, 0, shared, -1):
            api.llama_memory_clear(self._memory, False)
            shared = 0
        del self._cached[shared:]
        return shared

    def logits(self, tokens: Sequence[int], rows: int, between_batches: Callable[[], None]) -> list[Logits]:
        """The logits after each of the last `rows` tokens. They are valid until the next call."""
        self.keep_prefix(tokens[:-rows])
        while len(tokens) - len(self._cached) > self._batch_size + rows:
            self._evaluate(tokens[len(self._cached) :][: self._batch_size], rows=0)
            between_batches()
        self._evaluate(tokens[len(self._cached) :], rows)
        pointers = (api.llama_get_logits_ith(self._context, row) for row in range(-rows, 0))
        return [np.ctypeslib.as_array(pointer, (self._vocab_size,)) for pointer in pointers]

    def _evaluate(self, tokens: Sequence[int], rows: int) -> None:
        batch = self._batch
        batch.n_tokens = len(tokens)
        for i, token in enumerate(tokens):
            batch.token[i] = token
            batch.pos[i] = len(self._cached) + i
            batch.n_seq_id[i] = 1
            batch.seq_id[i][0] = 0
            batch.logits[i] = i >= len(tokens) - rows
        if status := api.llama_decode(self._context, batch):
            raise RuntimeError(f"llama_decode returned {status}: {list(_errors)}")
        self._cached.extend(tokens)
