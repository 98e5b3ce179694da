"""A run in the terminal: its events as they happen, and its end."""

from collections.abc import Iterable
from typing import Self

from rich.padding import Padding
from rich.status import Status
from rich.syntax import Syntax
from rich.text import Text

from offline_agent.agent import Person, Verdict
from offline_agent.cli.terminal import confirm, err, out, plain, say
from offline_agent.commands import Command, from_record
from offline_agent.runs.events import Checked, Event, Moved, Noted, Planned, Started, Stepped, Writing
from offline_agent.runs.result import ChangedPath, LeftAlone, Result

_EVIDENCE = {
    "checked": "Verified: your check failed before the work and passes now.",
    "agreed": "Independent attempts had the same effect. That is good evidence, not proof.",
    "none": "The result is not verified: look it over.",
}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_LANGUAGES = {"python": "python", "shell": "bash"}
_OUTPUT_LINES, _BODY_LINES, _DIFF_LINES = 10, 40, 120


class Viewer(Person):
    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._status = Status("", console=err, refresh_per_second=4)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._status.stop()

    def waiting(self, text: str) -> None:
        if err.is_terminal:
            line = plain(text, "dim")
            line.truncate(err.width - 3, overflow="ellipsis")
            self._status.update(line)
            self._status.start()

    def show(self, event: Event | Writing) -> None:
        if isinstance(event, Writing):
            self.waiting(event.text.rstrip().rpartition("\n")[2] or "Reading")
        else:
            show_event(event)
            self.waiting("Working")

    def approves(self, command: Command) -> Verdict | None:
        self._status.stop()
        _show_command("Next:", command, limit=None)
        return Verdict(command) if confirm("Run it?") else None

    def review(self, result: Result, diff: str) -> None:
        self._status.stop()
        err.print()
        lines = diff.removesuffix("\n").split("\n") if diff else []
        for line in lines[:_DIFF_LINES]:
            err.print(diff_line(line))
        if len(lines) > _DIFF_LINES:
            say(f"[{len(lines) - _DIFF_LINES} more lines: offline-agent diff {result.run_id}]", "dim")
        if lines:
            err.print()
        (err if self._as_json else out).print(plain(result.answer, "bold"))
        show_verdict(result)

    def wants_applied(self) -> bool:
        return confirm("Apply these changes to your folder?")


def show_event(event: Event, *, whole: bool = False) -> None:
    console = out if whole else err
    match event:
        case Started():
            who = event.model or "a replay"
            console.print(
                plain(f"Run {event.run_id}: {who}, in {event.sandbox}, on a copy of {event.workspace}", "dim")
            )
        case Noted():
            console.print(plain(event.text, "yellow"))
        case Planned() if len(event.tasks) > 1:
            console.print(
                plain(f"\nPart {event.current + 1} of {len(event.tasks)}: {event.tasks[event.current]}", "bold")
            )
        case Stepped():
            _show_step(event, whole)
        case Moved():
            console.print(plain(f"  files as after step {event.to_step}: {event.reason}", "dim"))
        case Checked():
            when = f"after step {event.step}" if event.step else "before the work"
            console.print(plain(f"  check {'passes' if event.passed else 'fails'} {when}", "cyan"))
            if whole:
                console.print(_indented(event.output, None, "dim"))


def show_verdict(result: Result) -> None:
    usage = result.usage
    steps = f"{result.steps} step{'s' * (result.steps != 1)}"
    spent = f"{steps}, {usage.seconds:.0f} s, {usage.generated_tokens} tokens written"
    if result.status == "done":
        say(
            f"Done ({spent}). {_EVIDENCE[result.evidence]}",
            "yellow" if result.evidence == "none" else "green",
        )
    else:
        say(f"Not done: {result.status} ({spent}).", "red")


def show_next_step(result: Result) -> None:
    show_left_alone(result.conflicts, result.withheld)
    if result.applied:
        say(f"Applied. To take it back: offline-agent undo {result.run_id}")
    elif result.changes and not (result.conflicts or result.withheld):
        say(f"Your folder is unchanged. To apply the changes: offline-agent apply {result.run_id}")
    elif result.status != "done":
        say(f"To see what happened: offline-agent show {result.run_id}")


def show_left_alone(conflicts: Iterable[LeftAlone], withheld: Iterable[LeftAlone]) -> None:
    for notice in conflicts:
        say(f"Conflict, yours is kept: {notice.path} ({notice.reason})", "red")
    for notice in withheld:
        say(f"Withheld: {notice.path} ({notice.reason})", "yellow")


def diff_line(line: str) -> Text:
    header = line.startswith(("diff ", "--- ", "+++ "))
    return plain(line.removesuffix("\r"), "bold" if header else _DIFF_STYLES.get(line[:1], ""))


def change_list(changes: Iterable[ChangedPath]) -> str:
    return "\n".join(f"{change.change} {change.path}" for change in changes)


def _show_step(step: Stepped, whole: bool) -> None:
    console, limit = (out, None) if whole else (err, _OUTPUT_LINES)
    command = from_record(step.command)
    if command.ends and step.ok and not whole:
        return
    _show_command(f"Step {step.step}:", command, None if whole else _BODY_LINES, whole)
    if step.output:
        console.print(_indented(step.output, limit, "" if step.ok else "red"))
    if step.changes:
        changes = change_list(step.changes) if step.ok else "its changes were rolled back"
        console.print(_indented(changes, limit, "green" if step.ok else "dim"))


def _show_command(label: str, command: Command, limit: int | None, whole: bool = False) -> None:
    console = out if whole else err
    values = command.model_dump(exclude_defaults=True)
    body = values.pop(command.body, "") if command.body else ""
    arguments = "".join(f" {key}={value!r}" for key, value in values.items())
    console.print(plain(f"{label} {command.name}", "bold") + plain(arguments))
    if body and console.is_terminal:
        code = plain(_shortened(body, limit)).plain
        syntax = Syntax(code, _LANGUAGES.get(str(command.name), "text"), theme="ansi_dark", word_wrap=True)
        console.print(Padding(syntax, (0, 0, 0, 4), expand=False), soft_wrap=False)
    elif body:
        console.print(_indented(body, limit, "", "    "))


def _shortened(text: str, limit: int | None) -> str:
    lines = text.rstrip("\n").split("\n")
    if limit is None:
        return "\n".join(lines)
    shown = [line if len(line) <= 400 else line[:400] + "…" for line in lines[:limit]]
    return "\n".join(shown + [f"[{len(lines) - limit} more lines]"] * (len(lines) > limit))


def _indented(text: str, limit: int | None, style: str, margin: str = "  ") -> Text:
    return plain(margin + _shortened(text, limit).replace("\n", "\n" + margin), style)
