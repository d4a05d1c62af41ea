"""Adds to a lesson's record what only real audio has: the clips, the free decoding and the distances."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from l2sim.evaluation.distances import Distances, Frames
from l2sim.evaluation.lesson_record import LessonRecord
from l2sim.evaluation.lesson_result import REPLACED_FILES, WAITING, Item, Turn
from l2sim.phonology.words import Word
from l2sim.runtime.cache import fingerprint
from l2sim.runtime.journal import Memo
from l2sim.runtime.runs import Run
from l2sim.simulator.acoustic import AcousticChannel, Take, takes_of
from l2sim.simulator.foresight import Foresight
from l2sim.simulator.lesson import Lesson, Step
from l2sim.speech.audio import RATE, Audio

PAUSE_SECONDS = 0.4
WORDS_AHEAD = 2


class AcousticRecord(LessonRecord):
    def __init__(
        self,
        words: Sequence[Word],
        lesson: Lesson,
        write_phone: Callable[[str], str],
        channel: AcousticChannel,
        run: Run,
        memo: Memo,
    ) -> None:
        super().__init__(words, lesson.teacher, write_phone)
        self._channel, self._run, self._memo = channel, run, memo
        self._foresight = Foresight(lesson)
        self._files: dict[tuple[int, tuple[Take, ...]], str] = {}

    @property
    def voices(self) -> set[int]:
        """Those of the teacher's voices that were played."""
        return {take.voice for _, said in self._files for take in said if take.role == "teacher"}

    def put_clips_in_place(self) -> None:
        if self._run.was_complete:
            self._run.reopen(removing=REPLACED_FILES)
            for name in self._files.values():
                self._path(name).replace(self._run.folder / name)

    def _path(self, name: str) -> Path:
        path = self._run.folder / name
        return path.with_name(WAITING + path.name) if self._run.was_complete else path

    def _references(self, item: int) -> list[Take]:
        """The teacher's first and third renditions, and the first again in the learner's voice."""
        first, other = takes_of("teacher", self._teacher.say(*np.array([[item, item], [0, 2], [-1, -1], [0, 0]])))
        return [first, other, replace(first, role="learner")]

    def _turn(self, step: Step, item: int, number: int) -> Turn:
        self._foresight.note(step)
        if not self._memo.is_replaying:
            coming = range(item, min(item + WORDS_AHEAD + 1, len(self._words)))
            self._channel.prepare(
                [take for at in coming for take in (*self._foresight.takes(at), *self._references(at))]
            )
        played = [takes_of("teacher", spoken)[0] for spoken in (step.aside, step.model) if spoken]
        turn = replace(super()._turn(step, item, number), teacher_audio=self._keep(item, number, played))
        if not step.plan.attempt[0]:
            return turn
        [attempt] = takes_of("learner", step.attempt)
        heard = self._recall(("heard", attempt), lambda: self._channel.hear([attempt])[0].phones)
        return replace(
            turn,
            heard=self._written(heard),
            learner_audio=self._keep(item, number, [attempt], "learner"),
            distances=self._distances(attempt, self._references(item)[0]),
        )

    def _outcome(self, item: int, turns: int, mastered: bool) -> Item:
        first, other, native = self._references(item)
        outcome = super()._outcome(item, turns, mastered)
        return replace(
            outcome, voice_floor=self._distances(native, first), rendition_floor=self._distances(other, first)
        )

    def _recall(self, key: tuple, work: Callable[[], Sequence]) -> Sequence:
        return self._memo.recall(fingerprint(repr(key)), work)

    def _distances(self, *takes: Take) -> Distances:
        def measured() -> tuple:
            first, second = map(Frames.from_hearing, self._channel.hear(takes))
            return astuple(first.distances(second))

        return Distances(*self._recall(("distances", *takes), measured))

    def _keep(self, item: int, turn: int, takes: Sequence[Take], role: str = "teacher") -> str | None:
        """All that one side said in a turn is one file."""
        said = tuple(take for take in takes if take.sounds or role == "learner")
        if said and (item, said) not in self._files:
            self._files[item, said] = f"audio/{item + 1:03}-{role}-{turn:02}.wav"
            path = self._path(self._files[item, said])
            if not (self._memo.is_replaying and path.is_file()):
                pause = np.zeros(round(PAUSE_SECONDS * RATE), np.float32)
                pieces = [piece for clip in self._channel.hear(said) for piece in (pause, clip.audio.samples)]
                Audio(np.concatenate(pieces[1:])).save(path)
        return self._files.get((item, said))
