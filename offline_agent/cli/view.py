"""A run in the terminal: its events, and its end. Everything but the answer goes to stderr."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich.text import Text

from offline_agent import review
from offline_agent.cli.status import highlighted
from offline_agent.cli.terminal import err, plain, say
from offline_agent.commands import outline
from offline_agent.review import Comparison
from offline_agent.runs.events import (
    Checked,
    Event,
    Moved,
    Noted,
    Planned,
    Proposed,
    Recalled,
    Resumed,
    Started,
    Stepped,
    Understood,
)
from offline_agent.runs.result import ChangedPath, Flagged, LeftAlone, Result, change_lines
from offline_agent.workspace import shown

_EVIDENCE = {
    "checked": "Verified: your check failed before the work and passes now.",
    "agreed": "Independent attempts had the same effect. That is good evidence, not proof.",
    "none": "The result is not verified: look it over.",
}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan", "~": "yellow", "!": "bold red"}
_ACCOUNT_STYLES = {"header": "bold", "note": "cyan", "more": "dim"}
_OUTPUT_LINES, _BODY_LINES, _CHANGE_LINES, _LINE_LENGTH = 10, 40, 120, 400


def show_event(event: Event) -> None:
    match event:
        case Started():
            who = event.model or ("a recipe" if event.goals else "a replay")
            say(f"Run {event.run_id}: {who}, in {event.sandbox}, on a copy of {event.workspace}", "dim")
        case Resumed() if not event.goals:
            say(f"Resuming{f' after step {event.start}' * bool(event.start)}, in {event.sandbox}", "dim")
        case Noted():
            say(event.text, "yellow")
        case Understood():
            say(understood_as(event), "cyan")
        case Planned() if len(event.tasks) > 1:
            say(f"\nPart {event.current + 1} of {len(event.tasks)}: {event.tasks[event.current]}", "bold")
        case Recalled():
            for found in event.candidates:
                if found.kept:
                    say(f"  recalled: {_shortened(found.text, 1).splitlines()[0]}", "dim")
        case Stepped() if not event.refused:
            _show_outcome(event)
        case Moved():
            state = f"the result of step {event.to_step}" if event.to_step else "the original files"
            say(f"  back to {state}: {event.reason}", "dim")
        case Checked():
            when = f"after step {event.step}" if event.step else "before the work"
            say(f"  check {'passes' if event.passed else 'fails'} {when}", "cyan")


def show_proposal(event: Proposed) -> None:
    say("A first result, which another attempt will now try to confirm:", "cyan")
    _show_indented(Text("\n").join(map(diff_line, filter(None, [*event.changes.split("\n"), event.answer]))), 2)
    say("Press Enter to take it as it is.", "dim")


def understood_as(event: Understood) -> str:
    label = "Understood as: "
    return label + event.text.strip().replace("\n", "\n" + " " * len(label))


def show_command(label: str, record: Mapping[str, Any], *, whole: bool = False) -> None:
    command = outline(record)
    arguments = command.arguments if whole else _shortened(command.arguments, 1)
    err.print(Text.assemble(plain(f"{label} {command.name}", "bold"), plain(f" {arguments}".rstrip())))
    body = command.body.rstrip("\n") if whole else _shortened(command.body, _BODY_LINES)
    if body:
        _show_indented(highlighted(body, command.language) if err.is_terminal else plain(body), 4)


def show_changes(changed: Comparison, rest: str) -> None:
    """The start of each file's changes, and the command that shows the `rest`."""
    lines = list(review.shares(changed, _CHANGE_LINES))
    err.print(Text("\n").join(account_line(line._replace(text=_shortened(line.text, 1))) for line in lines))
    if any(line.kind == "more" or len(line.text) > _LINE_LENGTH for line in lines):
        say(f"To see all: {rest}", "dim")


def show_diff(diff: str) -> None:
    err.print(Text("\n").join(map(diff_line, diff.removesuffix("\n").split("\n"))))


def show_verdict(result: Result) -> None:
    usage = result.usage
    steps = f"{result.steps} step{'s' * (result.steps != 1)}"
    spent = f"{steps}, {usage.seconds:.0f} s, {usage.generated_tokens} tokens written"
    if result.status == "done":
        say(f"Done ({spent}).\n{_EVIDENCE[result.evidence]}", "yellow" if result.evidence == "none" else "green")
    else:
        why = "" if result.status == "failed" else f": {result.status}"
        say(f"Not done{why} ({spent}).", "red")
    show_flagged(result.flagged)


def show_flagged(flagged: Iterable[Flagged], folder: str = "") -> None:
    for flag in flagged:
        say(f"Will run by itself, outside the sandbox: {shown(folder + flag.path)} ({flag.reason})", "bold yellow")


def show_next_step(result: Result, *, resumable: bool = False) -> None:
    show_left_alone(result.conflicts, result.withheld)
    if resumable and result.status in ("budget", "interrupted"):
        say(f"To go on: offline-agent resume {result.run_id}")
    if result.applied:
        say(f"Applied. To take it back: offline-agent undo {result.run_id}")
    elif result.changes and not (result.conflicts or result.withheld):
        say(f"Not applied. To put the changes in: offline-agent apply {result.run_id}")
    elif result.status != "done":
        say(f"To see what happened: offline-agent show {result.run_id}")


def show_left_alone(conflicts: Iterable[LeftAlone], withheld: Iterable[LeftAlone]) -> None:
    for notice in conflicts:
        say(f"Conflict, yours is kept: {shown(notice.path)} ({notice.reason})", "red")
    for notice in withheld:
        say(f"Withheld: {shown(notice.path)} ({notice.reason})", "yellow")


def diff_line(line: str) -> Text:
    header = line.startswith(("diff ", "--- ", "+++ "))
    return plain(line.removesuffix("\r"), "bold" if header else _DIFF_STYLES.get(line[:1], ""))


def account_line(line: review.AccountLine) -> Text:
    return plain(line.text, _ACCOUNT_STYLES.get(line.kind) or _DIFF_STYLES.get(line.text[:1], ""))


def change_list(changes: Sequence[ChangedPath]) -> str:
    return "\n".join(change_lines(changes))


def _show_outcome(step: Stepped) -> None:
    if step.output and step.command["command"] != "ask_user":
        # What went wrong is said at the end.
        _show_indented(plain(_shortened(step.output, _OUTPUT_LINES, tail=not step.ok), "" if step.ok else "red"), 2)
    if step.changes:
        changes = _shortened(change_list(step.changes), _OUTPUT_LINES) if step.ok else "its changes were rolled back"
        _show_indented(plain(changes, "green" if step.ok else "dim"), 2)


def _show_indented(text: Text, margin: int) -> None:
    if err.is_terminal:
        lines = text.wrap(err, max(1, err.width - margin), overflow="fold", no_wrap=False)
    else:
        lines = text.split("\n", allow_blank=True)
    err.print(Text("\n").join(Text(" " * margin) + line for line in lines))


def _shortened(text: str, limit: int, *, tail: bool = False) -> str:
    lines = text.rstrip("\n").split("\n")
    kept = lines[-limit:] if tail else lines[:limit]
    cut = [line if len(line) <= _LINE_LENGTH else line[:_LINE_LENGTH] + "..." for line in kept]
    more = [f"[{len(lines) - limit} more lines]"] * (len(lines) > limit)
    return "\n".join(more + cut if tail else cut + more)
