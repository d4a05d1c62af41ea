"""The acoustic channel: everything is synthesised, and heard by the phone recogniser."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from l2sim.agents.messages import Scores, Spoken
from l2sim.assessment.gop import TOP_SCORE, Assessment, Scorer
from l2sim.phonology.alignment import edit_count
from l2sim.phonology.phones import CLASSES, NOTHING, PHONES, indices, symbols
from l2sim.runtime.errors import InputError, first_line
from l2sim.runtime.seeds import derive_seed
from l2sim.runtime.workers import THREAD_NAME, worker_count
from l2sim.simulator.matching import against_targets, pick
from l2sim.speech.ears import Ears, Hearing
from l2sim.speech.script import Script, Sound
from l2sim.speech.voices import load_voice

# The teacher's clips come round again; a learner's are needed only until they are recorded.
KEPT_CLIPS = {"teacher": 600, "learner": 32}
# A teacher who hears its own clip come out wrong tries again at another pace, and plays the clearest.
RETAKE_PACES = (1, 1.15, 0.9)
Role = Literal["teacher", "learner"]


@dataclass(frozen=True)
class Take:
    """One clip's identity: the same take always sounds the same."""

    role: Role
    sounds: tuple[Sound, ...]
    number: int
    voice: int = 0


def takes_of(role: Role, spoken: Spoken) -> list[Take]:
    columns = (spoken.phones, spoken.toward, spoken.weight, spoken.stress, spoken.stretch)
    return [
        Take(role, tuple(filter(None, map(_sound, *(column[row].tolist() for column in columns)))), number, voice)
        for row, (number, voice) in enumerate(zip(spoken.take.tolist(), spoken.voice.tolist(), strict=True))
    ]


def _sound(phone: int, toward: int, weight: float, stress: int, stretch: float) -> Sound | None:
    if phone == toward or weight in (0, 1) or NOTHING in (phone, toward):
        said = toward if weight > 0.5 else phone
        return None if said == NOTHING else Sound(PHONES[said], stress, stretch=stretch)
    return Sound(PHONES[phone], stress, PHONES[toward], weight, stretch)


class AcousticChannel:
    def __init__(
        self, teacher_voices: Sequence[str], learner_voice: str, ears: Ears, scorer: Scorer, seed: int
    ) -> None:
        """A voice is loaded when it first speaks."""
        self._voices = {"teacher": teacher_voices, "learner": [learner_voice]}
        self._ears = ears
        self._scorer = scorer
        self._seed = seed
        self._pool = ThreadPoolExecutor(worker_count(), THREAD_NAME)
        # Clips made ahead have their own queue, so that a clip that is needed now never waits behind them.
        self._spare = ThreadPoolExecutor(max(1, worker_count() - 1), THREAD_NAME)
        self._ahead: dict[Take, Future[Hearing]] = {}
        self._clips: dict[str, OrderedDict[Take, Future[Hearing]]] = {role: OrderedDict() for role in KEPT_CLIPS}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for pool in (self._spare, self._pool):
            pool.shutdown(cancel_futures=True)

    def prepare(self, takes: Sequence[Take]) -> None:
        """Has idle cores make these clips, in this order, in place of those that were asked for before."""
        if worker_count() == 1:
            return
        with self._lock:
            begun = {take: future for take, future in self._ahead.items() if not future.cancel()}
            self._ahead = {
                take: begun.get(take) or self._spare.submit(self._render, take)
                for take in dict.fromkeys(takes)
                if take not in self._clips[take.role]
            }

    def _clip(self, take: Take) -> Future[Hearing]:
        with self._lock:
            clips = self._clips[take.role]
            if take not in clips:
                ahead = self._ahead.pop(take, None)
                clips[take] = ahead if ahead and not ahead.cancel() else self._pool.submit(self._render, take)
            clips.move_to_end(take)
            if len(clips) > KEPT_CLIPS[take.role]:
                clips.popitem(last=False)
            return clips[take]

    def hear(self, takes: Sequence[Take]) -> list[Hearing]:
        return [future.result() for future in [self._clip(take) for take in takes]]

    def _render(self, take: Take) -> Hearing:
        seed = derive_seed(self._seed, take.role, take.number, *(sound.phone for sound in take.sounds))
        voice = load_voice(self._voices[take.role][take.voice])
        meant, tries = [sound.phone for sound in take.sounds], []
        for number, pace in enumerate(RETAKE_PACES if take.role == "teacher" else [1]):
            script = Script.from_sounds([replace(sound, stretch=sound.stretch * pace) for sound in take.sounds])
            tries.append(self._ears.hear(voice.speak(script, seed + number).audio))
            if not edit_count(meant, tries[-1].phones):
                break
        return min(tries, key=lambda hearing: edit_count(meant, hearing.phones))

    def _hear_rows(self, role: Role, spoken: Spoken) -> dict[int, Hearing]:
        takes = {row: take for row, take in enumerate(takes_of(role, spoken)) if take.sounds}
        return dict(zip(takes, self.hear(list(takes.values())), strict=True))

    def teacher_says(self, spoken: Spoken) -> np.ndarray:
        hearings = self._hear_rows("teacher", spoken)
        width = max([1, *(len(hearing.phones) for hearing in hearings.values())])
        posteriors = np.zeros((len(spoken.take), width, CLASSES), np.float32)
        posteriors[..., NOTHING] = 1
        for row, hearing in hearings.items():
            posteriors[row, : len(hearing.phones)] = hearing.posteriors
        return posteriors

    def teacher_hears_itself(self, spoken: Spoken, targets: np.ndarray) -> Scores:
        return self._score(self._hear_rows("teacher", spoken), targets)

    def learner_says(self, spoken: Spoken, targets: np.ndarray) -> Scores:
        return self._score(self._hear_rows("learner", spoken), targets)

    def _score(self, hearings: dict[int, Hearing], targets: np.ndarray) -> Scores:
        scores, inserted = np.where(targets == NOTHING, np.nan, 0), np.zeros(len(targets), int)
        heard = np.full((len(targets), max([1, *(len(each.phones) for each in hearings.values())])), NOTHING)
        for row, hearing in hearings.items():
            assessment = self._assess(hearing, symbols(targets[row]))
            scores[row, : len(assessment.scores)], inserted[row] = assessment.scores, assessment.inserted
            heard[row, : len(hearing.phones)] = indices(hearing.phones)
        return Scores(scores, inserted, pick(heard, against_targets(heard, targets)[0]))

    def _assess(self, hearing: Hearing, word: Sequence[str]) -> Assessment:
        name = type(self._scorer).__name__
        try:
            assessment = self._scorer.score(hearing, word)
        except Exception as error:
            raise InputError(f"The scorer {name} failed: {first_line(error)}") from error
        scores = getattr(assessment, "scores", ())
        if len(scores) != len(word) or not all(0 <= score <= TOP_SCORE for score in scores):
            raise InputError(f"{name} must give an Assessment with a score from 0 to 2 for each phone.")
        return assessment
