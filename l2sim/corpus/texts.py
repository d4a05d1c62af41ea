"""Reads word lists, sentence lists and lexicons."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from l2sim.corpus.cells import WORKBOOK_SUFFIXES, HeldTable, TableSource, is_json, suffix_of
from l2sim.corpus.columns import ITEMS, Column
from l2sim.corpus.tables import TABLE_SUFFIXES, Row, columns_of, find_header, read_table, text_rows
from l2sim.phonology.g2p import Lexicon
from l2sim.phonology.phones import Stressed, parse_phones
from l2sim.phonology.text.folding import entry_key
from l2sim.runtime.errors import InputError, located
from l2sim.runtime.files import read_text

HARD_WORDS = Path(__file__).parent / "data" / "hard_words.txt"
TRANSFER_WORDS = HARD_WORDS.with_name("transfer_words.txt")
MAX_LINES = 200_000
Texts = TableSource | Iterable[str]
"""A file with one item a line, or the items themselves."""
LexiconSource = TableSource | Mapping[str, str] | None
"""A lexicon file, or words and their phones."""
_WORD = Column("word", "term entry grapheme")
_PHONES = Column("phones", "pronunciation phonemes ipa arpabet")
_SPELLINGS = Column("spellings accepted_spellings", "spelling variants aliases")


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
    if isinstance(source, str | os.PathLike | HeldTable):
        name, found = str(source), [(row.number, text) for row, text in item_rows(source, ITEMS)]
    else:
        name, found = "The list", list(enumerate(source, 1))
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


def item_rows(source: TableSource, column: Column) -> list[tuple[Row, str]]:
    """A table's rows, each with its cell in this column, or a plain file's lines."""
    if isinstance(source, HeldTable) or suffix_of(source) in TABLE_SUFFIXES:
        rows = read_table(source, [column], [column.name], MAX_LINES)
    else:
        text = read_text(source, MAX_LINES)
        # Spreadsheets save a table with tabs as .txt.
        header = find_header(source, text, [column]) if "\t" in text else None
        if not is_json(text) and not (header and header[0] == "\t" and len(header[2]) > 1):
            return [(Row(source, number, {}), line) for number, line in enumerate(text.split("\n"), 1)]
        rows = text_rows(source, text, [column])
    columns = columns_of(rows)
    name = column.among(columns, source) or (columns[0] if len(columns) == 1 else None)
    if rows and not name:
        raise InputError(f"{source}: no column is named {column.name!r}; it has {', '.join(columns[:10])}.")
    return [(row, row[name]) for row in rows]


@dataclass(frozen=True)
class LexiconEntry:
    word: str
    phones: str
    spellings: tuple[str, ...]
    where: str


def _lexicon_rows(source: TableSource) -> list[Row]:
    headless = ["word", "phones", "spellings"]
    if isinstance(source, HeldTable) or suffix_of(source) in WORKBOOK_SUFFIXES:
        return read_table(source, [_WORD], headless)
    return text_rows(source, re.sub(r"(?m)^(?:;;;|# ).*", "", read_text(source)), [_WORD], headless)


def read_entries(source: LexiconSource) -> list[LexiconEntry]:
    """Columns: word, phones and, optionally, other accepted spellings. CMUdict's own layout works too."""
    if source is None:
        return []
    if isinstance(source, Mapping):
        rows = [(word, phones, "", f"The lexicon's {word!r}") for word, phones in source.items()]
    else:
        table = _lexicon_rows(source)
        columns = columns_of(table)
        word, phones, others = (column.among(columns, source) for column in (_WORD, _PHONES, _SPELLINGS))
        rows = [(row[word], row[phones], row[others], row.where) for row in table]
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
