"""The llama.cpp wheel: compiling one that runs on other processors, and reading what one needs."""

import hashlib
import os
import platform
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from offline_agent.bundle.target import Target, version_numbers
from offline_agent.errors import UserError
from offline_agent.folders import cache_dir
from offline_agent.programs import pip, run_step

NAME = "llama-cpp-python"
_OPTIONS = {
    "GGML_NATIVE": "OFF",
    # A minimal system has no libgomp. ggml then uses threads of its own.
    "GGML_OPENMP": "OFF",
    "LLAVA_BUILD": "OFF",
}
_PROCESSOR_OPTIONS = {
    "linux-x86_64": {f"GGML_{name}": "ON" for name in ("SSE42", "AVX", "AVX2", "BMI2", "F16C", "FMA")},
    "linux-aarch64": {"GGML_CPU_ARM_ARCH": "armv8.2-a+dotprod+fp16"},
}
# What those options need, as /proc/cpuinfo names it.
_BASELINE = {
    "linux-x86_64": ("avx", "avx2", "bmi2", "f16c", "fma"),
    "linux-aarch64": ("asimddp", "asimdhp"),
}
# ggml_cpu_has_NAME() tells what the library was compiled for.
_FEATURES = {
    **{name: name for name in ("avx", "avx2", "avx_vnni", "avx512_vnni", "avx512_bf16", "amx_int8")},
    **{name: name for name in ("bmi2", "f16c", "fma", "sve")},
    "avx512": "avx512f",
    "avx512_vbmi": "avx512vbmi",
    "dotprod": "asimddp",
    "fp16_va": "asimdhp",
    "matmul_int8": "i8mm",
}
_ASK = """import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
print(*(name for name in sys.argv[2:] if getattr(library, "ggml_cpu_has_" + name, int)()))
"""
# Any of these could bring -march=native back.
_UNWANTED = ("CMAKE_ARGS", "SKBUILD_CMAKE_ARGS", "CFLAGS", "CXXFLAGS", "CPPFLAGS")


def portable(version: str, target: Target, say: Callable[[str], None]) -> Path:
    """The wheel, compiled once and then kept. It serves every version of Python."""
    if target.platform != Target.here().platform:
        raise UserError(
            f"llama.cpp cannot be compiled for {target.platform} here: run `pip wheel --no-deps {NAME}=={version}` "
            "on a machine of that kind, and give the result as --engine-wheel."
        )
    options = _OPTIONS | _PROCESSOR_OPTIONS.get(target.platform, {})
    recipe = hashlib.sha256(repr((sorted(options.items()), platform.libc_ver())).encode()).hexdigest()[:12]
    folder = cache_dir() / "engine" / f"{version}-{target.platform}-{recipe}"
    if not any(folder.glob("*.whl")):
        say("Compiling llama.cpp for other processors. This takes 5 to 15 minutes on two cores, the first time only")
        folder.mkdir(parents=True, exist_ok=True)
        options["CMAKE_PROJECT_INCLUDE"] = str(Path(__file__).with_name("engine.cmake"))
        settings = [f"--config-settings=cmake.define.{name}={value}" for name, value in options.items()]
        with tempfile.TemporaryDirectory(dir=folder) as draft:
            # pip's cache would hand back the wheel that was compiled for this very processor.
            command = [*pip(), "wheel", "--no-deps", "--no-cache-dir", f"--no-binary={NAME}", "--wheel-dir", draft]
            run_step(
                "compile llama.cpp",
                [*command, *settings, f"{NAME}=={version}"],
                env={name: value for name, value in os.environ.items() if name not in _UNWANTED},
                fix="check the connection and the C++ compiler, or give --engine-wheel",
            )
            wheel = next(Path(draft).glob("*.whl"))
            wheel.replace(folder / wheel.name)
    return next(folder.glob("*.whl"))


def library_versions(wheel: Path) -> dict[str, str]:
    """The newest symbol versions that its libraries ask for, under GLIBC and GLIBCXX. A linux_* tag does not say."""
    found: list[tuple[bytes, bytes]] = []
    with zipfile.ZipFile(wheel) as archive:
        for name in _libraries(archive):
            found += re.findall(rb"(?<=\0)(GLIBC|GLIBCXX)_(\d+(?:\.\d+)+)(?=\0)", archive.read(name))
    found.sort(key=lambda pair: version_numbers(pair[1].decode()))
    return {library.decode(): version.decode() for library, version in found}


def processor_features(wheel: Path, target: Target, say: Callable[[str], None]) -> tuple[str, ...]:
    """Asks the wheel's own CPU library, which loads without the CUDA libraries that the rest may need."""
    if target.system != "linux":
        return ()
    if target.platform == Target.here().platform:
        with zipfile.ZipFile(wheel) as archive, tempfile.TemporaryDirectory() as folder:
            archive.extractall(folder, _libraries(archive))
            command = [sys.executable, "-I", "-c", _ASK, f"{folder}/llama_cpp/lib/libggml-cpu.so", *_FEATURES]
            asked = subprocess.run(command, capture_output=True, text=True, check=False)
        if not asked.returncode:
            return tuple(sorted(_FEATURES[name] for name in asked.stdout.split()))
    assumed = _BASELINE[target.platform]
    say(f"{wheel.name} does not load on this machine, so it is assumed to need {', '.join(assumed)}")
    return assumed


def _libraries(archive: zipfile.ZipFile) -> list[str]:
    return [name for name in archive.namelist() if name.startswith("llama_cpp") and re.search(r"\.so(\.\d+)*$", name)]
