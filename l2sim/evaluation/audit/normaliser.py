"""The one normaliser for references and transcripts: Whisper's English one, as leaderboards use it."""

import importlib.util
import json
import re
import shutil
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path

from l2sim.corpus.texts import Entry
from l2sim.phonology.normalise import fold
from l2sim.runtime.hub import ModelFile
from l2sim.runtime.models import converted

SPELLINGS = ModelFile("openai/whisper-tiny", "normalizer.json")


@cache
def _standard() -> Callable[[str], str]:
    # Loaded by its path, because importing all of transformers takes longer than a cached audit does.
    package = importlib.util.find_spec("transformers")
    assert package and package.origin
    file = Path(package.origin).parent / "models" / "whisper" / "english_normalizer.py"
    spec = importlib.util.spec_from_file_location("english_normalizer", file)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)

    def keep(source: Path, folder: Path) -> None:
        shutil.copyfile(source, folder / SPELLINGS.name)

    folder = converted(SPELLINGS, "spellings-v1", keep).folder
    return module.EnglishTextNormalizer(json.loads((folder / SPELLINGS.name).read_text(encoding="utf-8")))


@lru_cache(20_000)
def normalise(text: str) -> str:
    """Words in round brackets are spoken, so they stay; tags such as [noise] go."""
    words = _standard()(re.sub(r"[()]", " ", fold(text))).split()
    # It leaves a full stop or a sign behind at a text's very end.
    return " ".join(word.rstrip(".") for word in words if any(map(str.isalnum, word)))


class Terms:
    """A lexicon's words as they are scored. An accepted spelling is rewritten as its word."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.words = {normalise(entry.word): entry.word for entry in entries if normalise(entry.word)}
        others = {normalise(other): normalise(entry.word) for entry in entries for other in entry.spellings}
        self._forms = {
            tuple(form.split()): word for form, word in (others | {w: w for w in self.words}).items() if form
        }
        self._longest = max(map(len, self._forms), default=0)

    def normalise(self, text: str) -> str:
        words = normalise(text).split()
        for term, span in reversed(self.find(words)):
            words[span.start : span.stop] = [term]
        return " ".join(words)

    def find(self, words: Sequence[str]) -> list[tuple[str, range]]:
        found, at = [], 0
        while at < len(words) and self._forms:
            sizes = range(min(self._longest, len(words) - at), 0, -1)
            size = next((size for size in sizes if tuple(words[at : at + size]) in self._forms), 0)
            if size:
                found.append((self._forms[tuple(words[at : at + size])], range(at, at + size)))
            at += size or 1
        return found
