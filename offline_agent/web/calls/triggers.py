"""Recipes that run by themselves: when files arrive, and on a schedule."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.recipes import timers
from offline_agent.recipes.running import bound
from offline_agent.recipes.schedules import Period, schedule_of
from offline_agent.web.calls.recipes import source
from offline_agent.web.desk import Desk
from offline_agent.web.shelf import Shelf
from offline_agent.web.tickets import Wish, recipe_of


class _Scheduled(BaseModel):
    name: str
    folder: str
    every: Period
    at: str
    unit: str
    keeper: Literal["systemd", "cron"]


def active(desk: Desk) -> dict[str, Any]:
    watches = [
        {"id": id, "name": one.wish.text, "folder": one.wish.folder, "last_run": one.last_run, "problem": one.problem}
        for id, one in list(desk.watches.by_id.items())
    ]
    return {"watches": watches, "schedules": [{"id": id} | vars(one) for id, one in _schedules().read().items()]}


def watch(desk: Desk, folder: str, name: str, parameters: dict[str, str]) -> None:
    desk.watches.add(_wish(desk, folder, name, parameters))


def unwatch(desk: Desk, id: str) -> None:
    desk.watches.remove(id)


def schedule(desk: Desk, folder: str, name: str, parameters: dict[str, str], every: Period, at: str) -> None:
    bound(recipe_of(_wish(desk, folder, name, parameters)), parameters)
    shelf, pairs = _schedules(), [f"{key}={value}" for key, value in parameters.items()]
    if any((one.name, one.folder) == (name, folder) for one in shelf.read().values()):
        raise UserError(f"{name} has a schedule for this folder already: switch that off first.")
    planned = schedule_of(timers.label(name, folder), name, Path(folder), pairs, every, at)
    keeper = timers.switch_on(planned)
    shelf.put(_Scheduled(name=name, folder=folder, every=every, at=at, unit=planned.unit, keeper=keeper))
    shelf.close()


def unschedule(desk: Desk, id: str) -> None:
    if one := _schedules().read().get(id):
        timers.switch_off(one.unit, one.keeper)
        _schedules().remove(id)


def _wish(desk: Desk, folder: str, name: str, parameters: dict[str, str]) -> Wish:
    desk.chosen(folder)
    return Wish(
        kind="recipe", folder=folder, text=name, recipe=source(desk, name), parameters=parameters, by_watch=True
    )


def _schedules() -> Shelf[_Scheduled]:
    return Shelf(home_dir() / "ui" / "schedules", _Scheduled)
