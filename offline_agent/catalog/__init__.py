"""Finding, downloading, converting and verifying models. Only `pull` uses the network."""

from offline_agent.catalog.entries import DEFAULT_MODEL, Profile
from offline_agent.catalog.fetch import pull
from offline_agent.catalog.header import Header, part_paths
from offline_agent.catalog.progress import Progress
from offline_agent.catalog.store import Listing, ModelFile, add, list_models, name_from, remove, resolve

__all__ = [
    "DEFAULT_MODEL",
    "Header",
    "Listing",
    "ModelFile",
    "Profile",
    "Progress",
    "add",
    "list_models",
    "name_from",
    "part_paths",
    "pull",
    "remove",
    "resolve",
]
