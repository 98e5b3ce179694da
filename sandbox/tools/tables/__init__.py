"""Tables as people save them, for throwaway scripts and the folder survey. Runs inside the sandbox."""

from .habits import allow_old_pandas
from .logs import read_log
from .naming import with_columns
from .reader import ALL_SHEETS, Layout, read_table
from .routing import faithful_pandas
from .several import read_tables
from .source import TableError
from .writer import write_table

__all__ = [
    "ALL_SHEETS",
    "Layout",
    "TableError",
    "allow_old_pandas",
    "faithful_pandas",
    "read_log",
    "read_table",
    "read_tables",
    "with_columns",
    "write_table",
]
