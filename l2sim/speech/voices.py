"""The voices that l2sim knows by name, and users' own."""

import os
import re
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from l2sim.runtime.errors import InputError, check_range, unknown_name
from l2sim.runtime.files import StrPath
from l2sim.runtime.hub import ModelFile
from l2sim.runtime.plugins import is_plugin, load_plugin
from l2sim.speech.delivery import Delivery

if TYPE_CHECKING:
    from l2sim.speech.script import Voice

TEACHER_VOICE = "ljspeech"
LEARNER_VOICE = "john"
# Three voices are too few to vary talkers with, so the rest are these with their pitch and formants moved.
OTHER_TEACHER_VOICES = ("cori", "ljspeech@0.87", "cori@0.88", "ljspeech@1.1")
TEST_VOICE = "john@1.1"
TESTSET_VOICES = ("john", "ljspeech", "cori")


@dataclass(frozen=True)
class PiperEntry:
    file: str
    description: str
    recordings: str
    delivery: Delivery


PIPER_VOICES = {
    "john": PiperEntry(
        "en/en_US/john/medium/en_US-john-medium.onnx",
        "US English, male",
        "LibriVox recordings, public domain",
        Delivery({"ə": "ɐ", "ɝ0": "ɜːɹ"}, word_stretch=1.1),
    ),
    "ljspeech": PiperEntry(
        "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
        "US English, female",
        "LJ Speech, public domain",
        Delivery({"ə": "ɐ", "ə#": "ʌ", "ɝ#": "ə", "i0": "iː", "ɑ+ɹ": "ɑ+ː", "ɛ+ɹ": "e+ə"}),
    ),
    "cori": PiperEntry(
        "en/en_GB/cori/high/en_GB-cori-high.onnx",
        "British English, female",
        "LibriVox recordings, public domain",
        Delivery(),
    ),
    "kristin": PiperEntry(
        "en/en_US/kristin/medium/en_US-kristin-medium.onnx",
        "US English, female",
        "LibriVox recordings, public domain",
        Delivery({"ɝ0": "əɹ", "i0": "iː", "ɑ+ɹ": "ɑ+ː", "ɛ+ɹ": "e+ə", "ɪ+ɹ": "i+ə"}, ("ænd nˈaʊ, ", "."), noise=0.5),
    ),
}
_LOADING = threading.RLock()
KOKORO_NAME = re.compile(r"[abefhijpz][fm]_[a-z]+")
COQUI_PREFIX = "coqui="
_SHIFTED = re.compile(r"(\w+)@(\d+(?:\.\d+)?)")


def voice_name(name: StrPath) -> str:
    """The name under which a voice is loaded and recorded. Raises `InputError` for one that cannot exist."""
    name = os.fspath(name).strip()
    if is_plugin(name):
        return name
    if shifted := _SHIFTED.fullmatch(name):
        check_range("a voice's shift", float(shifted[2]), 0.7, 1.4)
        return f"{voice_name(shifted[1])}@{float(shifted[2]):g}"
    if name.startswith(COQUI_PREFIX):
        folder = Path(name.removeprefix(COQUI_PREFIX))
        return f"{COQUI_PREFIX}{folder.resolve()}" if folder.is_dir() else name
    if name.lower().endswith((".onnx", ".bin")):
        if not Path(name).is_file():
            raise InputError(f"{name}: no such voice file.")
        return str(Path(name).resolve())
    for short, entry in PIPER_VOICES.items():
        if name.lower() in (short, Path(entry.file).stem.lower()):
            return short
    if not KOKORO_NAME.fullmatch(name.lower()):
        raise unknown_name("voice", name, PIPER_VOICES)
    return name.lower()


def voice_label(name: str) -> str:
    """A short name for outputs, without the user's folders."""
    return Path(name).stem if Path(name.removeprefix(COQUI_PREFIX)).is_absolute() else name


def voice_licence(name: str) -> str:
    name = name.partition("@")[0]
    if name in PIPER_VOICES:
        return f"Piper (MIT), trained on {PIPER_VOICES[name].recordings}"
    return (
        "Kokoro-82M (Apache-2.0)"
        if KOKORO_NAME.fullmatch(voice_label(name))
        else "supplied by the user; see its source"
    )


def load_voice(name: StrPath) -> "Voice":
    with _LOADING:
        return _load(voice_name(name))


def lesson_voices(teacher: Sequence[str] = (TEACHER_VOICE,), learner: str = LEARNER_VOICE) -> list[str]:
    """The teacher's five voices, filled up with the usual ones, and then the voice of the perception tests."""
    candidates = dict.fromkeys([*teacher, *OTHER_TEACHER_VOICES, TEACHER_VOICE, LEARNER_VOICE])
    names = [name for name in candidates if name != learner]
    return [*names[: len(OTHER_TEACHER_VOICES) + 1], TEST_VOICE]


@cache
def _load(name: str) -> "Voice":
    from l2sim.speech import kokoro, piper, script, synthesis

    if shifted := _SHIFTED.fullmatch(name):
        return synthesis.ShiftedVoice(_load(shifted[1]), float(shifted[2]))
    if name.startswith(COQUI_PREFIX):
        from l2sim.speech.coqui import CoquiVoice

        return CoquiVoice(name.removeprefix(COQUI_PREFIX))
    if name in PIPER_VOICES:
        return piper.PiperVoice(ModelFile("rhasspy/piper-voices", PIPER_VOICES[name].file), PIPER_VOICES[name].delivery)
    if KOKORO_NAME.fullmatch(name):
        return kokoro.KokoroVoice(ModelFile(kokoro.REPOSITORY, f"voices/{name}.bin"))
    if is_plugin(name):
        return script.CheckedVoice(name, load_plugin(name, script.Voice))
    file = ModelFile(str(Path(name).parent), Path(name).name)
    return kokoro.KokoroVoice(file) if name.lower().endswith(".bin") else piper.PiperVoice(file, Delivery())


def voice_digests(names: Iterable[str]) -> dict[str, str]:
    """Loads the voices, and gives the hash of each one's weights where it has one."""
    return {voice_label(name): getattr(load_voice(name), "digest", "unknown") for name in names}
