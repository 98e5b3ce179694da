"""`offline-agent show`: why did it do that?"""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.text import Text

from offline_agent.cli import options
from offline_agent.cli.stored import open_store
from offline_agent.cli.terminal import out, plain, print_json
from offline_agent.errors import UserError

if TYPE_CHECKING:
    from offline_agent.runs.events import Decided, Recalled, Stepped
    from offline_agent.runs.timeline import Moment, Timeline

_FATES = {"kept": "green", "agreed": "cyan", "thrown away": "yellow", "failed": "red", "refused": "red"}


def show(
    name: options.Run,
    step: Annotated[int | None, typer.Option(metavar="N", help="Only this step, with its prompts in full.")] = None,
    prompts: Annotated[bool, typer.Option("--prompts", help="Each prompt in full, not just its new part.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Show every step of a run: prompt, recall, command, output, tokens and time."""
    from offline_agent.runs.summary import summarise
    from offline_agent.runs.timeline import lay_out

    run = open_store().find(name)
    history = run.history()
    if step is not None and step not in history.steps:
        raise UserError(f"Run {run.id} has no step {step}, as it took {len(history.steps)}: leave --step out.")
    summary, timeline = summarise(run, history), lay_out(history)
    moments = [moment for moment in timeline.moments if step in (None, moment.step)]
    if as_json:
        print_json(summary | {"events": [_as_json(moment) for moment in moments if moment.event != history.started]})
        return
    for goal in history.started.goals:
        out.print(plain(f"Goal: {goal}", "bold"))
    for moment in moments:
        for line in _lines(moment, prompts or step is not None):
            out.print(line)
    if step is None:
        out.print(plain(f"\n{_spent(timeline)}", "dim"))
        out.print(plain(f"{summary['status']}, evidence {summary['evidence']}: {summary['answer']}", "bold"))


def _as_json(moment: "Moment") -> dict[str, Any]:
    extra = {"prompt": moment.prompt, "step": moment.step, "fate": moment.fate}
    return moment.event.model_dump() | {key: value for key, value in extra.items() if value}


def _lines(moment: "Moment", whole: bool) -> Iterator[Text]:
    from offline_agent.cli.view import understood_as
    from offline_agent.runs import events

    match event := moment.event:
        case events.Started():
            who = event.model or "no model"
            yield plain(f"Run {event.run_id}: {who}, in {event.sandbox}, on a copy of {event.workspace}", "dim")
        case events.Resumed():
            yield plain(f"\nResumed with {event.model or 'no model'}, in {event.sandbox}", "bold")
            yield from (plain(f"Goal: {goal}", "bold") for goal in event.goals)
        case events.Noted():
            yield plain(event.text, "yellow")
        case events.Understood():
            yield plain(f"\n{understood_as(event)}", "cyan")
        case events.Planned() if len(event.tasks) > 1:
            yield plain(f"\nPart {event.current + 1} of {len(event.tasks)}: {event.tasks[event.current]}", "bold")
        case events.Recalled():
            yield from _recall(event)
        case events.Decided():
            yield from _decision(event, moment.prompt, whole)
        case events.Stepped():
            yield from _step(event, str(moment.fate))
        case events.Moved():
            where = f"after step {event.to_step}" if event.to_step else "at the start"
            yield plain(f"\nFiles put back as {where}: {event.reason}", "yellow")
        case events.Checked():
            when = f"after step {event.step}" if event.step else "before the work"
            yield plain(f"\nCheck {'passes' if event.passed else 'fails'} {when} ({event.seconds:.1f} s)", "cyan")
            yield from _block("output", event.output, "dim")


def _recall(event: "Recalled") -> Iterator[Text]:
    yield plain("\nRecall", "bold") + plain(f" ({event.seconds:.1f} s): {' '.join(event.query.split())}")
    for one in event.candidates:
        verdict = f"{one.score:.2f} {'used' if one.kept else 'dropped'}: {one.kind} {one.source or one.id}, {one.why}"
        yield from _block(verdict, one.text, "dim")
    if not event.candidates:
        yield plain("  nothing came close", "dim")


def _decision(event: "Decided", prompt: str, whole: bool) -> Iterator[Text]:
    tokens = f"read {event.prompt_tokens}, reused {event.cached_tokens}, wrote {event.generated_tokens} tokens"
    cut = "" if event.finished else ", and was cut off"
    yield plain(f"\nModel ({event.purpose})", "bold") + plain(f": {tokens} in {event.seconds:.1f} s{cut}")
    known = 0 if whole else prompt.count("\n", 0, event.prompt_kept)
    if not whole and event.prompt_kept == len(prompt) and not event.prompt_added:
        yield plain("  prompt: the last one again", "dim")
    else:
        label = f"prompt, after the first {known} lines of the last one" if known else "prompt"
        yield from _block(label, prompt.split("\n", known)[-1], "dim")
    yield from _block("reply", event.reply)


def _step(event: "Stepped", fate: str) -> Iterator[Text]:
    from offline_agent.commands import outline
    from offline_agent.runs.result import change_lines

    command = outline(event.command)
    head = plain(f"\nStep {event.step}: {command.name}", "bold") + plain(f" {command.arguments}".rstrip())
    yield head + plain(f" [{fate}]", _FATES[fate]) + plain(f" {event.seconds:.1f} s", "dim")
    if command.body:
        yield plain(textwrap.indent(command.body.rstrip("\n"), "    "))
    if event.proposed:
        was = outline(event.proposed)
        yield from _block("edited by you, from", f"{was.name} {was.arguments}\n{was.body}", "dim")
    yield from _block("your advice", event.advice)
    yield from _block("output", event.output, "" if event.ok else "red")
    yield from _block("changes", "\n".join(change_lines(event.changes)))


def _block(label: str, text: str, style: str = "") -> Iterator[Text]:
    """Behind a bar, so that no line of a file or of the model can pass for one of ours."""
    if text:
        yield plain(f"  {label}:", "dim")
        yield plain("  | " + text.removesuffix("\n").replace("\n", "\n  | "), style)


def _spent(timeline: "Timeline") -> str:
    longest = sorted(timeline.spent.items(), key=lambda pair: -pair[1])
    return f"{timeline.seconds:.1f} s: " + ", ".join(f"{activity} {seconds:.1f}" for activity, seconds in longest)
