"""The lines at the foot of the terminal while a run goes on: the plan, the reply as it is written, the budgets."""

import re
import time
from collections.abc import Callable, Sequence
from functools import lru_cache

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.syntax import Syntax
from rich.text import Text

from offline_agent.agent import Budget
from offline_agent.cli.terminal import err, plain
from offline_agent.units import format_clock, format_size

# The model's threads wait for each other, so whatever drawing takes from one of them, it takes from all.
_DRAWS_A_SECOND = 4
_REPLY_LINES, _PLAN_LINES = 8, 5
_FENCE = re.compile(r"\n`{3,}(\w*)\n")


class Status:
    """Set the attributes; a thread draws them. Off a terminal nothing is drawn."""

    def __init__(self) -> None:
        self.activity = ""
        self.reply = ""
        self.plan: tuple[Sequence[str], int] = ((), 0)  # the parts, and which is under way
        self.budget_left: Callable[[], Budget] | None = None
        self._since = time.monotonic()
        self._live: Live | None = None

    def show(self, activity: str, reply: str = "") -> None:
        if activity != self.activity:
            self._since = time.monotonic()
        self.activity, self.reply = activity, reply
        if self._live is None and err.is_interactive:
            self._live = Live(
                self, console=err, transient=True, refresh_per_second=_DRAWS_A_SECOND, redirect_stdout=False
            )
            self._live.start(refresh=True)
            err.show_cursor()  # or a kill would leave the terminal without one

    def hide(self) -> None:
        if self._live:
            self._live.stop()
        self._live, self.activity = None, ""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        lines = [*_reply_lines(self.reply), *_plan_lines(*self.plan), self._last_line()]
        for line in lines[-max(1, console.height - 1) :]:
            fitting = line.copy()
            fitting.truncate(options.max_width - 1, overflow="crop" if options.ascii_only else "ellipsis")
            yield from fitting.render(console, end="\n")

    def _last_line(self) -> Text:
        seconds = time.monotonic() - self._since
        spinner = "|/-\\"[int(seconds * _DRAWS_A_SECOND) % 4]
        line = plain(f"{spinner} {self.activity}{f' {seconds:.0f}s' * (seconds >= 2)}", "cyan")
        if self.budget_left:
            left = self.budget_left()
            parts = [f"{left.steps} steps"] if left.steps is not None else []
            parts += [format_clock(left.seconds), f"{max(0, left.tokens):,} tokens"]
            parts += [format_size(max(0, left.memory))] if left.memory is not None else []
            line.append(f"   left: {', '.join(parts)}", "not bold default dim")
        return line


@lru_cache(maxsize=4 * _REPLY_LINES)
def highlighted(code: str, language: str) -> Text:
    text = Syntax("", language or "text", theme="ansi_dark").highlight(plain(code).plain.expandtabs(4))
    text.rstrip()
    return text


def _reply_lines(reply: str) -> list[Text]:
    """The end of the code so far, or the line of JSON. Each line is highlighted alone, so only a new one costs time."""
    fence = _FENCE.search(reply)
    text, language = (reply[fence.end() :].rstrip("`\n"), fence[1]) if fence else (reply.partition("\n")[0], "json")
    lines = text.split("\n")[-_REPLY_LINES:] if text else []
    room = max(1, err.width - 6)
    # Of the line that is being written, the end is what is new.
    shown = [line[:room] for line in lines[:-1]] + [line[-room:] for line in lines[-1:]]
    return [Text("    ") + highlighted(line, language) for line in shown]


def _plan_lines(tasks: Sequence[str], current: int) -> list[Text]:
    first = max(0, min(current - 1, len(tasks) - _PLAN_LINES))
    return [
        plain(
            f"[{'x' if at < current else '>' if at == current else ' '}] {at + 1}. {' '.join(task.split())}",
            "bold" if at == current else "dim",
        )
        for at, task in list(enumerate(tasks))[first : first + _PLAN_LINES]
        if len(tasks) > 1
    ]
