"""Sending pandas' own calls for reading and writing tables through ours. A small model writes those by habit."""

import codecs
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import pandas as pd

from . import numerals, reader
from .creating import Copy
from .habits import Method, allow_old_pandas
from .misfits import words_in
from .naming import as_frame
from .source import TableError
from .writer import save

# What the reader finds out by itself. With any other option, the script knows what it wants, and pandas gives it that.
_FOUND_OUT = {"sep", "delimiter", "encoding", "decimal", "thousands", "parse_dates", "low_memory", "engine"}
_keeps_spelling: list[bool] = []


def faithful_pandas(*, keep_spelling: bool = True) -> None:
    """For the rest of this process, `read_csv`, `read_excel`, `to_csv` and `to_excel` are as faithful as `read_table`
    and `write_table`, and `df.od == "OVRFLW"` finds the cells that were spelled so. It allows old pandas too."""
    if not _keeps_spelling:
        allow_old_pandas()
        for owner, name, wrapper in (
            (pd, "read_csv", _reading),
            (pd, "read_excel", _reading),
            (pd.DataFrame, "to_csv", _to_csv),
            (pd.DataFrame, "to_excel", _to_excel),
            (pd.Series, "to_csv", _series_to_csv),
            (pd.Series, "__eq__", _comparing(equal=True)),
            (pd.Series, "__ne__", _comparing(equal=False)),
        ):
            setattr(owner, name, wraps(getattr(owner, name))(wrapper(getattr(owner, name))))
    _keeps_spelling[:] = [keep_spelling]


def _reading(method: Method) -> Method:
    def read(*given: Any, **options: Any) -> Any:
        if len(given) == 2 and method.__name__ == "read_excel":
            options, given = options | {"sheet_name": given[-1]}, given[:1]
        sheet = options.get("sheet_name", 0)
        plain = options.keys() - {"sheet_name"} <= _FOUND_OUT and isinstance(sheet, str | int)
        if len(given) == 1 and isinstance(given[0], str | os.PathLike) and plain:
            try:
                return reader.read_table(given[0], options.get("sheet_name"))
            except TableError:
                pass  # Too large for us, perhaps. Otherwise pandas fails in its own words.
        return method(*given, **options)

    return read


def _is_file(target: Any, *suffixes: str) -> bool:
    return isinstance(target, str | Path) and os.fspath(target).lower().removesuffix(".gz").endswith(suffixes)


def _sources() -> list[reader.Table]:
    return list(reader.tables_read.values()) if _keeps_spelling[0] else []


def _to_csv(method: Method) -> Method:
    def to_csv(self: pd.DataFrame, path_or_buf: Any = None, **options: Any) -> Any:
        frame = self if options.get("columns") is None else self[list(options["columns"])]
        options.pop("columns", None)
        if options.get("index") is not False and not any(frame.index.names) and frame.index.dtype.kind != "i":
            frame = frame.reset_index()  # Its labels say something, as those that `describe` gives.
            options["index"] = False
        own = {key for key, value in options.items() if (key, value) not in (("header", True), ("mode", "w"))}
        if _is_file(path_or_buf, ".csv", ".tsv", ".xlsx") and own <= {"index", "sep", "encoding"}:
            encoding = options.get("encoding") and codecs.lookup(options["encoding"]).name
            how: dict[str, Any] = {
                "keep_spelling": _keeps_spelling[0],
                "separator": options.get("sep"),
                "encoding": encoding,
            }
            return save(as_frame(frame), Path(path_or_buf), **how)
        return method(_spelled(frame, options), path_or_buf, **options)

    return to_csv


def _series_to_csv(method: Method) -> Method:
    return lambda self, *given, **options: self.to_frame().to_csv(*given, **options)


def _spelled(frame: pd.DataFrame, options: dict[str, Any]) -> pd.DataFrame:
    """As text, apart from the columns that the options give a format for."""
    formatted = "f" * bool({"float_format", "decimal"} & options.keys()) + "M" * ("date_format" in options)
    texts = frame.copy(deep=False)
    for at, speller in enumerate(Copy.of(frame, _sources()).spellers()):
        if frame.dtypes.iloc[at].kind not in formatted:
            texts.isetitem(at, pd.Series([text or None for text in speller.safe_texts()], dtype=object).array)
    return texts


def _to_excel(method: Method) -> Method:
    def to_excel(self: pd.DataFrame, excel_writer: Any, sheet_name: str | None = None, **options: Any) -> Any:
        from .new_workbook import formatted

        if _is_file(excel_writer, ".xlsx", ".xlsm") and options.keys() <= {"index", "engine"}:
            labelled = options.get("index") is not False and self.index.dtype.kind != "i" and not any(self.index.names)
            frame = as_frame(self.reset_index() if labelled else self)
            sheet = None if sheet_name == "Sheet1" and not _has_sheet(excel_writer, sheet_name) else sheet_name
            return save(frame, Path(excel_writer), sheet, keep_spelling=_keeps_spelling[0])
        if not isinstance(excel_writer, pd.ExcelWriter):
            with pd.ExcelWriter(excel_writer) as opened:
                return to_excel(self, opened, sheet_name, **options)
        frame, name = self.copy(deep=False), sheet_name or "Sheet1"
        for at, cells in enumerate(formatted(Copy.of(self, _sources()))):
            frame.isetitem(at, pd.Series([value for value, _ in cells], dtype=object).array)
        method(frame, excel_writer, sheet_name=name, **options)
        texts = {value for value in frame.to_numpy().flat if isinstance(value, str) and value.startswith("=")}
        for cell in excel_writer.sheets[name]._cells.values() if texts and excel_writer.engine == "openpyxl" else ():
            if cell.data_type == "f" and cell.value in texts:
                cell.data_type = "s"
        return None

    return to_excel


def _has_sheet(path: Any, name: str) -> bool:
    return name in reader.sheets_read.get(os.path.realpath(path), [])


def _comparing(*, equal: bool) -> Callable[[Method], Method]:
    """Numbers never equal text, so a script that spells a value as the file does would silently find nothing."""

    def wrapper(method: Method) -> Method:
        def compare(self: pd.Series, other: Any) -> Any:
            if not isinstance(other, str) or not other or self.dtype.kind not in "if":
                return method(self, other)
            if (numeral := numerals.parse(other)) is not None:
                return method(self, numeral.comma if numeral.point is None else numeral.point)
            return pd.Series((words_in(self) == other) == equal, self.index, name=self.name)

        return compare

    return wrapper
