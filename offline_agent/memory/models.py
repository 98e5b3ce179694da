"""Where the embedder and the reranker lie, and fetching them. Nothing else in the memory uses the network."""

import json
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from offline_agent.catalog import Progress
from offline_agent.errors import UserError
from offline_agent.folders import models_dir

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_REQUIRED = ("config.json", "tokenizer.json", "model.safetensors")
_OPTIONAL = ("tokenizer_config.json", "special_tokens_map.json", "sentence_bert_config.json")


@dataclass(frozen=True)
class Fetched:
    name: str
    licence: str
    path: Path


def models_folder() -> Path:
    return models_dir() / "embedders"


def locate(name: str) -> Path:
    """The folder of a fetched repository, or the one at an absolute path."""
    if os.path.isabs(name):
        folder, fix = Path(name), "put a sentence-transformers model there, or see `offline-agent memory embedder`"
    else:
        option = "" if name in (DEFAULT_EMBEDDER, RERANKER) else f" --embedder {name}"
        folder, fix = _folder_of(name), f"run `offline-agent setup{option}`"
    if absent := [file for file in _required(name) if not (folder / file).is_file()]:
        role = "reranker" if name == RERANKER else "embedder"
        raise UserError(f"The {role} {name} is not on this machine (no {folder / absent[0]}): {fix}.")
    return folder


def fetch_models(progress: Progress, embedder: str | None = None) -> list[Fetched]:
    """Nothing is written or requested for a model that is there."""
    fetched = []
    for name in (embedder or DEFAULT_EMBEDDER, RERANKER):
        folder = _folder_of(name)
        if not all((folder / file).is_file() for file in _required(name)):
            try:
                _fetch(name, folder, progress)
            except (PermissionError, NotADirectoryError) as error:
                raise UserError(
                    f"Cannot put {name} in {models_folder()} ({error.strerror}): set OFFLINE_AGENT_MODELS to a "
                    "folder that you can write to."
                ) from error
        fetched.append(Fetched(name, "Apache-2.0" if name in (DEFAULT_EMBEDDER, RERANKER) else "NOASSERTION", folder))
    return fetched


def _folder_of(name: str) -> Path:
    if not _REPOSITORY.fullmatch(name):
        raise UserError(f"{name!r} is not an embedder's name: give one like {DEFAULT_EMBEDDER}.")
    return models_folder() / name.replace("/", "--")


def _required(name: str) -> tuple[str, ...]:
    return _REQUIRED if name == RERANKER else ("modules.json", *_REQUIRED)


def _fetch(name: str, folder: Path, progress: Progress) -> None:
    from offline_agent.catalog import hub

    draft = folder.with_name(f"{folder.name}.partial")

    def get(file: str) -> Path | None:
        if not (remote := hub.find(name, file)):
            return None
        (draft / file).parent.mkdir(parents=True, exist_ok=True)
        return hub.download(remote, draft, progress)

    for file in _required(name):
        if not get(file):
            raise UserError(f"{hub.host()} has no {file} for {name}: check the name, HF_TOKEN and HF_ENDPOINT.")
    for file in _OPTIONAL:
        get(file)
    for module in [] if name == RERANKER else json.loads((draft / "modules.json").read_bytes()):
        if re.fullmatch(r"\w+", module["path"]) and get(f"{module['path']}/config.json") and "Dense" in module["type"]:
            get(f"{module['path']}/model.safetensors")
    shutil.rmtree(folder, ignore_errors=True)
    draft.replace(folder)
