"""Pulling a catalog model: the ready GGUF, or else one made from the publisher's safetensors.

The hub and the converter are imported where they are used, so that importing the catalog stays cheap.
"""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from offline_agent.catalog import records, store
from offline_agent.catalog.entries import CatalogModel, entries
from offline_agent.catalog.header import BadModelError, inspect
from offline_agent.catalog.progress import Progress, silent
from offline_agent.errors import UserError

_INDEX = "model.safetensors.index.json"
_REQUIRED = ("config.json", "tokenizer.json", "tokenizer_config.json")


def pull(name: str, progress: Progress = silent) -> store.ModelFile:
    """Put a catalog model in the models folder. For any model that is here already, nothing is written or requested."""
    if name.lower() not in entries():
        return store.resolve(name)
    name = name.lower()
    with suppress(UserError):
        return store.resolve(name)
    records.read_record(name)  # One from a newer version is refused, not replaced.
    with records.changing(name, progress):
        with suppress(UserError):
            return store.resolve(name)  # Another pull finished while this one waited.
        store.refuse_if_added(name)
        folder = records.partial_dir(name)
        folder.mkdir(exist_ok=True)
        try:
            _install(name, *_obtain(entries()[name], folder, progress))
            shutil.rmtree(folder)
        finally:
            with suppress(OSError):
                folder.rmdir()  # Only when there is nothing to resume from.
    return store.resolve(name)


def _obtain(entry: CatalogModel, folder: Path, progress: Progress) -> tuple[Path, records.ModelRecord]:
    from offline_agent.catalog import hub

    if ready := hub.find(entry.repository, entry.file):
        records.require_space(entry.name, ready.size or entry.size)
        path = hub.download(ready, folder, progress)
        sha256 = ready.checksum if ready.checksum and len(ready.checksum) == 64 else hub.sha256(path)
        source = f"{hub.host()}/{entry.repository}"
        return path, records.ModelRecord(source=source, sha256=sha256, verified=bool(ready.checksum))
    if entry.original is None:
        raise _refused(entry, entry.repository)
    return _build(entry, entry.original, folder, progress)


def _build(entry: CatalogModel, original: str, folder: Path, progress: Progress) -> tuple[Path, records.ModelRecord]:
    from offline_agent.catalog import hub
    from offline_agent.catalog.convert import convert
    from offline_agent.catalog.quantize import quantize

    index = hub.find(original, _INDEX)
    shards = _shards(hub.download(index, folder, progress)) if index else ["model.safetensors"]
    files = []
    for name in (*_REQUIRED, *shards):
        if not (remote := hub.find(original, name)):
            raise _refused(entry, f"{entry.repository} and {original}")
        files.append(remote)
    if template := hub.find(original, "chat_template.jinja"):
        files.append(template)

    unquantized, quantized = folder / "unquantized.gguf", folder / "quantized.gguf"
    # The peak is the originals beside their unquantized GGUF. Where sizes are not given, 16-bit weights are
    # at most four times their quantized size.
    weights = sum(file.size for file in files) if all(file.size for file in files) else 4 * entry.size
    records.require_space(entry.name, weights + (entry.size if unquantized.exists() else weights))
    if not unquantized.exists():
        paths = [hub.download(file, folder, progress) for file in files]
        draft = folder / "unquantized.part"
        convert(folder, draft, original.rpartition("/")[2], progress)
        _flush(draft)
        draft.replace(unquantized)
        for path in paths:
            path.unlink()
    quantize(unquantized, quantized, entry.quantization, progress)
    return quantized, records.ModelRecord(
        source=f"{hub.host()}/{original}",
        sha256=hub.sha256(quantized),
        converted=True,
        verified=all(file.checksum for file in files),
    )


def _shards(index: Path) -> list[str]:
    text = index.read_bytes()
    index.unlink()
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        names = sorted(set(json.loads(text)["weight_map"].values()))
        if names and all(name.endswith(".safetensors") and "/" not in name for name in names):
            return names
    raise UserError(f"The hub's {_INDEX} is not a list of weight files: set HF_ENDPOINT to another mirror.")


def _install(name: str, path: Path, record: records.ModelRecord) -> None:
    try:
        inspect(path)
    except BadModelError as error:
        path.unlink()
        cause = error.cause.replace(str(path), f"What {record.source} sent")
        raise UserError(f"{cause}: run this again, or set HF_ENDPOINT to another mirror.") from error
    _flush(path)
    records.write_record(name, record)
    path.replace(records.pulled_path(name))


def _flush(path: Path) -> None:
    """A file under its final name is trusted, so its bytes must reach the disk before the name does."""
    with path.open("rb") as file:
        os.fsync(file.fileno())


def _refused(entry: CatalogModel, repositories: str) -> UserError:
    from offline_agent.catalog import hub

    return UserError(
        f"{hub.host()} refused {repositories}: check HF_TOKEN and HF_ENDPOINT, or get {entry.file} "
        f"elsewhere and run `offline-agent models add PATH --name {entry.name}`."
    )
