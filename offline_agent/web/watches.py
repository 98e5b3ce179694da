"""Recipes that run, and are applied, whenever files arrive. They go on when the server starts again."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.recipes import load_recipe
from offline_agent.recipes.watching import Watcher
from offline_agent.runs.events import Ended
from offline_agent.web.shelf import Shelf
from offline_agent.web.tickets import Tickets, Wish
from offline_agent.web.wording import explained

SETTLE = 2.0


@dataclass
class Watch:
    wish: Wish
    last_run: str | None = None
    problem: str = ""
    stopped: threading.Event = field(default_factory=threading.Event)


class Watches:
    def __init__(self, tickets: Tickets, exclude: tuple[str, ...]) -> None:
        self._tickets, self._exclude = tickets, exclude
        self._shelf = Shelf(home_dir() / "ui" / "watches", Wish)
        self.by_id: dict[str, Watch] = {}

    def add(self, wish: Wish) -> None:
        self._tickets.check(wish)
        if any((one.wish.folder, one.wish.text) == (wish.folder, wish.text) for one in list(self.by_id.values())):
            raise UserError(f"{wish.text} is watching this folder already: switch that off first.")
        self._begin(self._shelf.put(wish), wish)

    def take_up_stored(self) -> None:
        for id, wish in self._shelf.adopt().items():
            self._begin(id, wish)

    def remove(self, id: str) -> None:
        if watch := self.by_id.pop(id, None):
            watch.stopped.set()
            self._shelf.remove(id)

    def close(self) -> None:
        for watch in list(self.by_id.values()):
            watch.stopped.set()
        self._shelf.close()

    def _begin(self, id: str, wish: Wish) -> None:
        self.by_id[id] = Watch(wish)
        threading.Thread(target=self._keep, args=(self.by_id[id],), daemon=True).start()

    def _keep(self, watch: Watch) -> None:
        exclude = self._exclude
        with suppress(UserError):  # the first run says what is wrong
            exclude = load_recipe(watch.wish.text).recipe.leaves_out(exclude)
        watcher = Watcher(Path(watch.wish.folder), exclude, SETTLE)
        while watcher.wait(watch.stopped):
            try:
                # The recipe as it is saved now, so that an edit counts from the next arrival.
                wish = watch.wish.model_copy(update={"recipe": load_recipe(watch.wish.text).text})
                live = self._tickets.add(wish).live
                live.wait()  # raises what kept it from starting
                result = next(event.result for _, event in live.events() if isinstance(event, Ended))
            except Exception as error:
                watch.problem = explained(error)
                continue
            kept = {notice.path for notice in result.conflicts}
            watcher.ignore({change.path for change in result.changes if result.applied} - kept)
            watch.last_run, watch.problem = result.run_id, "" if result.status == "done" else result.answer
