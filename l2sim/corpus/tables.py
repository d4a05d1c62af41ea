"""The one table reader and writer: CSV, TSV or JSON Lines, as people and spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from l2sim.runtime.errors import InputError
from l2sim.runtime.files import StrPath, read_text, replacing

SEPARATORS = "\t,;|"
TITLE_ROWS = 20


@dataclass(frozen=True)
class Row:
    path: StrPath
    number: int
    cells: dict[str, str]

    @property
    def where(self) -> str:
        return f"{self.path}, row {self.number}"

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


def column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


def read_table(
    path: StrPath, required: Sequence[str], headless: Sequence[str] = (), comment: tuple[str, ...] = ()
) -> list[Row]:
    """The rows under the first line that names the `required` columns. All cells stay text.

    `headless` gives the columns' order in a file with no header, where that is allowed. Lines that
    start with a `comment` are skipped.
    """
    text = read_text(path)
    if comment:
        text = "\n".join("" if line.startswith(comment) else line for line in text.split("\n"))
    if Path(path).suffix.lower() in (".jsonl", ".ndjson") or text.lstrip().startswith("{"):
        return list(_json_rows(path, text))
    if header := find_header(text, required):
        _, number, columns = header
        above = [line.strip() for line in text.split("\n", number)[: number - 1]]
        if len(columns) == 1 and above and above[-1] and " " not in above[-1]:
            raise InputError(f"{path}, row {number}: is {columns[0]!r} a header or an item? Put a header on row 1.")
        return list(_delimited_rows(path, text, *header))
    if not headless:
        raise InputError(f"{path}: no header row with the columns {' and '.join(required)}.")
    first = next((line for line in text.split("\n") if line.strip()), "")
    separator = next((mark for mark in SEPARATORS if mark in first), None)
    if separator is None and len(headless) > 1:
        text = re.sub(r"(?m)^ *(\S+) +", "\\1\t", text)
    try:
        return list(_delimited_rows(path, text, separator or "\t", 0, headless))
    except InputError as error:
        raise InputError(f"{error} Or add a header that names the column {required[-1]!r}.") from None


def find_header(text: str, required: Collection[str]) -> tuple[str, int, list[str]] | None:
    """The separator, the number of lines through the header, and the columns."""
    for number, line in enumerate(text.split("\n", TITLE_ROWS)[:TITLE_ROWS], 1):
        readings = [(mark, [column_name(cell.strip(' "')) for cell in line.split(mark)]) for mark in SEPARATORS]
        for separator, columns in readings:
            if set(required) <= set(columns):
                return separator, number, columns
    return None


def _delimited_rows(path: StrPath, text: str, separator: str, skip: int, columns: Sequence[str]) -> Iterator[Row]:
    if repeated := [name for name in columns if name and columns.count(name) > 1]:
        raise InputError(f"{path}, row {skip}: the column {repeated[0]!r} appears twice.")
    for number, cells in _records(path, text.split("\n", skip)[skip:], separator, skip):
        cells = [cell.strip() for cell in cells]
        if any(cells[len(columns) :]):
            advice = f"Put quotes around text that holds {separator!r}."
            raise InputError(f"{path}, row {number}: {len(cells)} cells for {len(columns)} columns. {advice}")
        is_header = len(columns) > 1 and [column_name(cell) for cell in cells] == list(columns)
        if any(cells) and not is_header:
            yield Row(path, number, dict(zip(columns, cells, strict=False)))


def _records(path: StrPath, body: list[str], separator: str, skip: int) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO("".join(body))
    if separator == "\t":
        # In a TSV a quote is often just text, as in dialogue, so it never reaches past its own cell.
        for number, line in enumerate(lines, skip + 1):
            yield number, [_unquote(cell.strip()) for cell in line.split("\t")]
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield skip + reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}, row {skip + reader.line_num}: unbalanced quotes ({error}).") from None


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', cell) else cell


def _json_rows(path: StrPath, text: str) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_int=str, parse_float=str)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, row {number}: not JSON ({error.msg}).") from None
        if not isinstance(record, dict):
            raise InputError(f"{path}, row {number}: each line must be a JSON object.")
        cells = {
            column_name(key): value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for key, value in record.items()
            if value is not None
        }
        yield Row(path, number, cells)


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def safe(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell

    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(map(safe, row) for row in rows)
