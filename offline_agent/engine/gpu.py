"""The GPU: whether the engine was built for it, and how much room it has."""

import ctypes
import platform
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress

_GPU, _INTEGRATED = 1, 2  # ggml_backend_dev_type


def free_memory() -> tuple[int, bool]:
    """The bytes free on the devices that this build can use, and whether they are the computer's own memory."""
    from llama_cpp import llama_cpp as api

    from offline_agent.engine.backend import start_backend

    start_backend()
    ggml = api._lib  # the binding has no wrappers for these
    ggml.ggml_backend_dev_count.restype = ctypes.c_size_t
    ggml.ggml_backend_dev_get.restype = ctypes.c_void_p
    room = {_GPU: 0, _INTEGRATED: 0}
    for number in range(ggml.ggml_backend_dev_count()):
        device = ctypes.c_void_p(ggml.ggml_backend_dev_get(ctypes.c_size_t(number)))
        if (kind := ggml.ggml_backend_dev_type(device)) in room:
            free, total = ctypes.c_size_t(), ctypes.c_size_t()
            ggml.ggml_backend_dev_memory(device, ctypes.byref(free), ctypes.byref(total))
            room[kind] += free.value
    return room[_GPU] or room[_INTEGRATED], sys.platform == "darwin" or not room[_GPU]


def is_usable() -> bool:
    """Whether this build has found a GPU, be it ever so full."""
    from llama_cpp import llama_supports_gpu_offload

    from offline_agent.engine.backend import start_backend

    start_backend()
    return bool(llama_supports_gpu_offload())


def gpu_advice() -> str | None:
    """How to rebuild the engine, if there is a GPU that it was not built for."""
    found = _hardware()
    if found is None or is_usable():
        return None
    from offline_agent.engine.backend import BUILD

    name, switch, needs = found
    return (
        f"The engine was built without support for this machine's {name}. With {needs} installed, rebuild it: "
        f'CMAKE_ARGS="-D{switch}=ON -DLLAVA_BUILD=OFF" {shlex.quote(sys.executable)} -m pip install '
        f"--force-reinstall --no-deps --no-cache-dir llama-cpp-python=={BUILD}"
    )


def _hardware() -> tuple[str, str, str] | None:
    if sys.platform == "darwin" and platform.machine() == "arm64":
        return "Apple GPU", "GGML_METAL", "Xcode's command-line tools"
    if program := shutil.which("nvidia-smi"):
        with suppress(OSError, subprocess.SubprocessError):
            query = [program, "--query-gpu=name", "--format=csv,noheader"]
            if names := subprocess.run(query, capture_output=True, text=True, timeout=10, check=True).stdout.strip():
                return names.splitlines()[0], "GGML_CUDA", "the CUDA toolkit"
    return None
