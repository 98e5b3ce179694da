"""Tables as people save them, for throwaway scripts and the folder survey. Runs inside the sandbox."""

from .logs import read_log
from .naming import with_columns
from .reader import Layout, describe, read_table
from .source import TableError
from .writer import write_table

__all__ = ["Layout", "TableError", "describe", "read_log", "read_table", "with_columns", "write_table"]
