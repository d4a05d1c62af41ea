"""The scorer's training examples: experts' ratings, native speech, planted errors and readings of other texts.

An error is planted by changing the text, not the audio: the speaker then said something else than was meant.
Labels on native and synthetic speech are set by rule, not by raters.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from experiments.phone_recognizer import native
from experiments.phone_recognizer.planting import substitute
from experiments.scorer import corpus
from l2sim.assessment.evidence import evidence_of, passages
from l2sim.assessment.reading import line_up
from l2sim.assessment.segments import Segments
from l2sim.assessment.targets import Target, targets_of
from l2sim.phonology.phones import PHONES, symbols
from l2sim.runtime.seeds import generator
from l2sim.runtime.workers import ordered_map
from l2sim.speech.phone_recognizer import PhoneRecognizer
from l2sim.speech.script import Sound

NO_LABEL = np.nan


@dataclass
class Example:
    id: str
    kind: str
    fold: int
    evidence: dict[str, np.ndarray]
    phones: np.ndarray
    words: np.ndarray
    sentence: np.ndarray


@dataclass
class Rated:
    """Labels run from 0 to 1."""

    targets: list[Target]
    phones: list[np.ndarray]
    words: np.ndarray
    sentence: np.ndarray


def uniform(targets: list[Target], label: float) -> Rated:
    phones = [np.full(len(target.readings[0][0]), label, float) for target in targets]
    return Rated(targets, phones, np.full(len(targets), label, float), np.full(4, label, float))


def planted(rated: Rated, rate: float, rng: np.random.Generator) -> Rated:
    targets, labels, words = [], [], rated.words.copy()
    for at, (target, scores) in enumerate(zip(rated.targets, rated.phones, strict=True)):
        sounds, own = list(map(Sound, *target.readings[0])), scores.tolist()
        for place in np.flatnonzero((rng.random(len(own)) < rate) & (scores > 0.85))[::-1]:
            if rng.random() < 0.15:
                extra = PHONES[rng.integers(1, len(PHONES))]
                sounds.insert(place, Sound(extra))
                own.insert(place, 0.0)
            elif (wrong := substitute(sounds[place], rng)) != sounds[place]:
                sounds[place], own[place] = wrong, 0.0
        reading = tuple(sound.phone for sound in sounds), tuple(sound.stress for sound in sounds)
        is_changed = reading != target.readings[0]
        targets.append(replace(target, readings=(reading,)) if is_changed else target)
        labels.append(np.array(own))
        words[at] = min(words[at], 0.2 + 0.4 * np.mean(own)) if is_changed else words[at]
    accuracy = min(rated.sentence[0], max(0.3, 1 - 0.8 * np.mean(words < rated.words)))
    return Rated(targets, labels, words, np.array([accuracy, NO_LABEL, NO_LABEL, min(accuracy, rated.sentence[3])]))


def examples_of(name: str, kind: str, fold: int, rated: Rated, segments: Segments) -> Iterator[Example]:
    words = line_up(rated.targets, segments)
    for passage in passages(words):
        if said := [at for at in passage if not words[at].is_skipped]:
            # A variant of another length has only its word's one label.
            phones = np.concatenate([np.resize(rated.phones[at], len(words[at].partners)) for at in said])
            evidence = evidence_of(words[passage.start : passage.stop], segments)
            evidence["features"] = evidence["features"].astype(np.float16)
            yield Example(name, kind, fold, evidence, phones, rated.words[said], rated.sentence)


def all_examples(data: Path, cache: Path, recognizer_cache: Path) -> list[Example]:
    recognizer, learners = PhoneRecognizer(), corpus.recordings(data, "train")

    def variations(name: str, kind: str, fold: int, rated: Rated, layers: np.ndarray) -> list[Example]:
        rng, segments = generator(0, name), corpus.cached_segments(recognizer, layers)
        versions = [] if kind == "learner" and rng.random() < 0.7 else [(f"planted {kind}", planted(rated, 0.08, rng))]
        if kind in ("learner", "native") and rng.random() < 0.25:
            size = round(len(rated.targets) * rng.uniform(0.5, 1.3)) + 1
            text = " ".join(learners[at].text for at in rng.integers(len(learners), size=size))
            versions.append(("other text", uniform(targets_of(" ".join(text.split()[:size])), 0)))
        return [
            each
            for version in [(kind, rated), *versions]
            for each in examples_of(name, version[0], fold, version[1], segments)
        ]

    def learner(recording) -> list[Example]:
        scores = corpus.labels(data)[recording.id]
        rated = Rated(
            targets_of(recording.text, recording.phones),
            [np.array(word["phones-accuracy"]) / 2 for word in scores["words"]],
            np.array([word["accuracy"] for word in scores["words"]]) / 10,
            np.array([scores[name] for name in corpus.SENTENCE_LABELS]) / 10,
        )
        layers = np.load(cache / "train" / f"{recording.id}.npy")
        return variations(recording.id, "learner", corpus.fold_of(recording), rated, layers)

    def reader(recording) -> list[Example]:
        layers = np.load(recognizer_cache / "native" / f"{recording.id}.npy")
        fold = 0 if recording.speaker in native.DEV_SPEAKERS else -1
        return variations(recording.id, "native", fold, uniform(targets_of(recording.text), 1), layers)

    def made(path: Path) -> list[Example]:
        file, rng = np.load(path), generator(0, "cut", path.stem)
        phones = symbols(file["phones"].tolist())
        cuts = (
            [0, len(phones)]
            if "word" in path.stem
            else [0, *(at for at in range(2, len(phones) - 1, 2) if rng.random() < 0.55), len(phones)]
        )
        words = [phones[start:stop] for start, stop in zip(cuts, cuts[1:], strict=False)]  # noqa: RUF007
        targets = [Target("", ((word, (0,) * len(word)),)) for word in words]
        rated = uniform(targets, 1)
        # Some of these clips were made with odd phones on purpose, which no rater would call fluent.
        rated.sentence[1:3] = NO_LABEL
        return variations(path.stem, "made", -1, rated, file["features"]) if phones else []

    files = (
        sorted((recognizer_cache / "made").glob("*word*.npz"))[::7]
        + sorted((recognizer_cache / "made").glob("*sentence*.npz"))[::3]
    )
    readers = native.recordings(data, "dev") + native.recordings(data, "train")[::2]
    jobs = [(learner, learners), (reader, readers), (made, files)]
    return [example for work, items in jobs for group in ordered_map(work, items) for example in group]
