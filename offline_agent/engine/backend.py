"""Starting llama.cpp, and keeping its error messages in place of its log."""

import ctypes
from collections import deque

import llama_cpp as api

BUILD = api.__version__
errors: deque[str] = deque(maxlen=8)


@api.llama_log_callback  # type: ignore[untyped-decorator]
def _keep_errors(_level: int, text: bytes, _data: object) -> None:
    if b"error" in text:
        errors.append(text.decode(errors="replace").strip())


def start_backend() -> None:
    api.llama_log_set(_keep_errors, ctypes.c_void_p(0))
    api.llama_backend_init()
