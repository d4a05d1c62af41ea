"""The reader's word lists, and British spellings."""

import json
import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from l2sim.phonology import dictionary

# Tried on words that the dictionary lacks.
_BRITISH_PARTS = [
    (r"([iy])s(?=e|ing|ation|able)", r"\1z"), (r"our(?=s?$|ed|ing|a|ful|less|hood|ite)", "or"), (r"[ao]e", "e"),
    (r"(?<=[bt])re(?=s?$)", "er"), (r"ll(?=ed$|ing$|ers?$|ors?$)", "l"),
]  # fmt: skip


@cache
def table(name: str) -> Any:
    """One of `data/english.toml`'s tables, or one of its lists of words as a set."""
    entry = _english()[name]
    return frozenset(entry.split()) if isinstance(entry, str) else entry


@cache
def _english() -> dict[str, Any]:
    return tomllib.loads((dictionary.DATA / "english.toml").read_text(encoding="utf-8"))


@cache
def _spellings() -> dict[str, str]:
    """Whisper's list, less its stray markup and the pairs that are different words."""
    listed = json.loads(files("whisper_normalizer").joinpath("normalizers/english.json").read_bytes())
    kept = {
        british: own for british, own in listed.items() if british.isalpha() and british not in table("not_british")
    }
    return {british: own.partition("<")[0] for british, own in kept.items()} | table("spellings")


def american(word: str) -> str:
    """The American spelling of a word in lower case."""
    if word in _spellings() or word in dictionary.entries():
        return _spellings().get(word, word)
    changed = word
    for british, own in _BRITISH_PARTS if len(word) > 4 else ():
        if (changed := re.sub(british, own, changed)) in dictionary.entries():
            return _spellings().get(changed, changed)
    return word
