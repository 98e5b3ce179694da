"""One goal or recipe over many folders, here or on a cluster."""

from offline_agent.batches.batch import Batch, distinct_folders
from offline_agent.batches.ledger import FolderOutcome, open_ledger
from offline_agent.batches.work import Work

__all__ = ["Batch", "FolderOutcome", "Work", "distinct_folders", "open_ledger"]
