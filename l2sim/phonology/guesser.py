"""Reads unknown words by analogy with the dictionary.

Each dictionary word becomes a sequence of (letter, phones) tokens. One n-gram model reads them left to
right and proposes readings; another reads right to left and helps to choose.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from l2sim.phonology import ngrams
from l2sim.phonology.alignment import GAP, OFTEN
from l2sim.phonology.dictionary import DATA, entries, look_up, plain_words
from l2sim.phonology.phones import Stressed, from_arpabet, indices
from l2sim.phonology.spelling import letter_costs, letter_indices, match_letters
from l2sim.runtime.hub import ModelFile
from l2sim.runtime.models import converted

BEAM = 40
FIRST_TOKEN = ngrams.BOUNDARY + 1
Graphone = tuple[str, str]


def by_shape(words: Sequence[str]) -> list[tuple[list[str], np.ndarray, np.ndarray]]:
    """Dictionary words with their letters and phones, in batches of equal lengths."""
    groups = defaultdict(list)
    for word in words:
        if reading := look_up(word):
            groups[len(word), len(reading[0])].append((word, letter_indices(word), indices(reading[0])))
    columns = (zip(*group, strict=True) for group in groups.values())
    return [(list(spellings), np.array(letters), np.array(phones)) for spellings, letters, phones in columns]


def _graphones(words: Sequence[str]) -> list[list[Graphone]]:
    result = []
    for spellings, letters, phones in by_shape(words):
        for word, positions in zip(
            spellings, match_letters(letters, phones, letter_costs(), OFTEN).tolist(), strict=True
        ):
            sounds = [""] * len(word)
            at = 0
            for phone, position in zip(entries()[word].split(), positions, strict=True):
                at = at if position == GAP else position
                sounds[at] += f" {phone}"
            result.append(list(zip(word, sounds, strict=True)))
    return result


def train(words: Sequence[str], folder: Path) -> None:
    spelled = _graphones(words)
    counts = Counter(graphone for word in spelled for graphone in word)
    common = [graphone for graphone, _ in counts.most_common(2**ngrams.BITS - FIRST_TOKEN)]
    token = {graphone: FIRST_TOKEN + index for index, graphone in enumerate(common)}
    sequences = [[token[part] for part in word] for word in spelled if all(part in token for part in word)]
    for direction, step in (("forward", 1), ("backward", -1)):
        for name, table in ngrams.fit([sequence[::step] for sequence in sequences]).items():
            np.save(folder / f"{direction}.{name}.npy", table)
    (folder / "graphones.json").write_text(json.dumps(common))


class Guesser:
    def __init__(self, folder: Path) -> None:
        self._forward, self._backward = (
            {path.name.split(".")[1]: np.asarray(np.load(path, "r")) for path in folder.glob(f"{direction}.*")}
            for direction in ("forward", "backward")
        )
        graphones = [("", "")] * FIRST_TOKEN + json.loads((folder / "graphones.json").read_text())
        self._letters = np.array([letter for letter, _ in graphones])
        self._sounds = [sounds for _, sounds in graphones]
        self._primaries = np.array([sounds.count("1") for sounds in self._sounds])

    def guess(self, word: str) -> Stressed:
        """A reading of a word in the letters a to z."""
        paths = np.empty((1, 0), int)
        history, scores = np.array([ngrams.BOUNDARY]), np.zeros(1)
        for letter in word:
            tokens = np.flatnonzero(self._letters == letter)
            keys = ngrams.extend(history[:, None], tokens)
            extended = scores[:, None] + ngrams.log_probability(self._forward, keys)
            second_primary = self._primaries[paths].any(1, keepdims=True) & (self._primaries[tokens] > 0)
            extended -= 4.0 * second_primary
            rows, columns = np.unravel_index(np.argsort(-extended, axis=None, kind="stable")[:BEAM], keys.shape)
            paths = np.column_stack([paths[rows], tokens[columns]])
            history, scores = keys[rows, columns], extended[rows, columns]
        scores += ngrams.log_probability(self._forward, ngrams.extend(history, np.array(ngrams.BOUNDARY)))
        backward = ngrams.log_probability(self._backward, ngrams.keys_of(paths[:, ::-1].tolist()))
        scores = (scores + backward.reshape(len(paths), -1).sum(1)) / 2 - 8.0 * ~self._primaries[paths].any(1)
        readings = [from_arpabet("".join(self._sounds[token] for token in path).split()) for path in paths]
        # Several paths give the same phones with other stresses or silent letters; they vote together.
        votes: dict[tuple[str, ...], float] = defaultdict(float)
        for (phones, _), score in zip(readings, scores, strict=True):
            votes[phones] += np.exp(score - scores.max())
        return readings[max(range(len(paths)), key=lambda at: (votes[readings[at][0]], scores[at]))]


@cache
def default_guesser() -> Guesser:
    source = ModelFile(str(DATA), "cmudict.dict.gz")
    return Guesser(converted(source, "guesser-v1", lambda _, folder: train(plain_words(), folder)).folder)
