"""All that a running server holds. Runs, memory and recipes are not here: they are on disk, as for the command line."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from offline_agent import catalog
from offline_agent.agent import Job
from offline_agent.engine import is_server
from offline_agent.errors import UserError
from offline_agent.runs.store import RunStore
from offline_agent.sandbox import SandboxSpec, prove
from offline_agent.web.errands import Errand, Errands
from offline_agent.web.listing import RunListing
from offline_agent.web.previews import Previews
from offline_agent.web.reviewing import Reviews
from offline_agent.web.tickets import Tickets
from offline_agent.web.watches import Watches
from offline_agent.workspace import checked_source


@dataclass(frozen=True)
class Settings:
    job_for: Callable[[Path], Job]  # a job on that folder with no goals yet, from the options and the config
    folder: Path | None = None  # to start in
    model: str | None = None
    sandbox: SandboxSpec = SandboxSpec()  # noqa: RUF009 (it is frozen)
    exclude: tuple[str, ...] = ()


class Desk:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.tickets = Tickets(settings.job_for)
        self.watches = Watches(self.tickets, settings.exclude)
        self.errands, self.runs, self.previews = Errands(), RunListing(), Previews(settings.sandbox)
        self.reviews = Reviews()
        self.folders: list[str] = [str(settings.folder)] if settings.folder else []  # those chosen, the latest first

    def take_up_stored_work(self) -> None:
        RunStore().recover()
        self.errands.start("ready", self.check_ready)
        self.tickets.take_up_stored()
        self.watches.take_up_stored()

    def check_ready(self, _: Errand) -> None:
        """Quickly, whether a run could start. `doctor` is the thorough way."""
        if not is_server(self.settings.model):
            catalog.resolve(self.settings.model)
        prove(self.settings.sandbox.kind)

    def choose(self, path: str, *, to_work_in: bool = True) -> Path:
        """A new tab opens in the latest folder that was chosen to work in."""
        if "\0" in path or not path.strip():
            raise UserError("That is not a folder's path: type one, or pick one from the list.")
        folder = checked_source(Path(path))
        self.folders = list(dict.fromkeys([str(folder), *self.folders] if to_work_in else [*self.folders, str(folder)]))
        return folder

    def chosen(self, path: str) -> Path:
        """Files are shown and worked on only in a folder that the user has chosen."""
        if path not in self.folders:
            raise UserError(f"The folder {path} is not open: choose it first.")
        return Path(path)

    def close(self) -> None:
        self.watches.close()
        self.tickets.close()
