"""Long work that is not a run, such as set-up and indexing. It goes on in a thread, and the page asks how far it is."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from offline_agent.errors import UserError
from offline_agent.web.wording import explained, log_if_ours


@dataclass
class Errand:
    running: bool = True
    stage: str = "Starting"
    done: int = 0
    total: int = 0  # 0 when unknown
    results: list[object] = field(default_factory=list)
    error: str = ""

    def progress(self, stage: str, done: int = 0, total: int = 0) -> None:
        self.stage, self.done, self.total = stage, done, total


class Errands:
    """The latest of each name is kept, so that a reload shows its outcome."""

    def __init__(self) -> None:
        self.latest: dict[str, Errand] = {}
        self._lock = threading.Lock()

    def start(self, name: str, work: Callable[[Errand], None]) -> None:
        with self._lock:
            if name in self.latest and self.latest[name].running:
                raise UserError("That is under way already: wait for it to end.")
            errand = Errand()
            self.latest = self.latest | {name: errand}
        threading.Thread(target=_carry_out, args=(errand, work), daemon=True).start()

    def forget(self, name: str) -> None:
        with self._lock:
            self.latest = {other: errand for other, errand in self.latest.items() if other != name or errand.running}


def _carry_out(errand: Errand, work: Callable[[Errand], None]) -> None:
    try:
        work(errand)
    except Exception as error:
        errand.error = explained(error)
        log_if_ours(error)
    errand.running = False
