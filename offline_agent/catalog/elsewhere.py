"""The GGUF files that other programs already hold. They are used where they lie."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

OLLAMA = "Ollama"
_OLLAMA_WEIGHTS = "application/vnd.ollama.image.model"
_OLLAMA_SERVICE = Path("/usr/share/ollama/.ollama/models")
_LATER_PART = re.compile(r".*-(?!00001)\d{5}-of-\d{5}\.gguf")


@dataclass(frozen=True)
class HeldFile:
    holder: str
    path: Path


def held_files() -> dict[str, HeldFile]:
    """By name, in lower case. Where two programs use one name, the first has it."""
    found: dict[str, HeldFile] = {}
    for name, path in _ollama():
        found.setdefault(name.lower(), HeldFile(OLLAMA, path))
    for holder, folder, pattern in _folders():
        for path in sorted(folder.glob(pattern)):
            if not (path.name.lower().startswith("mmproj") or _LATER_PART.fullmatch(path.name)):
                found.setdefault(name_from(path), HeldFile(holder, path))
    return found


def name_from(path: Path) -> str:
    stem = re.sub(r"(-\d{5}-of-\d{5})?\.gguf$", "", path.name.lower())
    return re.sub(r"[^a-z0-9._+]+", "-", stem).strip("-._+")


def is_ollamas(path: Path) -> bool:
    return path.parent.name == "blobs" and path.name.startswith("sha256-")


def use_in_ollama(name: str = "NAME") -> str:
    """Ollama keeps templates beside the weights, in a language of its own, so it can run files that we cannot."""
    return f"if Ollama runs it, use it there, with --model 'http://localhost:11434#{name}'"


def _ollama() -> Iterator[tuple[str, Path]]:
    """A manifest lies at HOST/OWNER/MODEL/TAG, and names its weights by their digest."""
    given = os.environ.get("OLLAMA_MODELS")
    for store in [Path(given)] if given else [Path.home() / ".ollama" / "models", _OLLAMA_SERVICE]:
        with suppress(OSError):
            for manifest in sorted(store.glob("manifests/*/*/*/*")):
                *where, tag = manifest.parts[-4:]
                name = "/".join(where).removeprefix("registry.ollama.ai/").removeprefix("library/")
                with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                    layers = json.loads(manifest.read_bytes())["layers"]
                    digest = [layer["digest"] for layer in layers if layer["mediaType"] == _OLLAMA_WEIGHTS][0]  # noqa: RUF015
                    yield f"{name}:{tag}", store / "blobs" / Path(digest.replace(":", "-")).name


def _folders() -> Iterator[tuple[str, Path, str]]:
    home = Path.home()
    for root in (home / ".lmstudio", home / ".cache" / "lm-studio"):
        models = root / "models"
        with suppress(OSError, ValueError, LookupError, TypeError):
            models = Path(json.loads((root / "settings.json").read_bytes())["downloadsFolder"])
        yield "LM Studio", models, "*/*/*.gguf"
    caches = Path(os.environ.get("XDG_CACHE_HOME") or home / ".cache")
    hub = os.environ.get("HF_HUB_CACHE") or Path(os.environ.get("HF_HOME") or caches / "huggingface", "hub")
    yield "the Hugging Face cache", Path(hub).expanduser(), "models--*/snapshots/*/**/*.gguf"
