"""`offline-agent eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from offline_agent.cli.batch import ClusterAddress, connected
from offline_agent.cli.options import (
    AsJson,
    ContextSize,
    GpuLayers,
    MaxMemory,
    MaxSteps,
    MaxTime,
    MaxTokens,
    SandboxKind,
    Threads,
)
from offline_agent.errors import UserError

if TYPE_CHECKING:
    from offline_agent.evals import SuiteReport, Trial

_ANSWER_CHARS = 160


def evaluate(
    suite: Annotated[
        str,
        typer.Argument(help="dev, held-out, all, or the path of your own tasks or of a public set."),
    ] = "dev",
    only: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Just these ids or kinds; * matches anything.")
    ] = None,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="A fixed sample of N tasks, spread over the kinds.")
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME_OR_PATH", help="The model to measure. Repeat it to compare models."),
    ] = None,
    effort: Annotated[
        list[str] | None,
        typer.Option(metavar="low|normal|high", help="How many attempts to make. Repeat it to compare efforts."),
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="MECHANISM[,...]", help="Compare the full agent with one that lacks these. Repeatable."),
    ] = None,
    results: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where results are kept, and resumed from.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Run every task again.")] = False,
    cache: Annotated[bool, typer.Option("--cache", help="Reuse earlier completions, and report no times.")] = False,
    keep_runs: Annotated[bool, typer.Option("--keep-runs", help="Keep the runs, for `show`.")] = False,
    reveal: Annotated[bool, typer.Option("--reveal", help="Show and store held-out tasks like any other.")] = False,
    max_time: MaxTime = "15m",
    max_steps: MaxSteps = 30,
    max_tokens: MaxTokens = 20000,
    max_memory: MaxMemory = None,
    threads: Threads = None,
    gpu_layers: GpuLayers = None,
    context: ContextSize = None,
    seed: Annotated[
        int, typer.Option(min=0, metavar="N", help="Another seed gives other attempts, on the same files.")
    ] = 0,
    sandbox: SandboxKind = "auto",
    cluster: ClusterAddress = None,
    html: Annotated[
        Path | None, typer.Option("--report", metavar="FILE.html", help="Also write the results as a page.")
    ] = None,
    json: AsJson = False,
    wording: Annotated[
        list[str] | None,
        typer.Option(metavar="plain|casual|translated", help="How the goals are put. Repeat it to compare."),
    ] = None,
    part: Annotated[
        str, typer.Option(metavar="dev|held-out|all", help="Just the tasks for tuning, or just the others.")
    ] = "all",
) -> None:
    """Measure the agent on a suite of tasks, or compare models and settings."""
    from offline_agent import evals
    from offline_agent.agent import Budget, Job
    from offline_agent.engine import EngineSettings
    from offline_agent.evals.contenders import Lineup, open_contenders
    from offline_agent.evals.suites import part_of, with_wordings
    from offline_agent.folders import home_dir
    from offline_agent.sandbox import SandboxSpec
    from offline_agent.units import parse_duration, parse_size

    if cluster is not None and keep_runs:
        raise UserError("On a cluster the runs stay with the workers: leave out --keep-runs, or --cluster.")
    if html:
        from offline_agent.cli.report import require_writable

        require_writable(html)
    wordings = wording or ["plain"]
    tasks = with_wordings(evals.select(part_of(evals.load_suite(suite), part), only or []), wordings)
    tasks = evals.sample(tasks, sample) if sample else tasks
    memory = parse_size(max_memory) if max_memory else None
    engine = EngineSettings(
        threads=threads, gpu_layers=gpu_layers, context=context, max_memory=memory, cache_completions=cache
    )
    budget = Budget(steps=max_steps, seconds=parse_duration(max_time), tokens=max_tokens, memory=memory)
    spec = SandboxSpec(kind=sandbox)
    job = Job(goals=tasks[0].goals, workspace=Path(), seed=seed, budget=budget, sandbox=spec, apply="yes")
    comparison = Lineup(model or [], effort or ["normal"], without or [], wordings)
    runs_dir = home_dir() / "runs" if keep_runs else None
    with open_contenders(comparison, job, engine, runs_dir) as contenders, connected(cluster) as workers:
        stored = evals.Results(results or home_dir() / "evals.jsonl")
        _announce(len(tasks), len(contenders))
        report = evals.run_suite(
            tasks, contenders, stored, spec, fresh=fresh, reveal=reveal, on_trial=show_trial, cluster=workers
        )
    show_report(report, stored.path, json)
    if html:
        from offline_agent.cli.report import write_eval_report

        write_eval_report(report, html)
    if report.interrupted:
        raise typer.Exit(130)


def _announce(tasks: int, contenders: int) -> None:
    from offline_agent.cli.terminal import say

    each = f", for each of {contenders} settings" if contenders > 1 else ""
    say(f"Evaluating {tasks} task{'s' * (tasks != 1)}{each}. Ctrl-C stops; the same command resumes.", "dim")


def show_trial(trial: "Trial", number: int, total: int) -> None:
    from offline_agent.cli.terminal import say

    place = f"[{number}/{total}]"
    if not trial.task:
        say(f"{place} a held-out task ended ({trial.contender})", "dim")
    elif not trial.status:
        say(f"{place} CRASH {trial.task} ({trial.contender}) | {' '.join(trial.reason.split())}", "red")
    else:
        facts = [trial.contender, trial.status, f"evidence {trial.evidence}", f"run {trial.run_id}"]
        facts += [f"{trial.usage.seconds:.0f} s"] if trial.timed else []
        answer = " ".join(trial.answer.split())
        outcome = "declined" if trial.declined else "pass" if trial.passed else "FAIL"
        parts = [
            f"{place} {outcome} {trial.task} ({'; '.join(facts)})",
            answer if len(answer) <= _ANSWER_CHARS else answer[:_ANSWER_CHARS] + "...",
            " ".join(trial.reason.split()),
        ]
        say(" | ".join(filter(None, parts)), "" if trial.passed else "red")


def show_report(report: "SuiteReport", results: Path, json: bool) -> None:
    from offline_agent.cli.terminal import out, plain, print_json, say
    from offline_agent.evals import summarise
    from offline_agent.evals.table import comparison_tables

    summaries = {label: summarise(trials) for label, trials in report.trials.items()}
    if json:
        contenders = [
            {
                "label": label,
                **summaries[label].model_dump(mode="json"),
                "tasks": [trial.model_dump(mode="json", exclude={"key"}) for trial in trials if trial.task],
            }
            for label, trials in report.trials.items()
        ]
        print_json({"version": 1, "interrupted": report.interrupted, "contenders": contenders})
    else:
        for table in comparison_tables(summaries, plain):
            out.print(table, soft_wrap=False)
            out.print()
    if report.reused:
        say(f"{report.reused} of these results are from earlier; --fresh runs those tasks again.", "yellow")
    if report.interrupted:
        say("Interrupted: the figures cover the tasks that ended. The same command, without --fresh, resumes.")
    say(f"The results are in {results}.", "dim")
