"""Finds the carrier and the phone map with which a Piper voice is best recognised.

python -m experiments.voices.tune VOICE HEAD.onnx

HEAD is a recogniser that has heard only real speech (`experiments.phone_recognizer.train --no-synthetic`), so that
it cannot have learnt the voice's faults. Copy what is printed into `l2sim/speech/voices.py`.
"""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import typer

from l2sim.phonology.dictionary import look_up
from l2sim.phonology.g2p import pronounce
from l2sim.phonology.phones import NOTHING, indices
from l2sim.runtime.workers import ordered_map
from l2sim.speech.audio import Audio
from l2sim.speech.phone_recognizer import PhoneRecognizer
from l2sim.speech.script import Script
from l2sim.speech.voices.phone_map import keys
from l2sim.speech.voices.registry import load_voice

SPELLINGS = {
    "ɑ": ["ɒ", "ɑː"],
    "ɔ": ["ɔː", "ɒ"],
    "æ": ["a", "aa", "ɑː"],
    "ɝ0": ["ɜː", "ə", "əɹ", "ɜːɹ"],
    "ɝ": ["ɜː", "ɜːɹ"],
    "ə#": ["ə", "ɐ", "ʌ"],
    "ə": ["ə", "ɐ"],
    "i0": ["i", "iː"],
    "ɑ+ɹ": ["ɑː+ɹ", "ɑ+ː"],
    "ɔ+ɹ": ["ɔː+ɹ", "ɔ+ː"],
    "ɛ+ɹ": ["eə+ɹ", "e+ə"],
    "ɪ+ɹ": ["iə+ɹ", "i+ə"],
}
SETTINGS = {
    "carrier": [
        (before, after)
        for before in ("", "sˈeɪ, ", "ðə wˈɜːd ɪz, ", "ænd nˈaʊ, ")
        for after in (".", ",", ", hiː sˈɛd.")
    ],
    "noise": [0.5, 0.25],
    "shortest_frames": [4, 6],
    "word_stretch": [1.0, 0.9, 1.1],
}
EXAMPLES = 15


def common_words(data: Path) -> list[str]:
    prompts = (data / "text/cmu_arctic_prompts.tsv").read_text().lower().split()
    return [word for word, _ in Counter(prompts).most_common() if word.isalpha() and len(word) > 2 and look_up(word)]


def main(name: str, head: Path, data: Path = Path("../shared/data"), lone_words: int = 40) -> None:
    voice, recognizer, words = load_voice(name), PhoneRecognizer(head), common_words(data)[60:]

    def cost(text: str) -> float:
        utterance = pronounce(text)
        samples = voice.speak(Script.from_utterance(utterance), 0).audio.samples
        # A recogniser trained on sentences needs some room around a word.
        log_ctc = torch.from_numpy(recognizer.recognize(Audio(np.pad(samples, 3200))).log_ctc)
        phones = torch.tensor(indices(utterance.phones))
        return float(torch.nn.functional.ctc_loss(log_ctc, phones, [len(log_ctc)], [len(phones)], NOTHING))

    def keep_best(label: str, candidates: dict, texts: list[str]) -> None:
        costs = {}
        for option, voice.settings in candidates.items():
            costs[option] = round(float(np.mean(list(ordered_map(cost, texts)))), 3)
        voice.settings = candidates[min(costs, key=costs.get)]
        print(label, costs, flush=True)

    for key, options in SPELLINGS.items():
        having = [word for word in words if any(key in keys(*look_up(word), at) for at in range(len(look_up(word)[0])))]
        texts = [" and ".join(having[at : at + 3]) for at in range(0, min(len(having), EXAMPLES), 3)]
        maps = {option: {**voice.settings.phone_map, key: option} for option in options}
        keep_best(key, {option: replace(voice.settings, phone_map=maps[option]) for option in options}, texts)
    short = [word for word in words if len(word) <= 5][:lone_words]
    for setting, options in SETTINGS.items():
        keep_best(setting, {option: replace(voice.settings, **{setting: option}) for option in options}, short)
    print(voice.settings)


if __name__ == "__main__":
    typer.run(main)
