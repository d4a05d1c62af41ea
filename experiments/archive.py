"""The Speech Accent Archive's speakers, as the validations use them."""

from collections.abc import Iterable
from pathlib import Path

from l2sim.corpus.tables import Row, read_table, write_csv

L1S = ("arabic", "dutch", "french", "korean", "mandarin", "portuguese", "russian", "spanish")


def speakers(data: Path) -> list[Row]:
    return read_table(data / "accent_archive/manifest.tsv", ["audio", "text"])


def audio_path(row: Row) -> Path:
    return Path(str(row.source)).resolve().parent / row["audio"]


def narrow_band(data: Path, l1: str) -> list[Row]:
    """The band goes with the L1, so only these are compared."""
    return [row for row in speakers(data) if row["l1"] == l1 and row["band"] == "narrow"]


def write_manifest(path: Path, rows: Iterable[Row]) -> Path:
    columns = ["id", "speaker", "l1", "text"]
    write_csv(path, [[*columns, "audio"], *([*(row[name] for name in columns), audio_path(row)] for row in rows)])
    return path
