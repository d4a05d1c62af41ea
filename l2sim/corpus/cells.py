"""The cells of a table, as text: from CSV, TSV, JSON, an Excel workbook or a DataFrame."""

import csv
import io
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from l2sim.runtime.errors import InputError, first_line
from l2sim.runtime.files import MAX_MEGABYTES, MEGABYTE, StrPath, user_path

Grid = Iterable[tuple[int, list[str]]]
"""Each row's number and its cells."""
Records = Iterable[tuple[int, dict[str, str]]]
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
MAX_SHEET_COLUMNS = 1000
# In a TSV a quote is often just text, as in dialogue, so it never reaches past its own cell.
_QUOTED = r'"[^"\t]*(?:""[^"\t]*)*"'


@dataclass(frozen=True)
class HeldTable:
    """One that was given in Python."""

    records: list[dict[str, str]]

    def __str__(self) -> str:
        return "The table"

    @classmethod
    def of(cls, value: Any) -> "HeldTable | None":
        """From a DataFrame, or a list of dicts."""
        if hasattr(value, "columns") and hasattr(value, "isna"):
            frame = value.reset_index() if value.index.name and value.index.name not in value.columns else value
            if frame.columns.has_duplicates:
                raise InputError(f"The table has the column {frame.columns[frame.columns.duplicated()][0]!r} twice.")
            value = frame.astype(object).where(frame.notna(), None).to_dict("records")
        elif not isinstance(value, list | tuple) or not value or not all(isinstance(row, Mapping) for row in value):
            return None
        return cls([{str(name): _held_text(name, cell) for name, cell in row.items()} for row in value])


TableSource = StrPath | HeldTable


def _held_text(column: object, cell: Any) -> str:
    # Hugging Face's audio column.
    cell = cell["path"] if isinstance(cell, Mapping) and cell.get("path") else cell
    if column == "audio" and (isinstance(cell, Mapping) or hasattr(cell, "__array__") or hasattr(cell, "samples")):
        raise InputError("The table's audio column must name files. Save the samples first.")
    return _as_text(cell)


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return "" if cell != cell else f"{cell:.15g}"
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None else str(cell).strip()


def suffix_of(path: StrPath) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(?:\[\s*)?\{\s*["}]', text))


def json_records(path: StrPath, text: str) -> Records:
    """JSON Lines, or an array. Numbers stay as they are written."""
    is_array = bool(re.match(r"\s*\[", text))
    for line_number, line in [(0, text)] if is_array else enumerate(text.split("\n"), 1):
        try:
            value = json.loads(line, parse_int=str, parse_float=str) if line.strip() else {}
        except (json.JSONDecodeError, RecursionError) as error:
            where = line_number or getattr(error, "lineno", 1)
            raise InputError(f"{path}, row {where}: not JSON ({getattr(error, 'msg', 'too deep')}).") from None
        for number, record in enumerate(value, 1) if is_array else [(line_number, value)]:
            if not isinstance(record, dict):
                raise InputError(f"{path}, row {number}: each row must be a JSON object.")
            yield number, {name: _as_text(cell) for name, cell in record.items() if cell is not None}


def delimited(path: StrPath, text: str, separator: str, skip: int = 0) -> Grid:
    """The rows after the first `skip` lines."""
    body = "".join(text.split("\n", skip)[skip:])
    if separator == "\t":
        yield from _tabbed(body, skip)
        return
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield skip + reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{path}, row {skip + reader.line_num}: unbalanced quotes ({error}).") from None


def _tabbed(body: str, number: int) -> Grid:
    def unquoted(cell: str) -> str:
        return cell[1:-1].replace('""', '"').replace("\0", "\n").strip() if re.fullmatch(_QUOTED, cell) else cell

    if '"' in body:
        body = re.sub(rf"(?m)(?<![^\t\n]){_QUOTED}(?=\t|$)", lambda cell: cell[0].replace("\n", "\0"), body)
    for line in body.split("\n"):
        cells = [cell.strip() for cell in line.split("\t")]
        yield number + 1, list(map(unquoted, cells)) if '"' in line else cells
        number += 1 + line.count("\0")


def _as_shown(cell: Any) -> str:
    """Excel keeps 007, 5% and dates as numbers, with a format."""
    value, shown = cell.value, cell.number_format or ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, time) and not value.second:
        return f"{value.hour}:{value.minute:02}"
    if isinstance(value, int | float) and shown.endswith("%"):
        return _as_text(100.0 * value) + "%"
    return _as_text(value).zfill(len(shown) if isinstance(value, int) and re.fullmatch("0+", shown) else 0)


def sheets(path: StrPath, max_rows: int) -> dict[str, list[tuple[int, list[str]]]]:
    """The visible sheets that hold anything."""
    import zipfile

    import openpyxl

    def rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
        # The stored size is often wrong.
        sheet.reset_dimensions()
        for number, row in enumerate(sheet.iter_rows(), 1):
            if any(cells := [_as_shown(cell) for cell in row[:MAX_SHEET_COLUMNS]]):
                yield number, cells

    try:
        with user_path(path).open("rb") as file, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_MEGABYTES * MEGABYTE:
                raise ValueError(f"unpacked, it is over the limit of {MAX_MEGABYTES} MB")
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            shown = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            grids = {sheet.title: list(islice(rows(sheet), max_rows + 1)) for sheet in shown}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or 'not a readable workbook'}.") from None
    except Exception as error:
        raise InputError(f"{path}: not a readable workbook ({first_line(error)}).") from None
    if any(len(grid) > max_rows for grid in grids.values()):
        raise InputError(f"{path}: over the limit of {max_rows:,} rows. Split it.")
    return {name: grid for name, grid in grids.items() if grid}
