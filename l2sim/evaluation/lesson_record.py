"""Records one learner's lesson: what was said and heard in each turn, and how each word ended."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from l2sim.agents.teacher import Teacher
from l2sim.evaluation.lesson_result import Blend, Item, Turn
from l2sim.phonology.alignment import edit_count
from l2sim.phonology.phones import symbols
from l2sim.phonology.words import Word
from l2sim.simulator.acoustic import takes_of
from l2sim.simulator.lesson import Step


class LessonRecord:
    def __init__(self, words: Sequence[Word], teacher: Teacher, write_phone: Callable[[str], str]) -> None:
        self.turns: list[Turn] = []
        self._words = words
        self._teacher = teacher
        self._write_phone = write_phone
        self._scores: list[list[float]] = [[] for _ in words]

    def follow(self, steps: Iterable[Step]) -> Iterator[tuple[int, Item]]:
        """Records each step, and yields each word's position and outcome when it is finished."""
        for step in steps:
            item, progress = int(step.plan.item[0]), self._teacher.progress
            self.turns.append(turn := self._turn(step, item, int(progress.turns[0, item])))
            self._scores[item] += [] if turn.score is None else [turn.score]
            if progress.mastered[0, item] or progress.out_of_turns[0, item]:
                yield item, self._outcome(item, turn.turn, bool(progress.mastered[0, item]))

    def _turn(self, step: Step, item: int, number: int) -> Turn:
        word, is_tried = self._words[item], bool(step.plan.attempt[0])
        produced = symbols(step.attempt.dominant[0])
        return Turn(
            text=word.text,
            turn=number,
            target=self._written(word.phones),
            perceived=self._written(symbols(step.perceived[0])),
            produced=self._written(produced),
            heard=self._written(symbols(step.scores.heard[0])) if is_tried else [],
            score=round(float(step.scores.mean[0]), 4) if is_tried else None,
            teacher_audio=None,
            learner_audio=None,
            item=item,
            phone_scores=step.scores.phones[0, : len(word.phones)].round(4).tolist() if is_tried else [],
            blends=[
                Blend(self._write_phone(sound.phone), self._write_phone(sound.toward), round(sound.weight, 3))
                for sound in takes_of("learner", step.attempt)[0].sounds
                if sound.toward
            ],
            errors=edit_count(word.phones, produced) if is_tried else None,
            distances=None,
        )

    def _outcome(self, item: int, turns: int, mastered: bool) -> Item:
        first, last = (self._scores[item][0], self._scores[item][-1]) if self._scores[item] else (None, None)
        return Item(self._words[item].text, turns, mastered, first, last, None, None)

    def _written(self, phones: Iterable[str]) -> list[str]:
        return [self._write_phone(phone) for phone in phones]
