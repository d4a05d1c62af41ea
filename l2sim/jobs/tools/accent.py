"""`accent`: the phones with which one speaker would read some lines. No audio is made."""

from collections.abc import Iterator
from dataclasses import dataclass

from l2sim.accents.methods import draw_speaker
from l2sim.accents.speaker import Edit
from l2sim.corpus.clips import Failure
from l2sim.corpus.texts import occurrences, read_lexicon, read_lines
from l2sim.jobs.inputs import note_guesses
from l2sim.jobs.tools.settings import AccentSettings
from l2sim.phonology.articulation import phone_writer
from l2sim.phonology.g2p import pronounce
from l2sim.runtime.errors import InputError, located
from l2sim.runtime.settings import takes


@dataclass(frozen=True)
class AccentedLine:
    id: str
    text: str
    words: tuple[tuple[Edit, ...], ...]

    @property
    def phones(self) -> tuple[Edit, ...]:
        return tuple(edit for word in self.words for edit in word)


@takes(AccentSettings)
def accent(settings: AccentSettings) -> Iterator[AccentedLine | Failure]:
    """Yields a result for each line, in order. One seed is one speaker: a test set's first."""
    speaker = draw_speaker(settings.l1, settings.method, settings.strength, settings.seed, settings.base)
    texts, entries = read_lines(settings.lines), read_lexicon(settings.lexicon)
    write_phone = phone_writer(settings.notation)

    def results() -> Iterator[AccentedLine | Failure]:
        guessed: dict[str, str] = {}
        for line, occurrence in occurrences(texts):
            try:
                with located(line.where):
                    utterance = pronounce(line.text, entries)
                    words = speaker.accent(utterance, occurrence).words
            except InputError as error:
                yield Failure(line.id, str(error))
                continue
            guessed |= utterance.guessed
            written = (tuple(edit.written(write_phone) for edit in word.edits) for word in words)
            yield AccentedLine(line.id, line.text, tuple(written))
        note_guesses(guessed, settings.progress)

    return results()
