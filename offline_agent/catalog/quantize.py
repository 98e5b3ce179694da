"""llama.cpp's quantizer, in a child process: the call takes minutes, logs, and cannot be interrupted."""

import ctypes
import re
import signal
import subprocess
import sys
from collections import deque
from pathlib import Path

from offline_agent.catalog.progress import Progress
from offline_agent.errors import UserError
from offline_agent.units import MIB

_TENSOR_LINE = re.compile(r"\[\s*(\d+)/\s*(\d+)\]")


def quantize(source: Path, target: Path, quantization: str, progress: Progress) -> None:
    stage, size = f"Quantizing to {quantization}", source.stat().st_size
    progress(stage, 0, size)
    last_lines: deque[str] = deque(["no message"], maxlen=3)
    # -P keeps the current folder, which may be anybody's, off the child's import path.
    command = [sys.executable, "-P", "-m", __name__, str(source), str(target), quantization]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    ) as child:
        try:
            for line in child.stdout or ():
                last_lines.append(line.strip())
                if tensor := _TENSOR_LINE.match(line):
                    progress(stage, size * int(tensor[1]) // int(tensor[2]), size)
        except BaseException:
            child.kill()
            raise
    if child.returncode:
        target.unlink(missing_ok=True)
        reason = f"signal {-child.returncode}" if child.returncode < 0 else " ".join(last_lines)[-200:]
        raise UserError(f"Quantizing failed ({reason}): check that memory and disk are free, then run this again.")


def _main(source: str, target: str, quantization: str) -> int:
    import llama_cpp

    # Should the parent be killed, the next log line ends this process too.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # The binding's logger hides the lines that give the progress; a null one restores llama.cpp's own.
    llama_cpp.llama_log_set(ctypes.cast(0, llama_cpp.llama_log_callback), ctypes.c_void_p())
    parameters = llama_cpp.llama_model_quantize_default_params()
    parameters.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{quantization}")
    parameters.max_buf_size = 128 * MIB  # Otherwise the embedding table is expanded to 32 bits all at once.
    return int(llama_cpp.llama_model_quantize(bytes(Path(source)), bytes(Path(target)), ctypes.pointer(parameters)))


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
