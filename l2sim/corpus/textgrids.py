"""Writes Praat TextGrids."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from praatio import textgrid


def textgrid_bytes(
    seconds: float,
    intervals: Mapping[str, Iterable[tuple[float, float, str]]],
    points: Mapping[str, Iterable[tuple[float, str]]],
) -> bytes:
    """Praat allows no empty or overlapping intervals, and only one point at a time, so labels there are joined."""
    grid = textgrid.Textgrid(0, seconds)
    for name, entries in intervals.items():
        inside: list[tuple[float, float, str]] = []
        for start, end, label in entries:
            if (start := max(start, inside[-1][1] if inside else 0)) < (end := min(end, seconds)):
                inside.append((start, end, label))
        grid.addTier(textgrid.IntervalTier(name, inside, 0, seconds))
    for name, marks in points.items():
        labels: dict[float, list[str]] = {}
        for time, label in marks:
            labels.setdefault(min(round(time, 3), seconds), []).append(label)
        grid.addTier(textgrid.PointTier(name, [(time, "; ".join(each)) for time, each in labels.items()], 0, seconds))
    with TemporaryDirectory() as folder:
        grid.save(str(path := Path(folder, "grid")), "long_textgrid", includeBlankSpaces=True)
        return path.read_bytes()
