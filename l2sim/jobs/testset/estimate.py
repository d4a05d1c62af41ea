"""Says how much audio a test set will hold, and how long it should take, before it starts."""

from collections.abc import Iterable

from l2sim.jobs.testset.plan import Reading
from l2sim.runtime.workers import worker_count
from l2sim.speech.voices.registry import PIPER_VOICES

CHARACTERS_A_SECOND = 16
# Core-seconds for each second of audio, on the machine named in docs/figures.md.
MEDIUM_PIPER_COST, HIGH_PIPER_COST, OTHER_VOICE_COST, VERIFYING_COST = 0.09, 0.4, 1.1, 0.1


def _voice_cost(voice: str) -> float:
    voice = voice.partition("@")[0]
    file = PIPER_VOICES[voice].file if voice in PIPER_VOICES else voice
    if not file.endswith(".onnx"):
        return OTHER_VOICE_COST
    return HIGH_PIPER_COST if file.endswith("high.onnx") else MEDIUM_PIPER_COST


def in_words(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def describe_job(readings: Iterable[Reading], conditions: int, verify: bool, workers: int) -> str:
    clips, audio, work = 0, 0.0, 0.0
    for reading in readings:
        speaker = reading.reader.speaker
        pace = speaker.profile.rhythm.pace ** min(speaker.strength, 1.5) if speaker else 1
        seconds = 0.2 + len(reading.line.text) / CHARACTERS_A_SECOND / pace
        clips, audio = clips + conditions, audio + conditions * seconds
        work += seconds * (_voice_cost(reading.reader.voice) + VERIFYING_COST * conditions * bool(verify and speaker))
    cores = min(workers, worker_count())
    size = f"{clips:,} clips, about {audio / 3600:.2g} hours of audio."
    return f"{size} Expected time: about {in_words(work / cores)} on {cores} core{'s' * (cores > 1)}."
