"""`distance`: how far apart two recordings are, or how far speakers are from references."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple, dataclass
from functools import partial

import numpy as np

from l2sim.corpus.clips import Failure
from l2sim.corpus.recording import Recording
from l2sim.evaluation.distances import Distances, Frames, trimmed
from l2sim.jobs.inputs import read_recordings
from l2sim.jobs.tools.settings import DistanceSettings, DistancesSettings
from l2sim.phonology.text.reader import likeliest, read
from l2sim.runtime.errors import InputError, located
from l2sim.runtime.files import StrPath
from l2sim.runtime.progress import track
from l2sim.runtime.settings import takes
from l2sim.runtime.workers import ordered_map
from l2sim.speech.audio import Audio, read_audio
from l2sim.speech.phone_recognizer import PhoneRecognizer, default_phone_recognizer
from l2sim.speech.recordings import audio_of

# An exact warp takes time in proportion to the product of the two lengths.
MAX_SECONDS = 600


@dataclass(frozen=True)
class MeanDistances(Distances):
    id: str
    references: int


@takes(DistanceSettings)
def distance(settings: DistanceSettings) -> Distances:
    """MCD, PPG distortion and wav2vec2 distortion, each after its own exact time warp."""
    clips = [
        _prepared(source, "The clip")
        if isinstance(source, Audio)
        else _prepared(read_audio(source, MAX_SECONDS), source)
        for source in (settings.first, settings.second)
    ]
    recognizer = default_phone_recognizer(settings.device)
    first_frames, second_frames = ordered_map(lambda clip: Frames.from_recognition(recognizer.recognize(clip)), clips)
    return first_frames.distances(second_frames)


@takes(DistancesSettings)
def distances(settings: DistancesSettings) -> list[MeanDistances | Failure]:
    """Each recording's mean distances to the references with the same words. Nobody is their own reference."""
    recordings = read_recordings(settings.manifest, settings.base)
    references = _by_words(read_recordings(settings.against, settings.base))
    recognizer = default_phone_recognizer(settings.device)

    def results() -> Iterator[MeanDistances | Failure]:
        for words, group in _by_words(recordings).items():
            own = references.get(words, [])
            frames = ordered_map(partial(_reference_frames, recognizer), own, settings.workers)
            heard = list(zip(own, frames, strict=True))
            yield from ordered_map(partial(_mean_distances, recognizer, heard), group, settings.workers)

    by_id = {result.id: result for result in track(results(), len(recordings), "Comparing", settings.progress)}
    return [by_id[recording.id] for recording in recordings]


def _prepared(audio: Audio, name: StrPath) -> Audio:
    if audio.seconds > MAX_SECONDS:
        raise InputError(f"{name}: longer than the limit of {MAX_SECONDS // 60} minutes.")
    if audio.is_silent:
        raise InputError(f"{name}: silent, so there is nothing to compare.")
    return trimmed(audio)


def _by_words(recordings: Sequence[Recording]) -> dict[str, list[Recording]]:
    groups = defaultdict(list)
    for recording in recordings:
        words = (word.lower() for token in read(recording.text) for word in likeliest(token))
        groups[" ".join(words)].append(recording)
    return groups


def _frames(recognizer: PhoneRecognizer, recording: Recording) -> Frames:
    return Frames.from_recognition(recognizer.recognize(_prepared(audio_of(recording, MAX_SECONDS), recording.audio)))


def _reference_frames(recognizer: PhoneRecognizer, recording: Recording) -> Frames:
    """A broken reference stops the run: leaving it out would change everyone's mean unseen."""
    with located(recording.where):
        return _frames(recognizer, recording)


def _mean_distances(
    recognizer: PhoneRecognizer, references: Sequence[tuple[Recording, Frames]], recording: Recording
) -> MeanDistances | Failure:
    def place(each: Recording) -> tuple:
        return each.audio.resolve(), each.span, each.channel

    def is_own(other: Recording) -> bool:
        is_same_audio = place(other) == place(recording)
        is_same_speaker = (other.speaker, other.l1) == (recording.speaker, recording.l1)
        return is_same_audio or (is_same_speaker and bool(recording.speaker))

    others = [frames for other, frames in references if not is_own(other)]
    try:
        with located(recording.where):
            if not others or not recording.text:
                raise InputError("no other speaker among the references reads this text.")
            frames = _frames(recognizer, recording)
    except InputError as error:
        return Failure(recording.id, str(error))
    means = Distances(*np.mean([astuple(frames.distances(other)) for other in others], 0).round(4).tolist())
    return MeanDistances(**asdict(means), id=recording.id, references=len(others))
