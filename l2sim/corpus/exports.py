"""Writes a test set's manifests for NeMo and Lhotse. Hugging Face reads `metadata.jsonl` as it is."""

from typing import Any

from l2sim.corpus.clips import Clip

RATE = 16_000


def _labels(clip: Clip) -> dict[str, Any]:
    return {name: getattr(clip, name) for name in ("l1", "voice", "sex", "method", "strength", "condition", "control")}


def _nemo(clip: Clip) -> dict[str, Any]:
    row = {"audio_filepath": clip.file_name, "duration": clip.duration, "text": clip.text, "speaker": clip.speaker}
    return row | _labels(clip)


def _recording(clip: Clip) -> dict[str, Any]:
    return {
        "id": clip.id,
        "sources": [{"type": "file", "channels": [0], "source": clip.file_name}],
        "sampling_rate": RATE,
        "num_samples": round(clip.duration * RATE),
        "duration": clip.duration,
        "channel_ids": [0],
    }


def _supervision(clip: Clip) -> dict[str, Any]:
    said = (phone for phone in clip.phones if phone.realized)
    spoken = [[phone.realized, phone.start, round(phone.end - phone.start, 3)] for phone in said]
    return {
        "id": clip.id,
        "recording_id": clip.id,
        "start": 0,
        "duration": clip.duration,
        "channel": 0,
        "text": clip.text,
        "language": "English",
        "speaker": clip.speaker,
        "custom": _labels(clip),
        "alignment": {"phone": spoken},
    }


def _cut(clip: Clip) -> dict[str, Any]:
    whole = {"id": clip.id, "start": 0, "duration": clip.duration, "channel": 0, "type": "MonoCut"}
    return {**whole, "supervisions": [_supervision(clip)], "recording": _recording(clip)}


EXPORTS = {
    "nemo_manifest.jsonl": _nemo,
    "lhotse_recordings.jsonl": _recording,
    "lhotse_supervisions.jsonl": _supervision,
    "lhotse_cuts.jsonl": _cut,
}
