"""Reads word lists, sentence lists and lexicons."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from l2sim.corpus.tables import find_header, read_table
from l2sim.phonology.g2p import Lexicon
from l2sim.phonology.normalise import entry_key
from l2sim.phonology.phones import Stressed, parse_phones
from l2sim.runtime.errors import InputError, located
from l2sim.runtime.files import StrPath, read_text

HARD_WORDS = Path(__file__).parent / "data" / "hard_words.txt"
TRANSFER_WORDS = HARD_WORDS.with_name("transfer_words.txt")
Texts = StrPath | Iterable[str]
"""A file with one item a line, or the items themselves."""
LexiconSource = StrPath | Mapping[str, str] | None
"""A lexicon file, or words and their phones."""
_TEXT_COLUMNS = ("text", "word", "words", "sentence", "sentences")


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    """Counts only the lines with text, from 1."""
    text: str
    source: str
    row: int

    @property
    def id(self) -> str:
        return f"{self.number:05}"

    @property
    def where(self) -> str:
        return f"{self.source}, line {self.row}"


def read_lines(source: Texts) -> list[Line]:
    """Skips blank lines. A table, such as a manifest, gives its `text` or `word` column."""
    name = str(source) if isinstance(source, str | os.PathLike) else "The list"
    found = _file_lines(source) if isinstance(source, str | os.PathLike) else enumerate(source, 1)
    tidied = ((row, " ".join(text.split())) for row, text in found if text.strip())
    lines = [Line(number, text, name, row) for number, (row, text) in enumerate(tidied, 1)]
    if not lines:
        raise InputError(f"{name}: empty; give one word or sentence a line.")
    return lines


def occurrences(lines: Iterable[Line]) -> Iterator[tuple[Line, int]]:
    """Each line, and how often its text came before. A repeat is read afresh."""
    seen: Counter[str] = Counter()
    for line in lines:
        yield line, seen[line.text]
        seen[line.text] += 1


def _file_lines(path: StrPath) -> Iterable[tuple[int, str]]:
    text, suffix = read_text(path), Path(path).suffix.lower()
    headers = {name: header for name in _TEXT_COLUMNS if suffix != ".jsonl" and (header := find_header(text, [name]))}
    # Spreadsheets save a table with tabs as .txt.
    has_tabs = any(separator == "\t" and len(columns) > 1 for separator, _, columns in headers.values())
    if suffix not in (".csv", ".tsv", ".jsonl") and not has_tabs:
        return enumerate(text.split("\n"), 1)
    column = next(iter(headers), "text")
    return [(row.number, row[column]) for row in read_table(path, [column], headless=["text"])]


@dataclass(frozen=True)
class LexiconEntry:
    word: str
    phones: str
    spellings: tuple[str, ...]
    where: str


def read_entries(source: LexiconSource) -> list[LexiconEntry]:
    """Columns: word, phones and, optionally, other accepted spellings. CMUdict's own layout works too."""
    if source is None:
        return []
    if isinstance(source, Mapping):
        rows = [(word, phones, "", f"The lexicon's {word!r}") for word, phones in source.items()]
    else:
        table = read_table(source, ["word"], headless=["word", "phones", "spellings"], comment=(";;;", "# "))
        rows = [(row["word"], row["phones"], row["spellings"] or row["accepted_spellings"], row.where) for row in table]
        if not rows:
            raise InputError(f"{source}: the lexicon has no entries.")
    if nameless := [where for word, _, _, where in rows if not entry_key(word)]:
        raise InputError(f"{nameless[0]}: no word is given.")
    return [
        LexiconEntry(
            word, phones, tuple(other.strip() for other in re.split(r"[|;,]", others) if entry_key(other)), where
        )
        for word, phones, others, where in rows
    ]


def as_lexicon(entries: Iterable[LexiconEntry]) -> Lexicon:
    words: dict[str, Stressed] = {}
    spellings: dict[str, Stressed] = {}
    for entry in entries:
        with located(entry.where):
            reading = parse_phones(entry.phones)
            if words.setdefault(entry_key(entry.word), reading) != reading:
                raise InputError(f"{entry.word!r} already has other phones.")
        spellings |= {entry_key(other): reading for other in entry.spellings}
    return spellings | words


def read_lexicon(source: LexiconSource) -> Lexicon:
    return as_lexicon(read_entries(source))
