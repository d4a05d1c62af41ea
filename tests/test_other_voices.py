"""Kokoro, Coqui and users' own voices."""

import importlib.util
import shutil
import subprocess
import tarfile

import numpy as np
import pytest

import l2sim
from l2sim.phonology.alignment import edit_count
from l2sim.phonology.g2p import pronounce
from l2sim.runtime.cache import cache_folder
from l2sim.speech.audio import Audio
from l2sim.speech.phone_recognizer import default_phone_recognizer
from l2sim.speech.script import Script, Sound, Speech, TimedPhone
from l2sim.speech.voices.registry import load_voice

HAS_COQUI = importlib.util.find_spec("TTS") is not None


@pytest.fixture(scope="module")
def kokoro():
    """The real model, with a voice file from its makers' npm package: not every hub mirror has those."""
    path = cache_folder() / "test-voices" / "af_heart.bin"
    if not path.is_file():
        if not shutil.which("npm"):
            pytest.skip("needs npm, to fetch a Kokoro voice")
        path.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "pack", "kokoro-js@1.2.1"], cwd=path.parent, check=True, capture_output=True)
        with tarfile.open(path.with_name("kokoro-js-1.2.1.tgz")) as package:
            path.write_bytes(package.extractfile("package/voices/af_heart.bin").read())
    return load_voice(path)


def test_kokoro_is_understood(kokoro):
    utterance = pronounce("She chose a large boat")
    speech = kokoro.speak(Script.from_utterance(utterance), 0)
    assert tuple(timed.phone for timed in speech.phones) == utterance.phones
    assert 0 < speech.phones[0].start < speech.phones[-1].end <= speech.audio.seconds
    assert edit_count(utterance.phones, default_phone_recognizer().recognize(speech.audio).phones) <= 4


def test_kokoro_keeps_foreign_phones_that_it_has(kokoro):
    speech = kokoro.speak(Script.from_sounds([Sound("ʁ"), Sound("y", 1), Sound("ɓ")]), 0)
    assert [timed.phone for timed in speech.phones] == ["ʁ", "y", "b"]


class Hum:
    def speak(self, script, seed):
        timed = (TimedPhone(sound.phone, at / 10, (at + 1) / 10) for at, sound in enumerate(script.sounds))
        return Speech(Audio(np.sin(np.arange(800 * len(script.sounds)) / 5), 8000), tuple(timed))


class Forgetful:
    def speak(self, script, seed):
        return Speech(Audio(np.zeros(100)), ())


def test_a_plugged_in_voice_is_used_and_checked():
    audio = l2sim.say("cat", voice=f"{__name__}:Hum").audio
    assert (audio.rate, audio.seconds) == (16_000, 0.3)
    with pytest.raises(l2sim.L2simError, match="one TimedPhone for each sound"):
        l2sim.say("cat", voice=f"{__name__}:Forgetful")
    with pytest.raises(l2sim.L2simError, match="needs `speak`"):
        l2sim.say("cat", voice=f"{__name__}:HAS_COQUI")


@pytest.mark.skipif(HAS_COQUI, reason="the extra is installed")
def test_missing_coqui_says_how_to_install_it():
    with pytest.raises(l2sim.L2simError, match="pip install"):
        l2sim.say("cat", voice="coqui=tts_models/en/ljspeech/vits")


@pytest.mark.skipif(not HAS_COQUI, reason="needs the coqui extra")
def test_coqui_is_seeded_timed_and_blends(tmp_path):
    import torch
    from TTS.tts.configs.vits_config import VitsConfig
    from TTS.tts.models.vits import Vits
    from TTS.tts.utils.text.characters import IPAPhonemes

    config = VitsConfig(phoneme_language="en-us", characters=IPAPhonemes().to_config(), use_phonemes=False)
    config.characters.characters_class = "TTS.tts.utils.text.characters.IPAPhonemes"
    config.model_args.upsample_initial_channel_decoder, config.model_args.init_discriminator = 32, False
    torch.save({"model": Vits(config).state_dict()}, tmp_path / "model.pth")
    config.use_phonemes = True
    config.save_json(tmp_path / "config.json")

    voice = load_voice(f"coqui={tmp_path}")
    plain, again, other, blended, slow = (
        voice.speak(Script.from_sounds([first, Sound("ɝ", 1), Sound("tʃ")]), seed)
        for first, seed in [
            (Sound("s"), 0),
            (Sound("s"), 0),
            (Sound("s"), 1),
            (Sound("s", 0, "θ", 0.4), 0),
            (Sound("s", stretch=5), 0),
        ]
    )
    assert [timed.phone for timed in plain.phones] == ["s", "ɝ", "tʃ"]
    assert plain.phones[-1].end <= plain.audio.seconds
    assert np.array_equal(plain.audio.samples, again.audio.samples)
    assert not np.array_equal(plain.audio.samples, other.audio.samples)
    assert not np.array_equal(plain.audio.samples, blended.audio.samples)
    assert slow.phones[0].end > 1.5 * plain.phones[0].end
