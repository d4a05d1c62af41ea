"""Measures `dd2`'s confusions for the built-in languages with a Latin spelling, and writes the shipped table.

python -m experiments.accents.confusions KOKORO_VOICES_FOLDER
"""

import json
from pathlib import Path

import typer

from l2sim.accents.confusions import SHIPPED_FILE, confusion_key, measure_confusions
from l2sim.accents.languages import BUILT_IN, load_profile
from l2sim.speech.voices.registry import LEARNER_VOICE, load_voice


def main(kokoro_voices: Path) -> None:
    table = {}
    for profile in map(load_profile, BUILT_IN):
        if profile.spelling:
            voice = load_voice(kokoro_voices / f"{profile.voice}.bin" if profile.voice else LEARNER_VOICE)
            table[confusion_key(profile)] = measure_confusions(profile, voice)
    SHIPPED_FILE.write_text(json.dumps(table, ensure_ascii=False, separators=(",", ":")), encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
