"""This agent as contenders: one for each model, effort, ablation and wording."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

from offline_agent import __version__, catalog
from offline_agent.agent import MECHANISMS, Job, run_job
from offline_agent.engine import EngineSettings, Model, is_server, served
from offline_agent.engine.slot import ModelSlot
from offline_agent.errors import UserError
from offline_agent.evals.runner import Assignment, Contender, Solver
from offline_agent.folders import mountable_dir
from offline_agent.runs.result import Result

EFFORTS = ("low", "normal", "high")


@dataclass(frozen=True)
class Lineup:
    """What differs between contenders. An ablation is `a,b`. No model means the default one."""

    models: Sequence[str]
    efforts: Sequence[str]
    ablations: Sequence[str]
    wordings: Sequence[str] = ("plain",)


@contextmanager
def open_contenders(
    comparison: Lineup, job: Job, engine: EngineSettings, runs_dir: Path | None
) -> Iterator[list[Contender]]:
    """`job` holds the caps and the seed. With no `runs_dir`, each run's log goes when the run has ended."""
    efforts = dict.fromkeys(comparison.efforts)
    ablations = dict.fromkeys([frozenset[str](), *map(_mechanisms, comparison.ablations)])
    wordings = list(dict.fromkeys(comparison.wordings))
    if unknown := [effort for effort in efforts if effort not in EFFORTS]:
        raise UserError(f"There is no effort {unknown[0]!r}: give one of {', '.join(EFFORTS)}.")
    models = {name: _identity(name, engine) for name in comparison.models or [catalog.DEFAULT_MODEL]}
    with closing(ModelSlot()) as slot:
        contenders = []
        for name, effort, without, wording in product(models, efforts, ablations, wordings):
            variant = replace(job, effort=effort, without=without)
            parts = [name] if len(models) > 1 or len(efforts) * len(ablations) == 1 else []
            parts += [f"effort {effort}"] if len(efforts) > 1 else []
            if len(ablations) > 1:
                parts.append(f"without {','.join(sorted(without))}" if without else "full")
            parts += [wording] if wordings != ["plain"] else []
            settings = _settings(models[name], variant, engine)
            timed = not engine.cache_completions
            prepare = partial(_prepare, slot, name, engine, variant, runs_dir)
            contenders.append(Contender(", ".join(parts), prepare, settings, timed, wording))
        yield contenders


def _prepare(slot: ModelSlot, name: str, engine: EngineSettings, job: Job, runs_dir: Path | None) -> Solver:
    return partial(_solve, job, slot.load(name, engine), runs_dir)


def _identity(name: str, engine: EngineSettings) -> str:
    if not is_server(name):
        return catalog.resolve(name).fingerprint
    return served(name, engine).fingerprint


def _solve(job: Job, model: Model, runs_dir: Path | None, request: Assignment) -> Result:
    job = replace(job, goals=request.goals, check=request.check, workspace=request.workspace)
    if runs_dir and not request.concealed:
        return run_job(job, model, runs_dir=runs_dir)
    with mountable_dir() as scratch:
        return run_job(job, model, runs_dir=scratch)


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
