"""A loaded model, ready for goals."""

import os
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self, get_args

from offline_agent.agent import Budget, Job, Person, run_job
from offline_agent.api import going_on
from offline_agent.api.live import LiveRun, RunQueue
from offline_agent.api.run import Event, Run
from offline_agent.api.watchers import Approving, Caller, Relay
from offline_agent.commands.extensions import open_extensions
from offline_agent.engine import EngineSettings, load_model
from offline_agent.errors import UserError
from offline_agent.runs.result import Result
from offline_agent.runs.store import RunStore
from offline_agent.sandbox import SandboxSpec
from offline_agent.workspace import checked_source

_Sandbox = Literal["auto", "docker", "bubblewrap"]
_Folder = str | os.PathLike[str]
_Work = Callable[[Person], Result]


class Agent:
    """Keeps a model loaded until `close`, and works on one goal at a time. It reads no config file.

    `commands` and the tools of the `mcp` servers act outside the sandbox, so each call first needs
    `approve(name, arguments)` to return True. With `approve="ask"`, a run that `start` began waits for the
    answers of its handle instead. `max_steps` and `max_seconds` are for each run.
    """

    def __init__(
        self,
        model: _Folder | None = None,
        *,
        commands: Sequence[Callable[..., object]] = (),
        mcp: Mapping[str, Mapping[str, Any]] | None = None,
        approve: Approving = None,
        sandbox: _Sandbox = "auto",
        threads: int | None = None,
        memory: bool = True,
        max_steps: int = 30,
        max_seconds: float = 900.0,
    ) -> None:
        if (commands or mcp) and approve is None:
            raise UserError("Your own commands act outside the sandbox: pass approve=, a function that allows a call.")
        if not (approve is None or approve == "ask" or callable(approve)):
            raise UserError(f'approve cannot be {approve!r}: pass a function that allows a call, or "ask".')
        if sandbox not in get_args(_Sandbox):
            raise UserError(f"There is no sandbox {sandbox!r}: choose one of {', '.join(get_args(_Sandbox))}.")
        if min(max_steps, max_seconds, 1 if threads is None else threads) <= 0:
            raise UserError("max_steps, max_seconds and threads must be above 0: leave one out for its default.")
        self._approve = approve
        self._busy = threading.Lock()
        self._relays: weakref.WeakSet[Relay] = weakref.WeakSet()
        self._queue = RunQueue()
        name, engine = None if model is None else os.fspath(model), EngineSettings(threads)
        with ExitStack() as stack:
            own = stack.enter_context(open_extensions(commands, mcp or {}, base=Path.cwd()))
            self._model = stack.enter_context(load_model(name, engine))
            stack.callback(self._queue.close)
            stack.callback(_stop, self._relays)
            self._close = weakref.finalize(self, stack.pop_all().close)
        self._job = Job(
            goals=(),
            workspace=Path(),
            model=name,
            engine=engine,
            commands=own,
            memory=memory,
            budget=Budget(steps=max_steps, seconds=max_seconds),
            sandbox=SandboxSpec(kind=sandbox),
            apply="no",
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancel what was started, free the model and stop the MCP servers. The runs stay."""
        self._close()

    def run(self, goal: str, folder: _Folder = ".", *, check: str | None = None) -> Run:
        """Work on a private copy of the folder. The folder itself changes only with `Run.apply`."""
        result = self._work(self._new_run(goal, folder, check), Caller(self._approve))
        if result.status == "interrupted":
            raise KeyboardInterrupt  # the run is kept, and the caller's own loop must stop too
        return Run(result.run_id)

    def stream(self, goal: str, folder: _Folder = ".", *, check: str | None = None) -> Iterator[Event]:
        """Like `run`, but yields the events as they happen, and `Ended` last. Leaving the loop interrupts the run."""
        relay = Relay(self._approve, partial(self._work, self._new_run(goal, folder, check)))
        self._relays.add(relay)
        return relay.events()

    def start(self, goal: str, folder: _Folder = ".", *, check: str | None = None) -> LiveRun:
        """Like `run`, but returns at once. Goals that are started wait their turn."""
        return self._queued(self._new_run(goal, folder, check))

    def follow_up(self, run: Run, goal: str, *, check: str | None = None) -> LiveRun:
        """A further goal, which may refer to the run's last, on the files as the run left them."""
        job = replace(self._job, goals=(goal,), check=check)
        return self._queued(partial(going_on.follow, run.id, job, self._model), run.id)

    def resume(self, run: Run) -> LiveRun:
        """Go on with a run that was cancelled, killed or out of budget. No finished command runs again."""
        return self._queued(partial(going_on.resume, run.id, self._job, lambda: self._model), run.id)

    def _new_run(self, goal: str, folder: _Folder, check: str | None) -> _Work:
        job = replace(self._job, goals=(goal,), workspace=checked_source(Path(folder).expanduser()), check=check)
        return partial(run_job, job, self._model)

    def _queued(self, work: _Work, run_id: str | None = None) -> LiveRun:
        self._require_open()
        return self._queue.add(LiveRun(partial(self._work, work, waits=True), self._approve, run_id))

    def _require_open(self) -> None:
        if not self._close.alive:
            raise UserError("This agent is closed: make a new one.")

    def _work(self, work: _Work, person: Person, *, waits: bool = False) -> Result:
        self._require_open()
        if not self._busy.acquire(blocking=waits):
            raise UserError("This agent is at work on another goal: let that end, or make a second agent.")
        try:
            store = RunStore()
            store.recover()
            store.collect_if_due()
            return work(person)
        finally:
            self._busy.release()


def _stop(relays: "weakref.WeakSet[Relay]") -> None:
    for relay in list(relays):
        relay.stop()
