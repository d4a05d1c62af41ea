"""What the recogniser hears in each corpus, kept in the work folder for the recipes that share it."""

import pickle
from collections.abc import Sequence
from pathlib import Path

from l2sim.corpus.recording import Recording
from l2sim.jobs.fitting.listening import HeardReading, listen
from l2sim.phonology.g2p import pronounce
from l2sim.runtime.workers import ordered_map
from l2sim.speech.phone_recognizer import default_phone_recognizer
from l2sim.speech.recordings import audio_of


def heard(recordings: Sequence[Recording], work: Path) -> list[HeardReading]:
    def one(recording: Recording) -> HeardReading:
        file = work / "heard" / f"{recording.id}.pickle"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            reading = listen(
                default_phone_recognizer(), audio_of(recording), pronounce(recording.text), recording.speaker
            )
            file.write_bytes(pickle.dumps(reading))
        return pickle.loads(file.read_bytes())

    return list(ordered_map(one, recordings))
