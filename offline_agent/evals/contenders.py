"""This agent as contenders: one for each model, effort and ablation."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

from offline_agent import __version__, catalog
from offline_agent.agent import MECHANISMS, Job, run_job
from offline_agent.engine import EngineSettings, Model, load_model
from offline_agent.errors import UserError
from offline_agent.evals.runner import Contender, Request, Solver
from offline_agent.runs.result import Result

EFFORTS = ("low", "normal", "high")


@dataclass(frozen=True)
class Comparison:
    """What differs between contenders. An ablation is `a,b`. No model means the default one."""

    models: Sequence[str]
    efforts: Sequence[str]
    ablations: Sequence[str]


@contextmanager
def open_contenders(
    comparison: Comparison, job: Job, engine: EngineSettings, runs_dir: Path | None
) -> Iterator[list[Contender]]:
    """`job` holds the caps and the seed. With no `runs_dir`, each run's log goes when the run has ended."""
    efforts = dict.fromkeys(comparison.efforts)
    ablations = dict.fromkeys([frozenset[str](), *map(_mechanisms, comparison.ablations)])
    if unknown := [effort for effort in efforts if effort not in EFFORTS]:
        raise UserError(f"There is no effort {unknown[0]!r}: give one of {', '.join(EFFORTS)}.")
    models = {name: catalog.resolve(name) for name in comparison.models or [catalog.DEFAULT_MODEL]}
    with ExitStack() as stack:
        slot = _ModelSlot(engine, stack)

        def prepare(name: str, variant: Job) -> Solver:
            return partial(_solve, variant, slot.load(name), runs_dir)

        contenders = []
        for name, effort, without in product(models, efforts, ablations):
            variant = replace(job, effort=effort, without=without)
            parts = [name] if len(models) > 1 or len(efforts) * len(ablations) == 1 else []
            parts += [f"effort {effort}"] if len(efforts) > 1 else []
            if len(ablations) > 1:
                parts.append(f"without {','.join(sorted(without))}" if without else "full")
            settings = _settings(models[name].fingerprint, variant, engine)
            timed = not engine.cache_completions
            contenders.append(Contender(", ".join(parts), partial(prepare, name, variant), settings, timed))
        yield contenders


class _ModelSlot:
    """One model in memory at a time, since a laptop rarely holds two."""

    def __init__(self, engine: EngineSettings, stack: ExitStack) -> None:
        self._engine, self._stack = engine, stack
        self._loaded: dict[str, Model] = {}

    def load(self, name: str) -> Model:
        if name not in self._loaded:
            self._stack.close()
            self._loaded = {name: self._stack.enter_context(load_model(name, self._engine))}
        return self._loaded[name]


def _solve(job: Job, model: Model, runs_dir: Path | None, request: Request) -> Result:
    job = replace(job, goals=request.goals, check=request.check, workspace=request.workspace)
    if runs_dir and not request.concealed:
        return run_job(job, model, runs_dir=runs_dir)
    with tempfile.TemporaryDirectory(prefix="offline-agent-runs-") as name:
        return run_job(job, model, runs_dir=Path(name).resolve())


def _mechanisms(listed: str) -> frozenset[str]:
    names = frozenset(name.strip() for name in listed.split(","))
    if unknown := sorted(names - set(MECHANISMS)):
        raise UserError(f"There is no mechanism {unknown[0]!r}: give some of {', '.join(MECHANISMS)}.")
    return names


def _settings(model: str, job: Job, engine: EngineSettings) -> dict[str, object]:
    return {
        "version": __version__,
        "model": model,
        "effort": job.effort,
        "without": sorted(job.without),
        "seed": job.seed,
        "budget": asdict(job.budget),
        "engine": asdict(engine),
        "sandbox": job.sandbox.kind,
    }
