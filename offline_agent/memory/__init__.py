"""Facts, experience and passages of documents, and the recall of those that bear on a query.

`search`, `files` and `calibration` load numpy, FAISS and a tokenizer, so they are imported where they are used.
"""

from offline_agent.memory.entries import GLOBAL, KINDS, Entry, Kind, fact, scope_of, storable
from offline_agent.memory.health import probe
from offline_agent.memory.library import index_documents, is_stale
from offline_agent.memory.models import fetch_models, models_folder
from offline_agent.memory.selection import Hit, select
from offline_agent.memory.store import Store, open_store, scratch_store, taught_by
from offline_agent.memory.words import coverage

__all__ = [
    "GLOBAL",
    "KINDS",
    "Entry",
    "Hit",
    "Kind",
    "Store",
    "coverage",
    "fact",
    "fetch_models",
    "index_documents",
    "is_stale",
    "models_folder",
    "open_store",
    "probe",
    "scope_of",
    "scratch_store",
    "select",
    "storable",
    "taught_by",
]
