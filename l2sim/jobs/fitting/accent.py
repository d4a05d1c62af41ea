"""From what was heard in some readings to a profile, and how well that matches readings it was not fitted to."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from l2sim.accents.fitted import FittedModel, with_counts
from l2sim.accents.profile import DELETED, Profile, Rhythm, Shade
from l2sim.accents.prosody import script_of
from l2sim.accents.shading import severity_at, shading_of, slowness_of, unclarity
from l2sim.accents.speaker import Speaker
from l2sim.jobs.fitting.listening import HeardReading, listen
from l2sim.phonology.phones import PHONES
from l2sim.runtime.workers import ordered_map
from l2sim.speech.phone_recognizer import PhoneRecognizer
from l2sim.speech.script import Script
from l2sim.speech.voices.registry import LEARNER_VOICE, TEACHER_VOICE, load_voice

# Speakers are taken to lack a phone that is heard as something else more often than this.
LACKED = 0.5
_ALWAYS_THERE = ("ə", "m")


def _sounds(shading: dict[str, Shade]) -> dict:
    """What a lesson needs to know of a language, where the recordings are all there is."""
    others = {phone: shading[phone].toward for phone in PHONES if phone in shading and phone not in _ALWAYS_THERE}
    lacked = {phone: toward for phone, toward in others.items() if sum(toward.values()) > LACKED}
    inventory = tuple(phone for phone in PHONES if phone not in lacked)
    kept = {
        phone: {own: toward[own] for own in toward if own in (*inventory, DELETED)} for phone, toward in lacked.items()
    }
    return {"inventory": inventory, "similar": {phone: shares for phone, shares in kept.items() if shares}}


def accent_of(readings: Sequence[HeardReading], base: Profile) -> Profile:
    """`base` has the basis `recordings` if it lends nothing but its name."""
    tokens = [token for reading in readings for token in reading.tokens]
    shading, pace = shading_of(tokens), round(float(np.clip(1 / slowness_of(tokens), 0.5, 2)), 2)
    # The errors are counted by the same recogniser, and so already carry half of the difference between speakers.
    measured = {"shading": shading, "severity": round(severity_at(unclarity(tokens)) ** 0.5, 2), "checked": ""}
    if base.basis == "recordings":
        measured |= {"rhythm": Rhythm(pace=pace), **_sounds(shading)}
    else:
        measured |= {"rhythm": base.rhythm.model_copy(update={"pace": pace})}
    return with_counts(base.model_copy(update=measured), [reading.annotation for reading in readings])


def match_with(
    held_back: Sequence[HeardReading], profile: Profile, recognizer: PhoneRecognizer, workers: int | None
) -> str:
    """Two synthetic speakers read the same texts, beside an unaccented voice, and one recogniser hears them all."""
    model = FittedModel(profile)

    def read(speaker: Speaker | None, voice: str, real: HeardReading) -> HeardReading:
        utterance = real.annotation.utterance
        script = script_of(speaker.accent(utterance), speaker) if speaker else Script.from_utterance(utterance)
        return listen(recognizer, load_voice(voice).speak(script, 0).audio, utterance)

    readers = [(Speaker(profile, model, number=at), voice) for at, voice in enumerate((LEARNER_VOICE, TEACHER_VOICE))]
    made = [
        list(ordered_map(partial(read, *reader), held_back, workers)) for reader in (*readers, (None, LEARNER_VOICE))
    ]
    real, first, second, plain = (np.concatenate([each.word_errors for each in own]) for own in (held_back, *made))
    accented = (first + second) / 2
    ours, floor = (_correlation(real, own) for own in (accented, plain))
    return (
        f"On {len(held_back)} held-back clips, the phone recogniser mishears {real.mean():.0%} of real speech, "
        f"{accented.mean():.0%} of this accent and {plain.mean():.0%} of unaccented speech. By word, this accent's "
        f"errors follow the real ones at r = {ours:.2f}, and an unaccented voice's at {floor:.2f}."
    )


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if first.std() and second.std() else 0
