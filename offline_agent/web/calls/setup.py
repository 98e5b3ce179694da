"""The first start: what `doctor` finds, and `setup`."""

from typing import Any

from offline_agent import catalog, memory, sandbox
from offline_agent.engine import is_server
from offline_agent.errors import UserError
from offline_agent.web.desk import Desk
from offline_agent.web.errands import Errand


def models(desk: Desk) -> dict[str, Any]:
    return {
        "in_use": desk.settings.model or catalog.DEFAULT_MODEL,
        "all": [*catalog.list_models(), *catalog.list_held()],
    }


def examine(desk: Desk) -> None:
    def work(errand: Errand) -> None:
        from offline_agent import doctor

        errand.progress("Trying each part")
        for finding in doctor.examine(desk.settings.model):
            errand.results.append(finding)

    def in_turn(errand: Errand) -> None:
        errand.progress("Waiting for the run at hand")
        desk.tickets.without_model(lambda: work(errand))

    desk.errands.start("doctor", in_turn)


def install(desk: Desk, system_packages: bool = False) -> None:
    def work(errand: Errand) -> None:
        errand.progress("Making the sandbox")
        ready = sandbox.install(desk.settings.sandbox.kind, confirm=lambda _: system_packages, say=errand.progress)
        errand.results.append(f"The {ready} sandbox is ready.")
        _fetch_model(desk.settings.model, errand)
        if not is_server(name := desk.settings.model):
            desk.tickets.without_model(lambda: _prepare(name, errand))
        try:
            memory.fetch_models(errand.progress, None)
        except UserError as error:
            errand.results.append(f"Runs will go on without memory. {error}")
        else:
            errand.results.append("The memory's models are ready.")
        desk.errands.forget("doctor")  # what it found missing is there now
        desk.errands.start("ready", desk.check_ready)

    desk.errands.start("setup", work)


def _prepare(name: str | None, errand: Errand) -> None:
    from offline_agent.agent.preparing import prepare

    if warning := prepare(name or catalog.DEFAULT_MODEL, errand.progress):
        errand.results.append(warning)


def _fetch_model(name: str | None, errand: Errand) -> None:
    if is_server(name):
        return
    try:
        model = catalog.resolve(name)
    except UserError:
        model = catalog.pull(name or catalog.DEFAULT_MODEL, errand.progress)
    errand.results.append(f"The model {model.name} is ready.")
