"""Removes fillers, repeats, false starts and what a speaker took back. It only ever deletes words."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from l2sim.assessment.grammar.adapters import DATA, attach_adapters
from l2sim.assessment.grammar.chunks import chunks, ends_sentence
from l2sim.runtime.hub import model_folder
from l2sim.runtime.torch_models import in_batches

BACKBONE = "sentence-transformers/all-MiniLM-L6-v2"
WEIGHTS = DATA / "tagger.safetensors"
LONGEST_WORDS = 50
# Fluent English hardly ever says these twice in a row, alone or at the head of a short phrase.
_NEVER_TWICE = frozenset(
    """a an the i i'm he she it it's we they my his our their to of for with at from and but because if when was were
    are am can will would should there""".split()  # noqa: SIM905
)


def stumbles(words: Sequence[str]) -> set[int]:
    """The earlier half of each plain repeat, which the small tagger often misses."""
    bare = [word.lower().rstrip(",") for word in words]
    starts = (at for at, word in enumerate(bare) if word in _NEVER_TWICE)
    spans = (range(at, at + size) for at in starts for size in (1, 2, 3))
    repeats = (span for span in spans if bare[span.start : span.stop] == bare[span.stop : span.stop + len(span)])
    return {at for span in repeats if not any(ends_sentence(words[at]) for at in span) for at in span}


def encode(tokenizer: Any, pieces: Sequence[Sequence[str]]) -> tuple[Any, list[dict[int, int]]]:
    """The model's inputs, and for each piece the first token of each word that has one."""
    words = [list(piece) for piece in pieces]
    inputs = tokenizer(words, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt")
    owners = (reversed(list(enumerate(inputs.word_ids(row)))) for row in range(len(pieces)))
    return inputs, [{word: at for at, word in row if word is not None} for row in owners]


class DisfluencyRemover:
    def __init__(self, weights: Path = WEIGHTS, device: str = "cpu") -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(model_folder(BACKBONE))
        self._model = AutoModelForTokenClassification.from_pretrained(model_folder(BACKBONE), num_labels=2)
        attach_adapters(self._model.to(device).eval(), weights)

    @torch.inference_mode()
    def _unwanted(self, pieces: Sequence[Sequence[str]]) -> list[list[bool]]:
        inputs, firsts = encode(self._tokenizer, pieces)
        tags = self._model(**inputs.to(self._model.device)).logits.argmax(-1).tolist()
        marked = ({word for word, at in first.items() if row[at]} for first, row in zip(firsts, tags, strict=True))
        return [_with_repeats(words, own) for words, own in zip(pieces, marked, strict=True)]

    def fluent(self, texts: Sequence[str]) -> list[str]:
        cut = [list(chunks(text.split(), LONGEST_WORDS, by_sentence=False)) for text in texts]
        tags = iter(in_batches(self._unwanted, [piece for own in cut for piece in own], 32))
        unwanted = [[tag for _ in own for tag in next(tags)] for own in cut]
        return [without(text.split(), own) for text, own in zip(texts, unwanted, strict=True)]


def _with_repeats(words: Sequence[str], marked: set[int]) -> list[bool]:
    kept = [at for at in range(len(words)) if at not in marked]
    unwanted = marked | {kept[at] for at in stumbles([words[at] for at in kept])}
    return [at in unwanted for at in range(len(words))]


def without(words: Sequence[str], unwanted: Sequence[bool]) -> str:
    """Mends the capitals and the punctuation around each gap."""
    kept: list[str] = []
    gap: list[str] = []
    for word, is_unwanted in [*zip(words, unwanted, strict=True), ("", False)]:
        if is_unwanted:
            gap.append(word)
            continue
        if gap and kept and not ends_sentence(kept[-1]):
            if ends_sentence(gap[-1]) and not word[:1].islower():
                kept[-1] = kept[-1].rstrip(",") + gap[-1].rstrip("\"'”’)")[-1]
            elif gap[-1].endswith(","):
                kept[-1] = kept[-1].rstrip(",")
        elif gap and gap[0][:1].isupper():
            word = word[:1].upper() + word[1:]
        kept.append(word)
        gap = []
    return " ".join(filter(None, kept))
