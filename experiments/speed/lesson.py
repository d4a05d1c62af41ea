"""Turns a second of the demo lesson, on our parts and on stock ones.

python -m experiments.speed.lesson

The stock lesson replays the same turns with transformers' wav2vec2 and the unedited Piper graphs, all on
their default threads. It is timed making both clips of every turn, and again with our reuse of clips.
"""

import json
import tempfile
import time

import numpy as np
import onnxruntime
import torch
from transformers import Wav2Vec2ForCTC

import l2sim
from l2sim.runtime.hub import ModelFile
from l2sim.speech.audio import Audio, read_audio
from l2sim.speech.encoder import BACKBONE
from l2sim.speech.script import Script, Sound
from l2sim.speech.voices.phone_map import BRITISH, phrase_symbols
from l2sim.speech.voices.registry import PIPER_VOICES


class StockPiper:
    def __init__(self, name: str) -> None:
        entry = PIPER_VOICES[name]
        self.carrier = entry.carrier
        self.session = onnxruntime.InferenceSession(ModelFile("rhasspy/piper-voices", entry.file).fetch())
        self.ids = json.loads(ModelFile("rhasspy/piper-voices", f"{entry.file}.json").fetch().read_text())[
            "phoneme_id_map"
        ]

    def speak(self, phones: list[str], seconds: float) -> np.ndarray:
        """Speaks the word in its carrier; only as much audio as our clip has goes on to be heard."""
        word = "".join(symbol.symbol for symbol in phrase_symbols(Script.from_sounds([*map(Sound, phones)]), BRITISH))
        ids = [self.ids[symbol][0] for symbol in "_".join(f"^{self.carrier[0]}{word}{self.carrier[1]}$")]
        inputs = {
            "input": np.array([ids]),
            "input_lengths": np.array([len(ids)]),
            "scales": np.float32([0.667, 1, 0.8]),
        }
        return Audio(self.session.run(None, inputs)[0].ravel(), 22_050).at_rate(16_000).cut(0, seconds).samples


def main() -> None:
    model = Wav2Vec2ForCTC.from_pretrained(BACKBONE.source)
    voices = {"teacher": StockPiper("ljspeech"), "learner": StockPiper("john")}
    with tempfile.TemporaryDirectory() as folder:
        l2sim.simulate("french", f"{folder}/warm", words=["map"], max_turns=1)
        started = time.perf_counter()
        result = l2sim.simulate("mandarin", folder)
        ours = time.perf_counter() - started
        clips = [
            (role, phones, path, read_audio(f"{folder}/{path}").seconds)
            for turn in result.turns
            for role, phones, path in (
                ("teacher", turn.target, turn.teacher_audio),
                ("learner", turn.produced, turn.learner_audio),
            )
        ]
    every, distinct = 0.0, {}
    for role, phones, path, seconds in clips:
        started = time.perf_counter()
        with torch.inference_mode():
            model(torch.from_numpy(voices[role].speak(phones, seconds))[None])
        distinct[path] = time.perf_counter() - started
        every += distinct[path]
    turns = len(result.turns)
    print(f"ours: {turns / ours:.2f} turns a second, with distances, floors, files and the report ({turns} turns)")
    for label, seconds in (("stock", every), ("stock, reusing clips", sum(distinct.values()))):
        print(f"{label}: {turns / seconds:.2f} turns a second, models only; ours is {seconds / ours:.1f}x")


if __name__ == "__main__":
    main()
