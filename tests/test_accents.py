import os
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import l2sim
from l2sim.accents.annotations import overlap
from l2sim.accents.languages import BUILT_IN, load_profile
from l2sim.accents.methods import draw_speaker
from l2sim.accents.prosody import script_of
from l2sim.accents.similarity import SharedFeatures
from l2sim.accents.speaker import Edit
from l2sim.accents.verification import verify
from l2sim.phonology.articulation import nearest_english
from l2sim.phonology.g2p import pronounce
from tests.conftest import SENTENCES


def edits(text, l1, repeats=1, **options):
    return [edit for line in l2sim.accent([text] * repeats, l1, **options) for edit in line.phones]


def share(text, l1, canonical, realized, **options):
    """How often the change happens for each reading, over several speakers."""
    drawn = [edit for seed in range(8) for edit in edits(text, l1, 25, seed=seed, **options)]
    return drawn.count(Edit(canonical, realized)) / 200


@given(
    st.sampled_from([*BUILT_IN, "polish", "thai"]),
    st.sampled_from(["fitted", "kb2"]),
    st.floats(0, 5),
    st.integers(0, 99),
)
def test_every_phone_is_accounted_for_and_given_to_the_voice(l1, method, strength, seed):
    speaker = draw_speaker(l1, method, strength, seed)
    utterance = pronounce("A judge chose the strange church, oh her.")
    accented = speaker.accent(utterance)
    assert tuple(edit.canonical for edit in accented.edits if edit.canonical) == utterance.phones
    assert all(word.phones for word in accented.words)
    assert [sound.phone for sound in script_of(accented, speaker).sounds] == [
        edit.realized or edit.canonical for edit in accented.edits if edit.is_sounded
    ]


@pytest.mark.parametrize("method", ["fitted", "kb1", "kb2", "dd1", "dd2"])
def test_strength_runs_from_native_and_only_adds_errors(method):
    levels = [edits(" ".join(SENTENCES), "spanish", 4, method=method, strength=strength) for strength in (0, 0.5, 1, 3)]
    counts = [sum(edit.op != "keep" for edit in level) for level in levels]
    assert 0 == counts[0] < counts[1] < counts[2] <= counts[3]
    wrong = [[edit.op != "keep" for edit in level if edit.canonical] for level in levels]
    assert (np.diff(np.array(wrong, int), axis=0) >= 0).all()


@pytest.mark.parametrize("l1", [*BUILT_IN, "turkish"])
def test_typical_speakers_make_as_many_errors_as_real_ones(l1):
    drawn = [edit for seed in range(6) for edit in edits(" ".join(SENTENCES), l1, 5, seed=seed)]
    assert 0.06 < sum(edit.op != "keep" for edit in drawn) / len(drawn) < 0.3


@pytest.mark.parametrize(
    ("l1", "more", "less", "canonical", "realized"),
    [
        ("mandarin", "ball", "leaf", "l", "w"),
        ("vietnamese", "cold", "day", "d", None),
        ("spanish", "lemon", "nurses", "ə", "ɔ"),
        ("spanish", "study", "sunny", None, "ɛ"),
        ("german", "dog", "go", "ɡ", "k"),
        ("japanese", "cat", "can", None, "oʊ"),
        ("japanese", "play", "pay", None, "ʊ"),
        ("cantonese", "fact", "tea", "t", None),
    ],
)
def test_errors_depend_on_position_spelling_and_syllables(l1, more, less, canonical, realized):
    assert share(more, l1, canonical, realized) > 0.03 + 2 * share(less, l1, canonical, realized)


def test_an_unseen_language_borrows_through_its_inventory():
    assert load_profile("greek").compatibility["ð"] and not load_profile("turkish").compatibility["ð"]
    assert share("this", "turkish", "ð", "d") > 1.5 * share("this", "greek", "ð", "d")


def test_a_speaker_keeps_its_habits_whatever_else_it_reads():
    def rates(word):
        return [edits(word, "french", 60, seed=seed).count(Edit("θ", "s")) for seed in range(12)]

    assert np.corrcoef(rates("thin"), rates("bath"))[0, 1] > 0.6
    assert list(l2sim.accent(SENTENCES, "hindi"))[1].words == next(l2sim.accent(SENTENCES[1:], "hindi")).words


def test_rhythm_stress_and_pace():
    utterance = pronounce("happy " * 40)

    def script(l1, strength):
        speaker = draw_speaker(l1, "kb2", strength, 0)
        return script_of(speaker.accent(utterance), speaker)

    assert {(sound.stretch, sound.stress) for word in script("french", 0).words for sound in word.sounds[-1:]} == {
        (1, 0)
    }
    assert 5 < sum(word.sounds[-1].stress for word in script("french", 1).words) < 25
    _, stressed, consonant, unstressed = script("spanish", 1).words[0].sounds
    assert stressed.stretch < consonant.stretch < unstressed.stretch and consonant.stretch > 1.15


@pytest.mark.parametrize("method", ["kb1", "kb2", "dd2"])
def test_the_papers_methods_change_only_missing_phones(method):
    profile = load_profile("french")
    changed = [edit for edit in edits(SENTENCES[1], "french", 3, method=method) if edit.op != "keep"]
    assert "ð" in {edit.canonical for edit in changed}
    assert not any(profile.compatibility[edit.canonical] for edit in changed)
    assert method == "dd2" or {edit.realized for edit in changed} <= set(profile.inventory)


def test_kb1_reads_the_phones_that_panphon_would_drop():
    kb1 = SharedFeatures()
    assert kb1.similarity("ɝ", "ə") > kb1.similarity("ɝ", "k")
    assert kb1.similarity("tʃ", "tɕ") > kb1.similarity("tʃ", "p")


def test_dd1_reads_the_spelling_and_needs_a_latin_one():
    assert [edit.realized for edit in edits("hotel", "spanish", method="dd1") if edit.realized] == ["o", "t", "e", "l"]
    for method in ("dd1", "dd2"):
        with pytest.raises(l2sim.L2simError, match="Latin spelling"):
            l2sim.accent(["hotel"], "mandarin", method=method)


@pytest.mark.parametrize("method", ["kb1", "dd1"])
def test_the_systems_encoding_makes_no_difference(method):
    program = f"import l2sim; print(ascii(list(l2sim.accent(['the judge'], 'spanish', method={method!r}))))"
    not_utf8 = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=not_utf8, text=True)
    assert printed.strip() == ascii(list(l2sim.accent(["the judge"], "spanish", method=method)))


@pytest.mark.parametrize("method", ["kb1", "dd1"])
def test_without_panphon_its_methods_name_the_extra(method):
    hide = "import sys, l2sim; sys.modules['panphon'] = None"
    program = f"{hide}; l2sim.accent(['the'], 'es'); l2sim.accent(['the'], 'es', method={method!r})"
    assert (
        "pip install 'l2sim[panphon]'"
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    )


class AlwaysM:
    def similarity(self, english, other):
        return float(other == "m")


def test_a_plugged_in_similarity():
    assert edits("thin", "french", method=f"{__name__}:AlwaysM")[0] == Edit("θ", "m")


@pytest.mark.parametrize(
    ("name", "language"),
    [("FRENCH ", "french"), ("cmn", "mandarin"), ("ja", "japanese"), ("pl", "polish"), ("Farsi", "persian")],
)
def test_names_and_codes(name, language):
    assert load_profile(name).name == language


@pytest.mark.parametrize("l1", BUILT_IN)
def test_built_in_profiles_fall_into_their_own_phones(l1):
    profile = load_profile(l1)
    assert {own for row in profile.similar.values() for own in row} <= {*profile.inventory, "-"}
    assert all(nearest_english(own) for own in profile.inventory)


def test_overlap_is_the_sum_of_the_smaller_shares():
    assert overlap(Counter(a=3, b=1), Counter(a=1, c=1)) == 0.5
    assert overlap(Counter(a=3), Counter()) == 0


THINK = [Edit("θ", "s"), Edit("ɪ", "ɪ"), Edit("ŋ", "ŋ"), Edit("k", None), Edit("s", "s"), Edit(None, "ə")]


@pytest.mark.parametrize(
    ("heard", "verdicts"),
    [
        ("s ɪ ŋ s ʌ", [True, True, True]),
        ("θ ɪ ŋ k s", [False, False, False]),
        ("f ɪ ŋ t s ə", [False, False, True]),
        ("", [False] * 3),
    ],
)
def test_verification(heard, verdicts):
    assert [verdict for verdict in verify(THINK, heard.split()) if verdict is not None] == verdicts


def test_a_phone_that_the_recogniser_lacks_is_never_verified():
    assert verify([replace(THINK[0], canonical="ɹ", realized="ʁ")], ["ɹ"]) == [False]
