"""Reads raters' scores: one row for each item and rater, or one row for each item and a column for each rater."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from l2sim.corpus.cells import TableSource
from l2sim.corpus.columns import AUDIO, ID, L1, SPEAKER, TEXT, Column
from l2sim.corpus.tables import Row, columns_of, read_table
from l2sim.runtime.errors import InputError, unknown_name

Ratings = dict[str, dict[str, float]]
"""Each item's scores, by rater."""
_ITEM = Column("id item audio utterance", " ".join(["item_id", *ID.names[1:], *AUDIO.names[1:]]))
_RATER = Column("rater", "rater_id judge annotator listener marker")
_DESCRIPTIONS = {*_ITEM.names, *_RATER.names, *TEXT.names, *SPEAKER.names, *L1.names, "age", "duration", "date"}
_SUMMARY = r"(?:mean|average|avg|median|mode|sd|std|stdev|stddev|variance|range|total|sum|count|consensus|overall)"
SAMPLED_ROWS = 100
_MISSING = {"", "na", "n/a", "nan", "-", "null"}


def as_score(cell: str) -> float | None:
    """A decimal comma is read as a point. Raises `ValueError` for anything but a number or a gap."""
    if cell.lower() in _MISSING:
        return None
    if not math.isfinite(value := float(cell.replace(",", "."))):
        raise ValueError(cell)
    return value


def read_ratings(path: TableSource, scale: tuple[float, float], columns: list[str] | None = None) -> dict[str, Ratings]:
    """The ratings of each thing that was rated: a long table's score columns, or a wide table's one `score`."""
    rows = read_table(path, [_ITEM])
    present = columns_of(rows)
    item, who = _ITEM.among(present, path) or "id", _RATER.among(present, path)
    rows = [row for row in rows if not any(re.fullmatch(f"{_SUMMARY}s?:?", row[name].lower()) for name in (item, who))]
    present = [name for name in present if name not in _DESCRIPTIONS]
    # A column with no digit anywhere holds remarks.
    present = [name for name in present if any(character.isdigit() for row in rows for character in row[name])]
    if missing := [name for name in columns or () if name not in present]:
        raise unknown_name("column", missing[0], present)
    measures: dict[str, Ratings] = defaultdict(lambda: defaultdict(dict))
    columns = columns or (present if who else _raters(path, rows, present))
    for row in rows:
        if not row[item] or (who and not row[who]):
            raise InputError(f"{row.where}: the {who if row[item] else item} is missing.")
        for column in columns:
            measure, rater = (column, row.label(who).lower()) if who else ("score", column)
            value = _checked(row, column, scale)
            if value is not None and measures[measure][row.label(item)].setdefault(rater, value) != value:
                raise InputError(f"{row.where}: rater {rater!r} already gave {row[item]!r} another score.")
    if not measures:
        raise InputError(f"{path}: no scores. Give the columns id, rater and score, or id and one for each rater.")
    return measures


def _raters(path: TableSource, rows: Sequence[Row], columns: Sequence[str]) -> list[str]:
    """A column that sums the others up is no rater. Max or Min alone may be someone's name."""
    extremes = ("min", "max") if {"min", "max"} <= set(columns) else ()
    raters = [
        name for name in columns if not re.search(rf"(?<![a-z]){_SUMMARY}(?![a-z])", name) and name not in extremes
    ]
    scores = [{name: _number(row[name]) for name in raters} for row in rows[:SAMPLED_ROWS]]
    for name in raters:
        pairs = [
            (row[name], [row[other] for other in raters if other != name and row[other] is not None]) for row in scores
        ]
        disputed = [
            (own, sum(others) / len(others)) for own, others in pairs if own is not None and len(set(others)) > 1
        ]
        if len(disputed) >= 3 and all(abs(own - middle) <= 0.051 for own, middle in disputed):
            raise InputError(f"{path}: {name!r} is the mean of the other columns. Choose the raters with --columns.")
    return raters


def _number(cell: str) -> Any:
    with suppress(ValueError):
        return as_score(cell)


def _checked(row: Row, column: str, scale: tuple[float, float]) -> float | None:
    try:
        value = as_score(row[column])
    except ValueError:
        raise InputError(f"{row.where}: {column} is {row[column]!r}, not a number. Choose with --columns.") from None
    if value is not None and not scale[0] <= value <= scale[1]:
        raise InputError(
            f"{row.where}: {value:g} is outside the scale {scale[0]:g}-{scale[1]:g}. Give yours with --scale."
        )
    return value
