"""The speed of a bundle's portable llama.cpp, beside the one that was compiled for this processor.

    python benchmarks/portable.py [--model NAME] [--wheel FILE] [--threads N] [--rounds N]

Run it in an environment made by `make install`, whose engine is the native one. Both builds stay loaded, each in a
process of its own, and take turns. A figure is the median over the rounds of the portable speed divided by the native
speed. With one thread, the ratio in processor time holds on a busy machine too.
"""

import argparse
import multiprocessing
import os
import statistics
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

import psutil

from offline_agent import catalog
from offline_agent.bundle import engine_wheel
from offline_agent.bundle.target import Target

READ, WRITTEN = 64, 16
TARGET = 0.9
model = None


def load(libraries: str | None, path: Path, threads: int) -> str:
    global model
    if libraries:
        os.environ["LLAMA_CPP_LIB_PATH"] = libraries
    import llama_cpp

    options = {"n_threads": threads, "n_threads_batch": threads, "flash_attn": True, "use_mmap": False}
    model = llama_cpp.Llama(str(path), n_ctx=512, verbose=False, **options)
    model.eval([1])
    loaded = {str(Path(each.path).parent) for each in psutil.Process().memory_maps() if "libggml-cpu" in each.path}
    assert not libraries or loaded == {libraries}, loaded
    return llama_cpp.llama_print_system_info().decode()


def one_round() -> dict[tuple[str, str], float]:
    """Tokens a second, by each clock."""
    model.reset()
    rates = {}
    for stage, batches in {"reading": [list(range(100, 100 + READ))], "writing": [[100]] * WRITTEN}.items():
        wall, processor = time.perf_counter(), time.process_time()
        for batch in batches:
            model.eval(batch)
        tokens = sum(map(len, batches))
        rates[stage, "elapsed"] = tokens / (time.perf_counter() - wall)
        rates[stage, "processor"] = tokens / (time.process_time() - processor)
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model")
    parser.add_argument("--wheel", type=Path, help="default: the one that `bundle create` compiles and keeps")
    parser.add_argument("--threads", type=int, default=psutil.cpu_count(logical=False))
    parser.add_argument("--rounds", type=int, default=8)
    options = parser.parse_args()
    wheel = options.wheel or engine_wheel.portable(version(engine_wheel.NAME), Target.here(), print)
    path, spawn = catalog.resolve(options.model).path, multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(wheel) as archive,
        ProcessPoolExecutor(1, spawn) as native,
        ProcessPoolExecutor(1, spawn) as portable,
    ):
        archive.extractall(folder)
        libraries = str(Path(folder, "llama_cpp", "lib").resolve())
        print("native  ", native.submit(load, None, path, options.threads).result())
        print("portable", portable.submit(load, libraries, path, options.threads).result())
        rounds = []
        for number in range(options.rounds):
            turns = (native, portable) if number % 2 else (portable, native)
            rounds.append({build: build.submit(one_round).result() for build in turns})
    print(f"{path.name}, threads: {options.threads}, rounds: {options.rounds}; the target is {TARGET} or more")
    for key in rounds[0][native]:
        ratios = [each[portable][key] / each[native][key] for each in rounds]
        print(
            f"{key[0]}, {key[1]:9} time: {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}); "
            f"native {statistics.median(each[native][key] for each in rounds):.1f} tokens a second"
        )


if __name__ == "__main__":
    main()
