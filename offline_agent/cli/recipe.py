"""`offline-agent recipe`."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from offline_agent.cli import options
from offline_agent.cli.jobs import JobOptions, ModelOptions, conclude, own_commands
from offline_agent.cli.options import shared
from offline_agent.cli.terminal import out, plain, print_json, say
from offline_agent.errors import UserError
from offline_agent.units import parse_duration

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Save work that has worked, and repeat it.")

Source = Annotated[str, Argument(metavar="NAME_OR_FILE", help="A name from `recipe list`, or a TOML file.")]
Parameters = Annotated[
    list[str] | None, Option("--param", "-p", metavar="NAME=VALUE", help="A parameter of the recipe. Repeatable.")
]


@app.command()
def save(
    run: options.Run,
    name: Annotated[str, Argument(metavar="NAME", help="A name for it, or the path of a .toml file to write.")],
    force: Annotated[bool, Option("--force", help="Replace a recipe of that name.")] = False,
) -> None:
    """Turn the commands of a run that worked into a recipe, and print its path."""
    from offline_agent.cli.stored import open_store
    from offline_agent.recipes import loading, saving, writing

    path = Path(name).absolute() if name.endswith(".toml") else loading.own_path(name)
    if path.exists() and not force:
        raise UserError(f"There is a recipe {name} already: choose another name, or replace it with --force.")
    saved = saving.from_run(open_store().find(run).history())
    recipe = loading.parse(path, saved.text).recipe
    writing.write(path, saved.text)
    for note in saved.notes:
        say(note, "yellow")
    out.print(plain(str(path)))
    files = "".join(f" [-p {key}={parameter.default}]" for key, parameter in recipe.parameters.items())
    model = "It needs the model" if recipe.needs_model else "It needs no model"
    say(f"Saved. {model}. To run it: offline-agent recipe run {name} -w FOLDER{files}")


@app.command("run")
@shared(JobOptions, ModelOptions)
def run_recipe(
    given: JobOptions,
    engine: ModelOptions,
    source: Source,
    parameters: Parameters = None,
    repair: Annotated[bool, Option("--repair", help="Let the model mend a script that fails.")] = False,
    watch: Annotated[bool, Option("--watch", help="Keep running it, whenever files arrive.")] = False,
    settle: Annotated[str, Option(metavar="TIME", help="With --watch: how long files must stay unchanged.")] = "2s",
) -> None:
    """Run a recipe on a folder, with the same sandbox, check, diff and undo as `run`."""
    from offline_agent.cli.recipe_runs import run_once, watch_folder
    from offline_agent.recipes.loading import load_recipe
    from offline_agent.recipes.running import prepared

    file, values = load_recipe(source), by_name(parameters)
    job = engine.added_to(given.job((), default_steps=None))
    # They take time to start, and a script cannot call them.
    wants_own = any(step.goal or step.command for step in file.recipe.steps.values())
    with own_commands() if wants_own else nullcontext(()) as own:
        job = replace(job, commands=own)
        prepared(file, values, job)
        if not watch:
            conclude(run_once(file, values, job, repair, given.as_json)[0], given.as_json)
        watch_folder(file, values, job, repair, given.as_json, parse_duration(settle))


@app.command("list")
def list_recipes(as_json: options.AsJson = False) -> None:
    """List your recipes and the shipped ones, with their parameters and files."""
    from offline_agent.recipes.loading import SHIPPED, known_recipes, load_recipe

    rows = []
    for name, path in known_recipes().items():
        try:
            recipe = load_recipe(path).recipe
        except UserError as error:
            say(str(error), "yellow")
            continue
        about = recipe.model_dump(mode="json", include={"description", "parameters"})
        origin = {"path": str(path), "shipped": path.parent == SHIPPED}
        rows.append({"name": name, **about, "needs_model": recipe.needs_model, **origin})
        if not as_json:
            out.print(plain(name, "bold") + plain(f"  {recipe.description}{' (uses the model)' * recipe.needs_model}"))
            for key, parameter in recipe.parameters.items():
                value = parameter.type.upper() if parameter.default is None else parameter.default
                out.print(plain(f"    -p {key}={value}  ") + plain(parameter.description, "dim"))
            out.print(plain(f"    {path}", "dim"))
    if as_json:
        print_json(rows)


@app.command(context_settings={"allow_extra_args": True})
def schedule(
    context: typer.Context,
    source: Source,
    workspace: options.Workspace = None,
    parameters: Parameters = None,
    every: Annotated[Literal["hour", "day", "weekday", "week", "month"], Option(help="How often.")] = "day",
    at: Annotated[str, Option(metavar="HH:MM", help="A week starts on Monday, and a month on the 1st.")] = "06:00",
    cron: Annotated[bool, Option("--cron", help="A cron line, in place of systemd's two files.")] = False,
) -> None:
    """Print a systemd timer or a cron line that runs a recipe and applies it. Options after -- go to `recipe run`."""
    from offline_agent.recipes.loading import known_recipes, load_recipe
    from offline_agent.recipes.running import bound
    from offline_agent.recipes.schedules import schedule_of
    from offline_agent.workspace import checked_source

    file = load_recipe(source)
    bound(file, by_name(parameters))
    recipe, folder = source if source in known_recipes() else str(file.path), checked_source(workspace or Path())
    planned = schedule_of(file.name, recipe, folder, parameters or (), every, at, context.args)
    if cron:
        print(planned.cron_line())
        say("Add that line with `crontab -e`.", "dim")
    else:
        print("\n\n".join(f"# ~/.config/systemd/user/{name}\n{text}" for name, text in planned.units().items()))
        say(f"Save those two files, then: systemctl --user enable --now {planned.unit}.timer", "dim")


def by_name(pairs: list[str] | None) -> dict[str, str]:
    if bad := [pair for pair in pairs or () if "=" not in pair]:
        raise UserError(f"{bad[0]!r} has no value: write a parameter as -p NAME=VALUE.")
    return {name.strip(): value for name, _, value in (pair.partition("=") for pair in pairs or ())}
