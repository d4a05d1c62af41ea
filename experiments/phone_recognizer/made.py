"""Makes and encodes the recogniser's other training clips: planted errors, lone real words and noise.

python -m experiments.phone_recognizer.made DATA CACHE REAL_HEAD.onnx KOKORO_VOICES_FOLDER

REAL_HEAD has heard only real speech (`train --no-synthetic --epochs 5`), and says where real words begin and end.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from experiments.phone_recognizer.native import coloured_noise, recordings, roughen
from experiments.phone_recognizer.planting import plant, prompts, vocabulary
from l2sim.phonology.alignment import align_phones
from l2sim.phonology.g2p import pronounce
from l2sim.phonology.phones import INDEX, NOTHING, indices
from l2sim.runtime.models import open_session
from l2sim.runtime.seeds import generator
from l2sim.runtime.workers import ordered_map
from l2sim.speech.audio import RATE, Audio, read_audio
from l2sim.speech.encoder import FRAME_SECONDS, HOP, Encoder
from l2sim.speech.phone_recognizer import Recognition
from l2sim.speech.script import Script, SpokenWord, TimedPhone
from l2sim.speech.voices.registry import load_voice

UNLABELLED = -100
# Piper's `kristin` and the other Kokoro voices are kept for testing.
KOKORO = "af_heart af_bella af_sarah am_adam am_michael am_eric bf_emma bm_george zf_xiaoni zm_yunxi ff_siwis em_alex"
COUNTS = {
    ("john", "word"): 3600,
    ("ljspeech", "word"): 3000,
    ("cori", "word"): 200,
    ("john", "sentence"): 330,
    ("ljspeech", "sentence"): 330,
    ("cori", "sentence"): 110,
    ("kokoro", "word"): 60,
    ("kokoro", "sentence"): 60,
    ("real", "word"): 1500,
    ("none", "noise"): 240,
}


def frame_labels(phones: tuple[TimedPhone, ...], samples: np.ndarray, count: int, speed: float) -> np.ndarray:
    times = (np.arange(count) * FRAME_SECONDS + 0.0125) * speed
    labels = np.full(count, NOTHING)
    for timed in phones:
        labels[(times >= timed.start) & (times < timed.end)] = INDEX[timed.phone]
    # The voices' first and last sounds often take in some silence.
    level = np.array([samples[at * HOP : (at + 1) * HOP].std() for at in range(count)])
    first, last = np.flatnonzero(level > level.max() / 200)[[0, -1]]
    labels[:first] = labels[last + 1 :] = NOTHING
    return labels


def not_speech(rng: np.random.Generator) -> np.ndarray:
    """Noise, hum, tones, clicks or silence."""
    time = np.arange(int(rng.uniform(0.3, 2) * RATE)) / RATE
    noise = coloured_noise(len(time), rng)
    tones = sum(np.sin(2 * np.pi * rng.uniform(50, 2000) * time) for _ in range(rng.integers(1, 4)))
    kinds = [
        noise,
        rng.standard_normal(len(time)),
        noise * np.sin(rng.uniform(2, 20) * time),
        tones,
        tones + noise,
    ]
    kinds += [noise * (rng.random(len(time)) < 0.001), noise * 0]
    return (0.1 * kinds[rng.integers(len(kinds))]).astype(np.float32)


def main(data: Path, cache: Path, real_head: Path, kokoro_voices: Path, workers: int = 2) -> None:
    encoder, head = Encoder(), open_session(real_head)
    sentences, (words, chances), native = prompts(data), vocabulary(data, False), recordings(data, "train")
    voices = {name: [load_voice(name)] for name in ("john", "ljspeech", "cori")}
    voices["kokoro"] = [load_voice(str(kokoro_voices / f"{name}.bin")) for name in KOKORO.split()]

    def synthetic(source: str, kind: str, number: int, rng: np.random.Generator):
        text = words[rng.choice(len(words), p=chances)] if kind == "word" else sentences[rng.integers(len(sentences))]
        rate, pace = rng.choice([0, 0.2, 0.35]), rng.uniform(0.9, 1.25)
        script = Script(
            tuple(
                SpokenWord(tuple(replace(sound, stretch=pace) for sound in plant(word.sounds, rate, rng)), word.pause)
                for word in Script.from_utterance(pronounce(text)).words
            )
        )
        speech = voices[source][number % len(voices[source])].speak(script, number)
        # Resampling shifts pitch and formants, which makes more speakers of a few voices.
        speed = rng.choice([0.88, 0.94, 1, 1, 1, 1, 1.06, 1.12])
        audio = Audio(speech.audio.samples, round(RATE * speed)).at_rate(RATE)
        features = encoder.encode((roughen(audio, rng) if kind == "sentence" or rng.random() < 0.3 else audio).samples)
        frames = frame_labels(speech.phones, audio.samples, len(features), speed)
        return features, indices(timed.phone for timed in speech.phones), frames

    def real_word(rng: np.random.Generator):
        """A word that ends at a pause or a sentence's edge if the clip has one, cut out and padded."""
        while True:
            recording = native[rng.integers(len(native))]
            utterance, features = pronounce(recording.text), np.load(cache / "native" / f"{recording.id}.npy")
            log_ctc = head.run(None, {"features": features[None].astype(np.float32)})[0][0]
            recognition = Recognition(Audio(np.zeros(0)), features, log_ctc, log_ctc)
            heard_at = dict(align_phones(utterance.phones, recognition.phones))
            edges = np.concatenate([[0], recognition.spikes.ravel(), [len(features)]]).reshape(-1, 2)
            choices, end = [], 0
            for word in utterance.words:
                start, end = end, end + len(word.phones)
                first, last = heard_at[start], heard_at[end - 1]
                is_heard = None not in (first, last) and recognition.phones[first : last + 1] == word.phones
                if is_heard and len(word.phones) > 2:
                    choices.append((word, edges[first], edges[last + 1]))
            if choices:
                room = np.array([min(np.ptp(before), 8) * min(np.ptp(after), 8) + 0.1 for _, before, after in choices])
                word, before, after = choices[rng.choice(len(choices), p=room**2 / (room**2).sum())]
                start, stop = max(before.mean(), before[1] - 6), min(after.mean(), after[0] + 10)
                samples = read_audio(recording.audio).cut(start * FRAME_SECONDS, stop * FRAME_SECONDS).samples
                features = encoder.encode(np.pad(samples, rng.integers(0, 2400, 2)))
                return features, indices(word.phones), np.full(len(features), UNLABELLED)

    def make(job: tuple[str, str, int]) -> None:
        source, kind, number = job
        path, rng = cache / "made" / f"{source}-{kind}-{number}.npz", generator(0, *job)
        if path.exists():
            return
        if kind == "noise":
            features = encoder.encode(not_speech(rng))
            phones, frames = [], np.full(len(features), NOTHING)
        else:
            features, phones, frames = real_word(rng) if source == "real" else synthetic(*job, rng)
        np.savez(path, features=features.astype(np.float16), phones=np.array(phones, int), frames=frames)

    (cache / "made").mkdir(exist_ok=True)
    list(ordered_map(make, [(*key, number) for key, count in COUNTS.items() for number in range(count)], workers))


if __name__ == "__main__":
    typer.run(main)
