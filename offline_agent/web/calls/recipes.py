"""Listing, editing, saving and running recipes."""

from pathlib import Path
from typing import Any

from offline_agent.errors import UserError
from offline_agent.recipes import editing, loading, saving, writing
from offline_agent.runs.store import RunStore
from offline_agent.web.desk import Desk
from offline_agent.web.tickets import Wish


def known(desk: Desk) -> list[dict[str, Any]]:
    listed = []
    for name, path in loading.known_recipes().items():
        line: dict[str, Any] = {"name": name, "shipped": path.parent == loading.SHIPPED}
        try:
            recipe = loading.load_recipe(path).recipe
        except UserError as error:
            listed.append(line | {"problem": str(error)})
        else:
            about = recipe.model_dump(mode="json", include={"description", "parameters"})
            listed.append(line | about | {"needs_model": recipe.needs_model, "steps": len(recipe.steps)})
    return listed


def source(desk: Desk, name: str) -> str:
    return loading.read_source(_path(name))


def edit(desk: Desk, text: str, edits: tuple[editing.Edit, ...] = ()) -> editing.Draft:
    """The canvas holds nothing but the file's text, so what it does not show cannot be lost."""
    return editing.draft(editing.edited(text, edits))


def save(desk: Desk, name: str, text: str, replaces: str | None = None) -> None:
    """`replaces` is the text that was opened. A file that says something else by now is not overwritten."""
    path = loading.own_path(name)
    loading.parse(path, text)
    if path.exists() and loading.read_source(path) not in (replaces, text):
        raise UserError(f"A different recipe is saved as {name}: choose another name, or open that one.")
    writing.write(path, text)


def save_run(desk: Desk, run: str, name: str) -> list[str]:
    saved = saving.from_run(RunStore().find(run).history())
    save(desk, name, saved.text)
    return saved.notes


def delete(desk: Desk, name: str) -> None:
    if (path := _path(name)).parent == loading.SHIPPED:
        raise UserError(f"{name} comes with offline-agent, so it stays.")
    path.unlink()


def run(desk: Desk, folder: str, name: str, parameters: dict[str, str], text: str | None = None) -> str:
    """With `text`, a draft that need not be saved."""
    desk.chosen(folder)
    loading.own_path(name)
    recipe = source(desk, name) if text is None else text
    return desk.tickets.add(Wish(kind="recipe", folder=folder, text=name, recipe=recipe, parameters=parameters)).id


def _path(name: str) -> Path:
    """By name only: the page may not have just any file read."""
    if not (path := loading.known_recipes().get(name)):
        raise UserError(f"There is no recipe {name}: pick one under Recipes.")
    return path
