"""The models in models/catalog.toml, and their settings."""

import functools
import re
import tomllib
from dataclasses import dataclass, field
from typing import Literal

from offline_agent.errors import UserError
from offline_agent.folders import bundled

DEFAULT_MODEL = "smollm3-3b"
_VERSION = 1


@dataclass(frozen=True)
class Profile:
    """How the agent drives one model. The defaults suit a 3B model on a CPU, and a stronger one loosens them."""

    loop: Literal["guided", "open"] = "guided"
    context: int = 4096
    temperature: float = 0.7
    system_suffix: str = ""
    reply_scale: float = 1.0  # multiplies the most tokens that each kind of reply may have
    survey_characters: int = 3200  # of what a prompt shows of the files
    recall_tokens: int = 160
    examples: bool = True  # whether the fixed prompts have worked examples


@dataclass(frozen=True)
class CatalogModel:
    name: str
    description: str
    licence: str
    quantization: str
    size: int
    measured: bool
    repository: str
    file: str
    original: str | None = None
    profile: Profile = field(default_factory=Profile)
    profile_for: str | None = None


@functools.cache
def entries() -> dict[str, CatalogModel]:
    path = bundled("models") / "catalog.toml"
    catalog = tomllib.loads(path.read_text(encoding="utf-8"))
    if catalog["version"] > _VERSION:
        raise UserError(f"{path} is from a newer offline-agent: upgrade this one.")
    return {
        name: CatalogModel(name=name, **(keys | {"profile": Profile(**keys.get("profile", {}))}))
        for name, keys in catalog["models"].items()
    }


def profile_named(name: str) -> Profile:
    """The profile of a server's model, of which only the name is known, as in SmolLM3-Q4_K_M.gguf or qwen3:4b."""

    def bare(text: str) -> str:
        return re.sub(r"[^a-z0-9.]", "", text.lower())

    known = (entry for entry in entries().values() if bare(entry.profile_for or entry.name) in bare(name))
    return next((entry.profile for entry in known), Profile())


def architecture_profile(architecture: str) -> Profile:
    """The profile of a GGUF that did not come from the catalog."""
    return next((entry.profile for entry in entries().values() if entry.profile_for == architecture), Profile())
