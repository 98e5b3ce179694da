import os
import re
import sys
from dataclasses import replace

import pytest

from offline_agent import catalog
from offline_agent.engine import EngineSettings, gpu, gpu_advice, load_model, native, tuning
from offline_agent.engine.fit import LEAST_FOR_SANDBOX, fit, recommendation
from offline_agent.engine.pace import ClockReading, threads_after
from offline_agent.errors import UserError
from offline_agent.units import GIB
from tests.engine.asking import SMALL, ask


@pytest.fixture
def small():
    return catalog.resolve(SMALL)


def tighter(file, than):
    return EngineSettings(threads=1, max_memory=than.memory + LEAST_FOR_SANDBOX - 1)


def test_less_memory_costs_the_cache_its_precision_then_its_length(small):
    steps = [fit(small, EngineSettings())]
    with pytest.raises(UserError, match=r"and the sandbox need .* raise --max-memory"):
        for _ in range(5):
            steps.append(fit(small, tighter(small, steps[-1])))
    assert [(step.context, step.cache_type) for step in steps] == [(4096, "f16"), (4096, "q8_0"), (2048, "q8_0")]


def test_a_model_works_with_the_smaller_cache(small):
    with load_model(SMALL, tighter(small, fit(small, EngineSettings()))) as model:
        assert ask(model, "Hi").finished and model.loaded.llama.fit.cache_type == "q8_0"


def test_weights_are_repacked_only_where_the_measured_gain_outweighs_the_start(small, tmp_path, monkeypatch):
    def repacks():
        return [fit(small, EngineSettings(), one_task=one).repack for one in (True, False)]

    monkeypatch.setattr(tuning, "models_dir", lambda: tmp_path)
    assert repacks() == [False, True]
    for gain, wanted in ((1.1, [False, False]), (0.9, [False, True]), (0.3, [True, True])):
        mapped = tuning.Timing(False, 1, 0.5, 0.02, 0.2, 0.1)
        tuning.keep(small, [mapped, tuning.Timing(True, 1, 6.0, 0.02 * gain, 0.2 * gain, 0.1 * gain)])
        assert repacks() == wanted


def test_a_model_answers_from_mapped_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "models_dir", lambda: tmp_path)
    with load_model(SMALL, EngineSettings(threads=1, gpu_layers=0), one_task=True) as model:
        assert ask(model, "Hi").finished and model.loaded.llama.fit.mmap


@pytest.mark.parametrize(
    ("free", "said"), [(64, "qwen3.5-4b, which has not been measured .* smollm3-3b has"), (0.1, "No model")]
)
def test_the_strongest_model_that_fits_is_recommended(monkeypatch, free, said):
    monkeypatch.setattr("offline_agent.engine.fit.usable_memory", lambda: free * GIB)
    assert re.search(said, recommendation())


def test_a_refusal_names_a_model_that_would_fit(small):
    with pytest.raises(UserError, match=f"use --model {SMALL}, which would fit"):
        fit(replace(small, name="large", size=5 * GIB), EngineSettings(max_memory=GIB))


def test_a_context_that_the_model_lacks_is_refused(small):
    with pytest.raises(UserError, match="--context"):
        fit(small, EngineSettings(context=10**7))


@pytest.mark.parametrize(
    ("room", "layers"), [(0, range(1)), (GIB, range(1)), (3 * GIB, range(10, 16)), (9 * GIB, [31])]
)
def test_layers_go_to_a_gpu_as_far_as_they_fit(small, monkeypatch, room, layers):
    monkeypatch.setattr(gpu, "free_memory", lambda: (room, False))
    assert fit(replace(small, size=4 * GIB), EngineSettings()).gpu_layers in layers


@pytest.mark.parametrize("shares", [False, True])
def test_weights_stay_mapped_only_for_a_gpu_that_shares_the_computers_memory(small, monkeypatch, shares):
    monkeypatch.setattr(gpu, "free_memory", lambda: (9 * GIB, shares))
    assert fit(small, EngineSettings(), one_task=True).mmap == shares


def test_a_gpu_that_fails_to_load_leaves_the_work_to_the_cpu(monkeypatch):
    load = native.api.llama_model_load_from_file
    monkeypatch.setattr(gpu, "free_memory", lambda: (9 * GIB, False))
    monkeypatch.setattr(
        native.api, "llama_model_load_from_file", lambda path, how: load(path, how) if how.devices else None
    )
    with load_model(SMALL, EngineSettings(threads=1)) as model:
        assert ask(model, "Hi").finished and model.loaded.llama.fit.gpu_layers == 0


@pytest.mark.skipif(sys.platform != "linux", reason="a Mac's GPU is found another way")
def test_a_gpu_beside_a_cpu_build_gets_the_command_to_rebuild(tmp_path, monkeypatch):
    program = tmp_path / "nvidia-smi"
    program.write_text("#!/bin/sh\necho 'NVIDIA T4'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(gpu, "is_usable", lambda: True)
    assert gpu_advice() is None
    monkeypatch.setattr(gpu, "is_usable", lambda: False)
    assert "NVIDIA T4" in gpu_advice() and "-DGGML_CUDA=ON" in gpu_advice()
    program.write_text("#!/bin/sh\nexit 9\n")
    assert gpu_advice() is None


@pytest.mark.parametrize(
    ("threads", "own", "idle", "wanted"),
    [(2, 2.0, 0.0, 2), (2, 1.3, 0.0, 1), (1, 1.0, 0.3, 1), (1, 1.0, 0.95, 2), (2, 2.0, 6.0, 2), (2, 0.2, 0.0, 1)],
)
def test_threads_are_given_up_while_other_programs_are_busy(threads, own, idle, wanted):
    assert threads_after(ClockReading(0, 0, 0), ClockReading(1, own, idle), threads, most=2) == wanted
