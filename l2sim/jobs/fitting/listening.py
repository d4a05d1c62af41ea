"""What the phone recogniser hears at each phone of a text."""

from dataclasses import dataclass

import numpy as np

from l2sim.accents.contexts import sites_of
from l2sim.accents.shading import HeardToken
from l2sim.assessment.reading import line_up
from l2sim.assessment.segments import segments_of
from l2sim.assessment.targets import Target
from l2sim.corpus.annotations import Annotation
from l2sim.phonology.alignment import GAP
from l2sim.phonology.phones import CLASSES, INDEX, NOTHING, PHONES, phoneme
from l2sim.phonology.words import Utterance
from l2sim.speech.audio import Audio
from l2sim.speech.phone_recognizer import PhoneRecognizer

# Another phone must be heard this surely to count as an error, and not as a shade.
SURE = 0.7


@dataclass(frozen=True, eq=False)
class HeardReading:
    annotation: Annotation
    """Its sure errors, as a phonetician would have listed them."""
    words: list[list[HeardToken]]
    """Empty for a word that was left out."""
    seconds: float

    @property
    def tokens(self) -> list[HeardToken]:
        return [token for word in self.words for token in word]

    @property
    def word_errors(self) -> list[float]:
        """For each word, the share of its phones that were heard as something else."""
        right = ([token.shares[INDEX[token.site.phone]] for token in word] for word in self.words)
        return [1 - float(np.mean(own or [0])) for own in right]


def listen(recognizer: PhoneRecognizer, audio: Audio, utterance: Utterance, speaker: str = "") -> HeardReading:
    segments = segments_of(recognizer.recognize(audio))
    read = line_up([Target(word.text, ((word.phones, word.stress),), word.pause) for word in utterance.words], segments)
    words, changes, last = [], list[tuple[str | None, str | None]](), None
    for word, sites in zip(read, sites_of(utterance), strict=True):
        tokens = []
        for site, partner in zip((site for site in sites if not site.is_gap), word.partners.tolist(), strict=True):
            shares, frames = np.eye(CLASSES)[NOTHING], 0
            if partner != GAP:
                shares, frames = segments.posteriors[partner].astype(float), int(np.ptp(segments.frames[partner]))
                alike = [at for at, phone in enumerate(PHONES) if phoneme(phone) == phoneme(site.phone)]
                shares[alike], shares[INDEX[site.phone]] = 0, shares[alike].sum()
                # A longer stretch between two of the text's sounds is a restart or another word.
                if last is not None and partner == last + 2 and segments.posteriors[last + 1, :NOTHING].max() > SURE:
                    changes.append((None, PHONES[segments.best[last + 1]]))
                last = partner
            tokens.append(HeardToken(site, shares, frames))
            heard = (*PHONES, None)[shares.argmax()] if shares.max() > SURE else site.phone
            changes += [] if word.is_skipped else [(site.phone, heard)]
        words.append([] if word.is_skipped else tokens)
    return HeardReading(Annotation(speaker, "", utterance, tuple(changes)), words, audio.seconds)
