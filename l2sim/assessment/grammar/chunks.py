"""Cuts an answer into pieces that a small model can take whole. Joined with spaces, they are the answer again."""

import re
from collections.abc import Iterator, Sequence

_JOINERS = {"and", "but", "because", "so", "then", "when", "although"}
_TITLES = {"mr.", "mrs.", "ms.", "dr.", "prof.", "st.", "e.g.", "i.e.", "vs."}


def ends_sentence(word: str) -> bool:
    return bool(re.search(r"[.?!][\"'”’)]*$", word)) and word.lower() not in _TITLES and not word.endswith("...")


def chunks(words: Sequence[str], longest: int, by_sentence: bool) -> Iterator[list[str]]:
    """A piece ends at a sentence's end if it can, else at a comma or before a joining word."""
    start = 0
    while start < len(words):
        stops = range(start + 1, min(start + longest, len(words)) + 1)
        ends = [stop for stop in stops if stop == len(words) or ends_sentence(words[stop - 1])]
        late = stops[longest // 3 : -1]
        breaks = [stop for stop in late if words[stop - 1].endswith(",") or words[stop].lower() in _JOINERS]
        stop = ends[0] if ends and by_sentence else (ends or breaks or stops)[-1]
        yield list(words[start:stop])
        start = stop
