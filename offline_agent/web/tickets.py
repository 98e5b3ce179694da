"""The queue of work, on one loaded model. What waits is on disk, so a killed server loses none of it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from offline_agent.agent import Job, Person, run_job
from offline_agent.api import going_on
from offline_agent.api.live import LiveRun, RunQueue
from offline_agent.engine import Model
from offline_agent.engine.slot import ModelSlot
from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.recipes import RecipeFile, loading, run_recipe
from offline_agent.recipes.running import prepared
from offline_agent.runs.result import Result
from offline_agent.runs.store import RunStore
from offline_agent.web.shelf import Shelf
from offline_agent.web.wording import log_if_ours

_ENDED_KEPT = 30


class Wish(BaseModel):
    """A piece of work as the user asked for it."""

    kind: Literal["goal", "follow_up", "resume", "recipe"]
    folder: str
    text: str  # the goal, or the recipe's name
    check: str | None = None
    ask_each: bool = False
    run: str | None = None
    recipe: str = ""  # its TOML, which may not be saved yet
    parameters: dict[str, str] = {}
    by_watch: bool = False  # which applies it


@dataclass
class Ticket:
    id: str
    wish: Wish
    live: LiveRun = field(init=False)
    began: float | None = None
    blocks: dict[str, dict[str, str]] = field(default_factory=dict)  # the state and output of a recipe's steps


class Tickets:
    def __init__(self, job_for: Callable[[Path], Job]) -> None:
        self._job_for = job_for
        self._shelf = Shelf(home_dir() / "ui" / "queue", Wish)
        self._queue, self._slot = RunQueue(), ModelSlot()
        self._model_in_use = threading.Lock()
        self._tickets: dict[str, Ticket] = {}

    def all(self) -> list[Ticket]:
        return list(self._tickets.values())

    def get(self, id: str) -> Ticket:
        if not (ticket := self._tickets.get(id)):
            raise UserError("That work is no longer in the queue: look for it under History.")
        return ticket

    def add(self, wish: Wish) -> Ticket:
        """Whatever can be refused before its turn is refused now."""
        self.check(wish)
        for old in [ticket for ticket in self.all() if ticket.live.state == "ended"][:-_ENDED_KEPT]:
            self._tickets.pop(old.id, None)
        return self._queued(Ticket(self._shelf.put(wish), wish))

    def check(self, wish: Wish) -> None:
        job = self._job(wish)
        if wish.kind == "recipe":
            prepared(recipe_of(wish), wish.parameters, job)

    def take_up_stored(self) -> None:
        for id, wish in self._shelf.adopt().items():
            if wish.by_watch:  # the watch asks again by itself
                self._shelf.remove(id)
            else:
                self._queued(Ticket(id, wish))

    def cancel(self, id: str) -> None:
        self.get(id).live.cancel()
        self._shelf.remove(id)

    def dismiss(self, id: str) -> None:
        if self.get(id).live.state == "ended":
            self._tickets.pop(id, None)
            self._shelf.remove(id)

    def without_model(self, work: Callable[[], None]) -> None:
        """For work that loads a model of its own, since a laptop rarely holds two."""
        with self._model_in_use:
            self._slot.close()
            work()

    def close(self) -> None:
        self._queue.close()
        self._slot.close()
        self._shelf.close()

    def _queued(self, ticket: Ticket) -> Ticket:
        ticket.live = LiveRun(partial(self._work, ticket), "ask", ticket.wish.run)
        self._tickets[ticket.id] = ticket
        self._queue.add(ticket.live)
        threading.Thread(target=self._unshelve_once_logged, args=(ticket,), daemon=True).start()
        return ticket

    def _unshelve_once_logged(self, ticket: Ticket) -> None:
        """From its first event on, the run's own log has the goal."""
        if next(ticket.live.events(), None) or not ticket.live.cancelled:
            self._shelf.remove(ticket.id)

    def _job(self, wish: Wish) -> Job:
        job = replace(self._job_for(Path(wish.folder)), apply="yes" if wish.by_watch else "no")
        if wish.kind == "recipe":
            return replace(job, budget=replace(job.budget, steps=None))
        return replace(job, goals=(wish.text,), check=wish.check, approve="each" if wish.ask_each else job.approve)

    def _work(self, ticket: Ticket, person: Person) -> Result:
        wish, store = ticket.wish, RunStore()
        job, ticket.began = self._job(wish), time.time()
        person.is_there = not wish.by_watch  # or a question would hold up the queue until somebody looked

        def model() -> Model:
            return self._slot.load(job.model, replace(job.engine, max_memory=job.budget.memory))

        def on_step(name: str, state: str, output: str) -> None:
            ticket.blocks = ticket.blocks | {name: {"state": state, "output": output[-4000:]}}

        with self._model_in_use:
            store.recover()
            store.collect_if_due()
            try:
                if wish.kind == "recipe":
                    return run_recipe(recipe_of(wish), wish.parameters, job, person, slot=self._slot, on_step=on_step)
                if wish.run and wish.kind == "resume":
                    return going_on.resume(wish.run, job, model, person)
                return going_on.follow(wish.run, job, model(), person) if wish.run else run_job(job, model(), person)
            except Exception as error:
                log_if_ours(error)
                self._slot.close()  # it may be the model that failed, and then the next goal must load it afresh
                raise


def recipe_of(wish: Wish) -> RecipeFile:
    return loading.parse(Path(f"{wish.text}.toml"), wish.recipe)
