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
from offline_agent.api.run import Event, Run
from offline_agent.api.watchers import Approver, Caller, Relay
from offline_agent.commands.extensions import open_extensions
from offline_agent.engine import EngineSettings, load_model
from offline_agent.errors import UserError
from offline_agent.runs.result import Result
from offline_agent.runs.store import RunStore
from offline_agent.sandbox import SandboxSpec
from offline_agent.workspace import checked_source

_Sandbox = Literal["auto", "docker", "bubblewrap"]
_Folder = str | os.PathLike[str]


class Agent:
    """Keeps a model loaded until `close`, and works on one goal at a time. It reads no config file.

    `commands` and the tools of the `mcp` servers act outside the sandbox, so each call first needs
    `approve(name, arguments)` to return True. `max_steps` and `max_seconds` are for each run.
    """

    def __init__(
        self,
        model: _Folder | None = None,
        *,
        commands: Sequence[Callable[..., object]] = (),
        mcp: Mapping[str, Mapping[str, Any]] | None = None,
        approve: Approver | None = None,
        sandbox: _Sandbox = "auto",
        threads: int | None = None,
        memory: bool = True,
        max_steps: int = 30,
        max_seconds: float = 900.0,
    ) -> None:
        if (commands or mcp) and approve is None:
            raise UserError("Your own commands act outside the sandbox: pass approve=, a function that allows a call.")
        if sandbox not in get_args(_Sandbox):
            raise UserError(f"There is no sandbox {sandbox!r}: choose one of {', '.join(get_args(_Sandbox))}.")
        if min(max_steps, max_seconds, 1 if threads is None else threads) <= 0:
            raise UserError("max_steps, max_seconds and threads must be above 0: leave one out for its default.")
        self._approve = approve
        self._busy = threading.Lock()
        self._relays: weakref.WeakSet[Relay] = weakref.WeakSet()
        name, engine = None if model is None else os.fspath(model), EngineSettings(threads)
        with ExitStack() as stack:
            own = stack.enter_context(open_extensions(commands, mcp or {}, base=Path.cwd()))
            self._model = stack.enter_context(load_model(name, engine))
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
        """Free the model and stop the MCP servers. The runs stay."""
        self._close()

    def run(self, goal: str, folder: _Folder = ".", *, check: str | None = None) -> Run:
        """Work on a private copy of the folder. The folder itself changes only with `Run.apply`."""
        result = self._work(self._job_for(goal, folder, check), Caller(self._approve))
        if result.status == "interrupted":
            raise KeyboardInterrupt  # the run is kept, and the caller's own loop must stop too
        return Run(result.run_id)

    def stream(self, goal: str, folder: _Folder = ".", *, check: str | None = None) -> Iterator[Event]:
        """Like `run`, but yields the events as they happen, and `Ended` last. Leaving the loop interrupts the run."""
        relay = Relay(self._approve, partial(self._work, self._job_for(goal, folder, check)))
        self._relays.add(relay)
        return relay.events()

    def _job_for(self, goal: str, folder: _Folder, check: str | None) -> Job:
        return replace(self._job, goals=(goal,), workspace=checked_source(Path(folder).expanduser()), check=check)

    def _work(self, job: Job, person: Person) -> Result:
        if not self._close.alive:
            raise UserError("This agent is closed: make a new one.")
        if not self._busy.acquire(blocking=False):
            raise UserError("This agent is at work on another goal: let that end, or make a second agent.")
        try:
            store = RunStore()
            store.recover()
            store.collect_if_due()
            return run_job(job, self._model, person)
        finally:
            self._busy.release()


def _stop(relays: "weakref.WeakSet[Relay]") -> None:
    for relay in list(relays):
        relay.stop()
