from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import l2sim
from l2sim.evaluation import cepstra
from l2sim.evaluation.dtw import warp
from l2sim.speech.audio import Audio


def textbook_dtw(first, second):
    table = np.full((len(first) + 1, len(second) + 1), np.inf)
    table[0, 0] = 0
    for i, j in np.ndindex(len(first), len(second)):
        table[i + 1, j + 1] = np.linalg.norm(first[i] - second[j]) + min(table[i, j], table[i, j + 1], table[i + 1, j])
    return table[-1, -1]


@given(st.sampled_from([1, 2, 7, 30, 300]), st.integers(1, 12), st.integers(0, 100))
def test_the_warp_is_exact_and_symmetric(rows, columns, seed):
    first, second = np.split(np.random.default_rng(seed).standard_normal((rows + columns, 3)), [rows])
    total, steps = warp(first, second)
    assert total == pytest.approx(textbook_dtw(first, second))
    assert max(rows, columns) <= steps < rows + columns
    assert warp(second, first) == (pytest.approx(total), steps)


def test_near_frames_keep_their_digits():
    frames = np.random.default_rng(0).standard_normal((50, 768), np.float32)
    assert warp(frames, frames) == (0, 50)
    assert warp(frames, frames + np.float32(1e-3))[0] == pytest.approx(50 * 768**0.5 * 1e-3, rel=1e-3)


def test_cepstra_recover_a_known_warped_spectrum():
    delay = np.exp(-1j * np.linspace(0, np.pi, cepstra.BINS))
    all_pass = (delay - cepstra.ALPHA) / (1 - cepstra.ALPHA * delay)
    log_amplitude = (3 + 0.7 * all_pass - 0.2 * all_pass**5).real
    expected = np.zeros(cepstra.ORDER)
    expected[[0, 4]] = 0.7, -0.2
    assert log_amplitude @ cepstra._cosines() == pytest.approx(expected, abs=1e-6)


@pytest.fixture(scope="module")
def think():
    return l2sim.say("think", voice="john").audio


@pytest.mark.parametrize("gain", [0.5, 0.3, 0.01])
def test_volume_changes_no_comparison(think, gain):
    quiet, sink = Audio(think.samples * gain), l2sim.say("sink", voice="john").audio
    own, other, usual = l2sim.distance(quiet, think), l2sim.distance(quiet, sink), l2sim.distance(think, sink)
    assert own.mcd < 0.01 and own.ppg < 0.05
    # The int8 encoder rounds each gain differently. That noise is at right angles to any real difference.
    assert astuple(other) == pytest.approx(astuple(usual), rel=0.1)


def test_distances_grow_with_the_difference(think):
    again, near, far = (
        l2sim.distance(think, l2sim.say(word, voice="john", seed=1).audio) for word in ("think", "sink", "bowl")
    )
    for name in ("mcd", "ppg", "wav2vec2"):
        assert 0 < getattr(again, name) < getattr(near, name) < getattr(far, name)


def test_silence_is_refused(think):
    with pytest.raises(l2sim.L2simError, match="silent"):
        l2sim.distance(think, Audio(np.zeros(8000, np.float32)))
