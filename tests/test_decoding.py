import io
import wave
from dataclasses import astuple

import av
import numpy as np
import pytest

import l2sim
from l2sim.corpus.textgrids import textgrid_bytes
from l2sim.speech.audio import RATE, Audio, read_audio


def tone(rate=RATE, seconds=1):
    return 0.8 * np.sin(np.arange(rate * seconds) * 2 * np.pi * 440 / rate).astype(np.float32)


def encoded(container, codec, rate, layout):
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container) as file:
        stream = file.add_stream(codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(tone(rate)[None] / 2, format="flt", layout="mono")
        frame.rate = rate
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


def sounding_seconds(audio):
    frames = audio.samples[: len(audio.samples) // 160 * 160].reshape(-1, 160)
    return (frames.std(1) > 0.1).sum() / 100


@pytest.mark.parametrize("second", [(44100, "mono"), (22050, "mono"), (44100, "stereo")])
@pytest.mark.parametrize("kind", [("mp3", "libmp3lame"), ("adts", "aac")])
def test_joined_files_are_read_whole(tmp_path, kind, second):
    (tmp_path / "joined").write_bytes(encoded(*kind, 44100, "mono") + encoded(*kind, *second))
    assert sounding_seconds(read_audio(tmp_path / "joined")) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("kind", [("mp3", "libmp3lame"), ("adts", "aac"), ("flac", "flac")])
@pytest.mark.parametrize("place", [0.5, 0.97])
def test_a_damaged_packet_costs_only_itself(tmp_path, kind, place):
    data = bytearray(encoded(*kind, 44100, "mono"))
    at = int(len(data) * place)
    data[at : at + 60] = b"\xff" * 60
    (tmp_path / "damaged").write_bytes(data[:-20])
    assert sounding_seconds(read_audio(tmp_path / "damaged")) > 0.7


@pytest.mark.parametrize(
    ("gains", "level"),
    [([1, 1], 1), ([1, -1], 1), ([1, -0.9], 0.95), ([0, 0, 0, 1, 0, 0], 1), ([0, 1], 1), ([0] * 11 + [1], 1)],
)
def test_channels_never_cancel_or_vanish(tmp_path, gains, level):
    channels = np.outer(tone(), gains)
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((len(gains), 2, RATE, 0, "NONE", ""))
        file.writeframes((channels * 32768).astype("<i2").tobytes())
    for audio in (read_audio(tmp_path / "a.wav"), Audio.from_array(channels), Audio.from_array(channels.T)):
        assert audio.samples == pytest.approx(level * tone(), abs=1e-3)


@pytest.fixture(scope="module")
def speech():
    return l2sim.say("Three thin birds were singing in the village.").audio.at_rate(RATE).as_saved().samples


def test_silence_at_the_ends_and_an_offset_are_no_distance(speech):
    padded = np.pad(speech, 2 * RATE + 77)
    for other in (padded, speech + 0.05, padded + 0.05):
        assert astuple(l2sim.distance(speech, Audio(other).as_saved())) == (0, 0, 0)
    hissing = (
        padded + np.pad(np.zeros_like(speech), 2 * RATE + 77, constant_values=1) * tone(seconds=9)[: len(padded)] / 1000
    )
    another = l2sim.say("Three thin birds were singing in the village.", voice="john").audio
    # The encoder's own rounding puts any two clips that differ at all about a fifth as far apart as two speakers.
    assert l2sim.distance(speech, hissing).wav2vec2 < l2sim.distance(speech, another).wav2vec2 / 3


def test_samples_as_other_libraries_give_them(speech):
    pcm, text = np.round(speech * 32767).astype(np.int16), "Three thin birds were singing in the village."
    for given in ((RATE, pcm), (speech, np.int64(RATE)), {"array": speech, "sampling_rate": RATE}):
        assert l2sim.score(given, text).accuracy > 9
    for given in ([[1, 2], [3]], None, (speech, "fast"), np.zeros((2, 2, 2)), {"array": speech}):
        with pytest.raises(l2sim.L2simError):
            l2sim.score(given, text)


def test_overlapping_times_still_make_a_textgrid():
    grid = textgrid_bytes(2, {"words": [(0, 1.2, "a"), (1, 1.1, "b"), (1.1, 3, "c")]}, {}).decode()
    assert '"a"' in grid and '"c"' in grid and "xmin = 1.2" in grid
