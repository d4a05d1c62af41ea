"""`dd2`: the confusions that our recogniser makes when it hears `dd1` speech."""

import hashlib
import json
from collections import Counter, defaultdict
from pathlib import Path

from l2sim.accents.l1_reading import L1Reading
from l2sim.accents.languages import DATA
from l2sim.accents.profile import DELETED, Profile
from l2sim.accents.prosody import script_of
from l2sim.accents.similarity import Replacements
from l2sim.accents.speaker import Speaker
from l2sim.phonology.alignment import align_phones
from l2sim.phonology.dictionary import look_up, plain_words
from l2sim.phonology.g2p import pronounce
from l2sim.phonology.phones import PHONES, phoneme
from l2sim.runtime.cache import remembered
from l2sim.runtime.plugins import Plugin
from l2sim.runtime.seeds import generator
from l2sim.runtime.workers import ordered_map
from l2sim.speech.script import Voice

SHIPPED_FILE = DATA / "confusions.json"
WORDS_PER_PHONE = 5
Confusions = dict[str, dict[str, int]]


def probe_lines() -> list[str]:
    """Short dictionary words that hold every phone several times."""
    words = [word for word in plain_words() if 4 <= len(word) <= 6]
    readings = {words[at]: look_up(words[at]) for at in generator(0, "probe").permutation(len(words))[:8000]}
    having = ([word for word, reading in readings.items() if reading and phone in reading[0]] for phone in PHONES)
    chosen = list(dict.fromkeys(word for each in having for word in each[:WORDS_PER_PHONE]))
    return [" ".join(chosen[at :: len(chosen) // 6]) for at in range(len(chosen) // 6)]


def measure_confusions(profile: Profile, voice: Voice) -> Confusions:
    from l2sim.speech.phone_recognizer import default_phone_recognizer

    speaker, recognizer = Speaker(profile, L1Reading(profile)), default_phone_recognizer()
    readings = [(utterance.phones, script_of(speaker.accent(utterance))) for utterance in map(pronounce, probe_lines())]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    recognitions = ordered_map(lambda reading: recognizer.recognize(voice.speak(reading[1], 0).audio).phones, readings)
    for (canonical, _), heard in zip(readings, recognitions, strict=True):
        for first, second in align_phones(canonical, heard):
            if first is not None:
                counts[canonical[first]][DELETED if second is None else heard[second]] += 1
    return {phone: dict(counts[phone].most_common()) for phone in PHONES}


def confusion_key(profile: Profile) -> str:
    """Everything in a profile that the confusions depend on."""
    digest = hashlib.sha256(json.dumps([profile.inventory, profile.voice]).encode()).hexdigest()[:8]
    return f"{profile.spelling}-{digest}"


def confusion_replacements(profile: Profile, folder: Path) -> Replacements:
    """Shipped for the built-in languages; measured once, and cached, for others."""
    confusions = json.loads(SHIPPED_FILE.read_text(encoding="utf-8")).get(confusion_key(profile))
    if confusions is None:
        from l2sim.speech.voices.registry import LEARNER_VOICE, load_voice, voice_name

        L1Reading(profile)  # refuses a language with no Latin spelling before any model is fetched
        voice = voice_name(profile.voice or LEARNER_VOICE, folder)
        own = load_voice(voice).digest if profile.voice else ""
        key = confusion_key(profile) + (own.digest if isinstance(own, Plugin) else own)
        confusions = remembered("confusions-v1", key, lambda: measure_confusions(profile, load_voice(voice)))
    return {
        phone: {
            None if heard == DELETED else heard: count / sum(row.values())
            for heard, count in row.items()
            if phoneme(heard) != phoneme(phone)
        }
        for phone, row in confusions.items()
        if not profile.compatibility[phone]
    }
