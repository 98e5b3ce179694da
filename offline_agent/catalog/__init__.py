"""Finding, downloading, converting and verifying models. Only `pull` uses the network."""

from offline_agent.catalog.elsewhere import name_from
from offline_agent.catalog.entries import DEFAULT_MODEL, Profile, profile_named
from offline_agent.catalog.fetch import pull
from offline_agent.catalog.header import Header, part_paths
from offline_agent.catalog.progress import Progress
from offline_agent.catalog.store import Listing, ModelFile, add, alternatives, list_held, list_models, remove, resolve

__all__ = [
    "DEFAULT_MODEL",
    "Header",
    "Listing",
    "ModelFile",
    "Profile",
    "Progress",
    "add",
    "alternatives",
    "list_held",
    "list_models",
    "name_from",
    "part_paths",
    "profile_named",
    "pull",
    "remove",
    "resolve",
]
