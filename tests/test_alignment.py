import jiwer
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from l2sim.phonology import alignment, ngrams
from l2sim.phonology.alignment import align_phones, edit_count
from l2sim.phonology.spelling import graphemes

phones = st.lists(st.sampled_from(["s", "θ", "i", "k", "aɪ"]), max_size=8)


@given(phones, phones)
def test_alignment_keeps_every_phone_and_is_as_short_as_jiwers(first, second):
    pairs = align_phones(first, second)
    assert [a for a, _ in pairs if a is not None] == list(range(len(first)))
    assert [b for _, b in pairs if b is not None] == list(range(len(second)))
    theirs = jiwer.process_words(" ".join(first), " ".join(second))
    assert edit_count(first, second) == theirs.substitutions + theirs.deletions + theirs.insertions


@given(st.integers(0, 6), st.integers(0, 6), st.integers(0, 1000))
def test_the_plain_and_the_compiled_aligner_agree(rows, columns, seed):
    rng = np.random.default_rng(seed)
    paired, deletion, insertion = (
        rng.integers(0, 3, (4, *shape)) / 3 for shape in ((rows, columns), [rows], [columns])
    )
    arguments = paired, np.arange(rows), deletion, insertion
    assert np.array_equal(alignment._partners(*arguments), alignment._compiled()(*arguments))


def test_the_more_similar_phones_are_paired():
    assert align_phones(["θ", "ɪ"], ["i"]) == [(0, None), (1, 0)]


def test_letters_are_given_to_their_phones():
    assert graphemes("school", ("s", "k", "u", "l")) == ("s", "ch", "oo", "l")


def test_ngram_probabilities_sum_to_one():
    tables = ngrams.fit(np.random.default_rng(0).integers(2, 7, (300, 6)).tolist())
    history = ngrams.extend(np.array(ngrams.BOUNDARY), np.array(3))
    every_token = ngrams.extend(history, np.arange(2**ngrams.BITS))
    assert np.exp(ngrams.log_probability(tables, every_token)).sum() == pytest.approx(1, abs=1e-4)
