"""The models on this machine: resolving a name or a path, listing, adding and removing."""

import difflib
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from offline_agent.catalog import records
from offline_agent.catalog.elsewhere import OLLAMA, HeldFile, held_files, name_from, use_in_ollama
from offline_agent.catalog.entries import DEFAULT_MODEL, Profile, architecture_profile, entries
from offline_agent.catalog.header import BadModelError, Header, Inspection, NotForChatError, inspect
from offline_agent.errors import UserError
from offline_agent.folders import models_dir

_HOST_AND_PORT = re.compile(r"[\w.-]+:\d{4,5}([/#].*)?")
_NAMES_SHOWN = 3


@dataclass(frozen=True)
class ModelFile:
    name: str
    path: Path
    size: int
    fingerprint: str
    """A digest of the header and samples of the weights: the same for a copy, and quick to take."""
    header: Header
    profile: Profile


@dataclass(frozen=True)
class Listing:
    name: str
    status: Literal["ready", "not pulled", "unusable"]
    default: bool
    description: str
    licence: str | None
    measured: bool
    size: int | None
    path: str | None = None
    sha256: str | None = None
    problem: str | None = None


def resolve(name_or_path: str | None) -> ModelFile:
    """The model to run, checked to be a whole chat GGUF. None means the default."""
    wanted = DEFAULT_MODEL if name_or_path is None else name_or_path
    if wanted.lower() in _known_names():
        if name_or_path is None and _location(wanted) is None:
            raise UserError(f"The model {wanted} is not in {models_dir()}: run `offline-agent setup`.{alternatives()}")
        return _by_name(wanted.lower())
    held = {} if os.path.isfile(wanted) else held_files()
    if other := _held_as(wanted, held):
        try:
            return _model_file(wanted.lower(), inspect(other.path))
        except BadModelError as error:
            raise UserError(_held_problem(wanted, other, error)) from error
    if _HOST_AND_PORT.fullmatch(wanted) and not os.path.exists(wanted):
        raise UserError(f"There is no model named {wanted!r}: for a server, write http://{wanted}.")
    if "/" in wanted or wanted.lower().endswith(".gguf") or os.path.isfile(wanted):
        found = _by_path(Path(wanted))
        return _model_file(found.path.stem, found)
    raise unknown_name(wanted, [*_known_names(), *held])


def unknown_name(name: str, known: list[str]) -> UserError:
    nearest = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.5)
    hint = f"did you mean {nearest[0]}? " if nearest else ""
    return UserError(f"There is no model named {name!r}: {hint}`offline-agent models list` shows them all.")


def list_models() -> list[Listing]:
    """The catalog's models, then the added ones."""
    return [_listing(name) for name in _known_names()]


def list_held() -> list[Listing]:
    """The chat models that Ollama, LM Studio and the Hugging Face cache hold."""
    listed, taken = [], _known_names()
    for name, held in held_files().items():
        if name not in taken:
            with suppress(NotForChatError):
                listed.append(_held_listing(name, held))
    return listed


def alternatives() -> str:
    """A sentence, after a space, for someone who lacks the default model but has others. Otherwise it is empty."""
    ready = [one for one in (*list_models(), *list_held()) if one.status == "ready"]
    names = [one.name for one in sorted(ready, key=lambda one: one.size or 0, reverse=True)]
    if not names or DEFAULT_MODEL in names:
        return ""
    more = ", or another from `offline-agent models list`" * (len(names) > _NAMES_SHOWN)
    return f" With no download, --model can take {', '.join(names[:_NAMES_SHOWN])}{more}."


def add(path: Path, name: str | None = None) -> ModelFile:
    """Give a name to a GGUF of the user's, which stays where it is."""
    found = _by_path(path)
    name = name_from(found.path) if name is None else name.lower()
    if not records.NAME.fullmatch(name) or name.endswith(".gguf"):
        raise UserError(
            f"{name!r} cannot name a model: give --name up to 100 letters, digits, dots and hyphens, without .gguf."
        )
    with records.changing(name):
        current = _location(name)
        if current is not None and os.path.exists(current) and current != found.path:
            raise UserError(
                f"There is already a model named {name}: choose another with --name, "
                f"or run `offline-agent models remove {name}` first."
            )
        records.write_record(name, records.ModelRecord(added_path=str(found.path)))
    return _model_file(name, found)


def remove(name: str) -> Path | None:
    """Delete a pulled or half-pulled model, or forget an added one and return its file, which is kept."""
    name = name.lower()
    if name not in _known_names():
        if other := _held_as(name, held_files()):
            raise UserError(f"{name} belongs to {other.holder}, and is only read here: remove it there.")
        raise unknown_name(name, _known_names())
    traces = (records.record_path(name), records.pulled_path(name), records.partial_dir(name))
    if not any(map(os.path.lexists, traces)):
        raise UserError(f"{name} is not on this machine: `offline-agent models list` shows what is.")
    with records.changing(name):
        kept = _added_path(name)
        if kept is None:
            refuse_if_added(name)
            records.pulled_path(name).unlink(missing_ok=True)
        records.record_path(name).unlink(missing_ok=True)
        shutil.rmtree(records.partial_dir(name), ignore_errors=True)
    return kept


def refuse_if_added(name: str) -> None:
    """Stop before deleting or replacing NAME.gguf in the models folder, if the user added that file."""
    for other in records.recorded_names():
        added = _added_path(other)
        if added and os.path.realpath(added) == os.path.realpath(records.pulled_path(name)):
            raise UserError(
                f"{added} was added by its path as {other}: run `offline-agent models remove {other}` first."
            )


def _known_names() -> list[str]:
    return list(dict.fromkeys([*entries(), *records.recorded_names()]))


def _held_as(name: str, held: dict[str, HeldFile]) -> HeldFile | None:
    return held.get(name.lower()) or held.get(f"{name.lower()}:latest")


def _held_listing(name: str, held: HeldFile) -> Listing:
    about = f"In {held.holder}"
    try:
        found = inspect(held.path)
    except NotForChatError:
        raise
    except BadModelError as error:
        problem = _held_problem(name, held, error)
        return Listing(name, "unusable", False, about, None, False, None, str(held.path), problem=problem)
    return Listing(name, "ready", False, about, None, False, found.size, str(found.path))


def _held_problem(name: str, held: HeldFile, error: BadModelError) -> str:
    if held.holder != OLLAMA or isinstance(error, NotForChatError):
        return str(error)
    cause = error.cause.replace(str(held.path), f"Ollama's file for {name}")
    return f"{cause}: {use_in_ollama(name)}."


def _added_path(name: str) -> Path | None:
    record = records.read_record(name)
    return Path(record.added_path) if record and record.added_path else None


def _location(name: str) -> Path | None:
    pulled = records.pulled_path(name)
    return _added_path(name) or (pulled if name in entries() and os.path.lexists(pulled) else None)


def _by_name(name: str) -> ModelFile:
    pull = f"run `offline-agent models pull {name}`"
    if (path := _location(name)) is None:
        raise UserError(f"The model {name} is not in {models_dir()}: {pull}.")
    added = _added_path(name) is not None
    try:
        found = inspect(path)
    except BadModelError as error:
        fix = f"restore it, or run `offline-agent models remove {name}`" if added else pull
        raise UserError(f"{error.cause}: {fix}.") from error
    return _model_file(name, found, None if added else entries()[name].profile)


def _by_path(path: Path) -> Inspection:
    try:
        # Links are not followed: in a hub cache, only the links have the names that tie split parts together.
        return inspect(Path(os.path.expanduser(path)).absolute())
    except BadModelError as error:
        raise UserError(str(error)) from error


def _model_file(name: str, found: Inspection, profile: Profile | None = None) -> ModelFile:
    profile = profile or architecture_profile(found.header.architecture)
    return ModelFile(name, found.path, found.size, found.fingerprint, found.header, profile)


def _listing(name: str) -> Listing:
    record, model, problem = records.ModelRecord(), None, None
    try:
        record = records.read_record(name) or record
        model = _by_name(name) if _location(name) else None
    except UserError as error:
        problem = str(error)
    entry = None if record.added_path else entries().get(name)
    return Listing(
        name=name,
        status="ready" if model else "unusable" if problem else "not pulled",
        default=name == DEFAULT_MODEL,
        description=entry.description if entry else record.added_path or "",
        licence=entry.licence if entry else None,
        measured=entry.measured if entry else False,
        size=model.size if model else entry.size if entry else None,
        path=str(model.path) if model else record.added_path,
        sha256=record.sha256 if model else None,
        problem=problem,
    )
