"""Reads what speakers were heard to say: a table of canonical and realised phones, or TextGrids."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from l2sim.corpus.cells import HeldTable, TableSource, suffix_of
from l2sim.corpus.columns import AUDIO, Column
from l2sim.corpus.layouts.folders import L2_ARCTIC_L1S, files_in
from l2sim.corpus.tables import Row, columns_of, read_table
from l2sim.phonology.alignment import align_phones
from l2sim.phonology.articulation import nearest_english
from l2sim.phonology.g2p import pronounce
from l2sim.phonology.phones import FROM_ARPABET, VOWELS
from l2sim.phonology.words import Utterance, Word
from l2sim.runtime.errors import InputError, first_line, located

UNCLEAR = "?"
"""A sound that fits no English category."""
_NO_SOUND = {"", "-", "_", "sil", "sp", "pau", "|"}
_REALIZED_COLUMNS = ("realized", "realised", "perceived")
Changes = tuple[tuple[str | None, str | None], ...]


@dataclass(frozen=True)
class Annotation:
    speaker: str
    l1: str
    utterance: Utterance
    changes: Changes
    """Each canonical phone beside what was heard, with None on the missing side."""


def holds_annotations(source: TableSource) -> bool:
    """As against recordings with their texts."""
    if not isinstance(source, HeldTable) and (Path(source).is_dir() or suffix_of(source) == ".textgrid"):
        return any(suffix_of(file) == ".textgrid" for file in (source, *files_in(Path(source))))
    either = Column("canonical", " ".join([*_REALIZED_COLUMNS, *AUDIO.names]))
    is_kaldi = Path(str(source)).name == "wav.scp"
    return not is_kaldi and not {"canonical", *_REALIZED_COLUMNS}.isdisjoint(columns_of(read_table(source, [either])))


def read_annotations(path: TableSource) -> list[Annotation]:
    """A table, a TextGrid, or a folder of TextGrids at any depth."""
    if not isinstance(path, HeldTable) and (Path(path).is_dir() or suffix_of(path) == ".textgrid"):
        files = [file for file in (Path(path), *files_in(Path(path))) if suffix_of(file) == ".textgrid"]
        # Beside L2-ARCTIC's annotations lie forced alignments, which show no errors.
        annotated = [file for file in files if file.parent.name.lower() == "annotation"]
        annotations = [_from_textgrid(file) for file in annotated or files]
    else:
        rows = read_table(path, ["canonical"])
        annotations = [_from_row(row, len(rows)) for row in rows]
    if not annotations:
        raise InputError(f"{path}: no annotations were found.")
    return annotations


@lru_cache(1000)
def _phone(label: str) -> str | None:
    # L2-ARCTIC's annotators left stray keys beside some labels.
    label = re.sub(r"^[\s(`_]*([A-Za-z]+[012]?\*?)[\s)`_.']*$", r"\1", label.strip())
    if label.lower() in _NO_SOUND:
        return None
    if label.lower() in ("err", "spn", UNCLEAR) or label.endswith("*"):
        return UNCLEAR
    name = re.sub(r"[012]$", "", label.upper()) if label.isascii() else ""
    return "ə" if name == "AX" else FROM_ARPABET.get(name) or nearest_english(label.strip("ˈˌ"))


def _annotation(speaker: str, l1: str, text: str, changes: Sequence[tuple[str | None, str | None]]) -> Annotation:
    kept = tuple(change for change in changes if any(change) and change[0] != UNCLEAR)
    if text:
        return Annotation(speaker, l1, pronounce(text), kept)
    # With no text, spelling and word edges are unknown: the phones count as one unspelt word.
    phones = tuple(canonical for canonical, _ in kept if canonical)
    if not phones:
        raise InputError("no canonical phones are given.")
    stress = tuple(int(phone in VOWELS - {"ə"}) for phone in phones)
    return Annotation(speaker, l1, Utterance("", (Word("", phones, stress),)), kept)


def _from_row(row: Row, repeats: int) -> Annotation:
    with located(row.where):
        column = next((name for name in _REALIZED_COLUMNS if name in row.cells), None)
        if column is None:
            raise InputError("no cell under a column named realized or perceived.")
        canonical, realized = ([_phone(label) for label in row[name].split()] for name in ("canonical", column))
        has_gaps = "-" in row["canonical"].split() + row[column].split()
        if has_gaps and len(canonical) == len(realized):
            changes = list(zip(canonical, realized, strict=True))
        else:
            changes = list(_aligned([*filter(None, canonical)], [*filter(None, realized)], repeats))
        return _annotation(row.label("speaker"), row["l1"].lower(), row["text"], changes)


def _aligned(canonical: list[str], realized: list[str], repeats: int) -> Iterator[tuple[str | None, str | None]]:
    meant, heard = ([phone.replace(UNCLEAR, "ʔ") for phone in phones] for phones in (canonical, realized))
    for first, second in align_phones(meant, heard, repeats):
        yield None if first is None else canonical[first], None if second is None else realized[second]


def _from_textgrid(path: Path) -> Annotation:
    """L2-ARCTIC's layout: a `phones` tier whose errors read `canonical,heard,kind`, and a `words` tier."""
    from praatio import textgrid

    try:
        grid = textgrid.openTextgrid(str(path), includeEmptyIntervals=False, reportingMode="silence")
    except Exception as error:
        raise InputError(f"{path}: not a readable TextGrid ({first_line(error)}).") from None
    tiers = {name.strip().lower(): [entry.label for entry in grid.getTier(name).entries] for name in grid.tierNames}
    with located(str(path)):
        if "phones" not in tiers:
            raise InputError("no tier named 'phones'.")
        labels = [[*label.split(","), label] for label in tiers["phones"]]
        changes = [(_phone(parts[0]), _phone(parts[1])) for parts in labels]
        words = [word for word in tiers.get("words", []) if word.lower() not in _NO_SOUND]
        folder = path.absolute().parent
        speaker = folder.parent.name if folder.name.lower() == "annotation" else folder.name
        return _annotation(speaker, L2_ARCTIC_L1S.get(speaker, ""), " ".join(words), changes)
