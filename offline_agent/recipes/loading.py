"""Finding and reading recipes. A mistake is refused with its place in the file."""

import difflib
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from offline_agent.commands.text import RefusedError, TextFile
from offline_agent.errors import UserError
from offline_agent.folders import home_dir
from offline_agent.recipes.checking import check
from offline_agent.recipes.format import VERSION, ForEach, MistakeError, Parameter, Recipe, Step
from offline_agent.units import MIB, format_size

SHIPPED = Path(__file__).parent / "shipped"
_NAME = re.compile(r"\w[\w-]{0,79}")
_MAX_SIZE = 4 * MIB


@dataclass(frozen=True)
class RecipeFile:
    path: Path
    text: str
    recipe: Recipe

    @property
    def name(self) -> str:
        return self.path.stem

    def refusal(self, mistake: MistakeError) -> UserError:
        return _refusal(self.path, self.text, str(mistake), mistake.place)


def own_path(name: str) -> Path:
    """Where the user's recipe of this name is kept."""
    if not _NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot be a recipe's name: use letters, digits, - and _.")
    return home_dir() / "recipes" / f"{name}.toml"


def known_recipes() -> dict[str, Path]:
    """The user's own hide shipped ones of the same name."""
    paths = [*SHIPPED.glob("*.toml"), *(home_dir() / "recipes").glob("*.toml")]
    return dict(sorted({path.stem: path for path in paths}.items()))


def load_recipe(name_or_file: str | Path) -> RecipeFile:
    path = known_recipes().get(str(name_or_file)) or Path(name_or_file)
    return parse(path.resolve(), read_source(path))


def read_source(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_SIZE + 1)
        if len(data) > _MAX_SIZE:
            raise UserError(f"{path} is larger than {format_size(_MAX_SIZE)}, the most for a recipe: give a recipe.")
        return TextFile.decode(data).text
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        close = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(str(path), known_recipes(), 1))
        raise UserError(f"There is no recipe {path}: `offline-agent recipe list` shows them.{close}") from None
    except OSError as error:
        raise UserError(f"Cannot read {path} ({error.strerror}): check its name and permissions.") from error
    except RefusedError:
        raise UserError(f"{path} is not text: give a recipe's TOML file.") from None


def parse(path: Path, text: str) -> RecipeFile:
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise UserError(f"{path} is a recipe of version {version}, from a newer offline-agent: upgrade this one.")
    try:
        return RecipeFile(path, text, validated(table))
    except MistakeError as mistake:
        raise _refusal(path, text, str(mistake), mistake.place) from None


def validated(table: dict[str, object]) -> Recipe:
    """Raises MistakeError for the first thing that is wrong."""
    try:
        recipe = Recipe.model_validate(table)
    except ValidationError as error:
        message, place = _explained(error)
        raise MistakeError(message, *place) from None
    check(recipe)
    return recipe


def _explained(error: ValidationError) -> tuple[str, Sequence[str]]:
    # A misspelt key also makes the right one missing, and the spelling is what helps.
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    place = [key for key in problem["loc"] if isinstance(key, str)]
    cause = problem.get("ctx", {}).get("error")
    match problem["type"]:
        case "extra_forbidden":
            table = {1: Recipe, 3: Step if place[0] == "steps" else Parameter}.get(len(place), ForEach)
            keys = [field.alias or name for name, field in table.model_fields.items()]
            close = difflib.get_close_matches(place[-1], keys, 1)
            return f"unknown key: {f'did you mean {close[0]}?' if close else 'use ' + ', '.join(keys)}", place
        case "missing" if place == ["version"]:
            return f"this is missing: start the file with version = {VERSION}", place
        case "missing" | "too_short" | "dict_type" if place == ["steps"]:
            return "give each step a table of its own, as [steps.NAME]", place
        case "string_pattern_mismatch":
            return "this is empty: fill it in or remove it", place
        case "model_type" | "dict_type":
            return "this should be a table of keys", place
        case "value_error":
            return str(cause), [*place, *getattr(cause, "place", ())]
    return problem["msg"].replace("Input", "this"), place


def _refusal(path: Path, text: str, message: str, place: Sequence[str]) -> UserError:
    end = "" if message.endswith("?") else "."
    return UserError(f"{path}, line {_line_of(text, place)}, {'.'.join(place)}: {message}{end}")


def _line_of(text: str, place: Sequence[str]) -> int:
    """The first line that names the most of these keys. No TOML library tells."""
    # The lines of a script are not keys.
    text = re.sub(r"'''.*?'''|\"\"\".*?\"\"\"", lambda script: "\n" * script[0].count("\n"), text, flags=re.DOTALL)
    table: list[str] = []
    best = (0, -1)
    for number, line in enumerate(text.split("\n"), 1):
        if named := re.match(r"\s*(\[*)([^=\[\]#]+)[=\]]", line):
            keys = [key.strip(" \t\"'") for key in named[2].split(".")]
            table, keys = (keys, keys) if named[1] else (table, table + keys)
            if keys[: len(place)] == list(place[: len(keys)]):
                best = max(best, (min(len(keys), len(place)), -number))
    return -best[1]
