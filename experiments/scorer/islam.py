"""Islam et al.'s experiment: is a simulated early learner nearer to weak real learners than to strong ones?

python -m experiments.scorer.islam DATA WORK KOKORO_VOICES_FOLDER

The paper found so for 60% of words on MCD, most on PPG and all on wav2vec2. It has no unaccented control.
Its groups are used: speakers aged 10 or over, split at a mean accuracy of 7.5.
"""

from collections import defaultdict
from dataclasses import astuple
from pathlib import Path
from statistics import mean

import numpy as np
import typer

import l2sim
from experiments.scorer import corpus
from l2sim.evaluation.distances import Frames
from l2sim.phonology.g2p import pronounce
from l2sim.runtime.workers import ordered_map
from l2sim.speech.audio import Audio, read_audio
from l2sim.speech.phone_recognizer import default_phone_recognizer

HARD_PHONES = {"θ", "ð", "v", "z", "ɹ", "l", "ɪ", "æ"}
SPEAKERS = 4


def frames_of(audio: Audio) -> Frames:
    return Frames.from_recognition(default_phone_recognizer().recognize(audio))


def main(data: Path, work: Path, kokoro_voices: Path, voice: str = "zf_xiaoni") -> None:
    ages = dict(map(str.split, (data / "speechocean762/train/spk2age").read_text().splitlines()))
    recordings = [each for each in corpus.recordings(data, "train") if int(ages[each.speaker]) >= 10]
    accuracies = defaultdict(list)
    for each in recordings:
        accuracies[each.speaker].append(corpus.labels(data)[each.id]["accuracy"])
    readers = defaultdict(lambda: ({}, {}))
    for each in recordings:
        for word in each.text.lower().split():
            readers[word][mean(accuracies[each.speaker]) >= 7.5].setdefault(each.speaker, each)
    enough = [
        word
        for word, groups in readers.items()
        if min(map(len, groups)) >= SPEAKERS and len(word) > 3 and word.isalpha()
    ]
    words = sorted(enough, key=lambda word: -mean(phone in HARD_PHONES for phone in pronounce(word).phones))[:20]

    def real(word: str, recording) -> Frames:
        scored = l2sim.score(recording.audio, recording.text, phones=recording.phones)
        said = next(each for each in scored.words if each.text.lower() == word)
        return None if said.skipped else frames_of(read_audio(recording.audio).cut(said.start - 0.03, said.end + 0.03))

    def references(word: str) -> list[list[Frames]]:
        return [
            [*filter(None, (real(word, each) for each in list(group.values())[:SPEAKERS]))] for group in readers[word]
        ]

    groups, file = list(ordered_map(references, words)), kokoro_voices / f"{voice}.bin"
    clips = {"no accent": list(ordered_map(lambda word: l2sim.say(word, voice=file).audio, words))}
    for learner in ("slm-r", "paper"):
        result = l2sim.simulate(
            "mandarin", work / learner, words=words, learner=learner, learner_voice=file, max_turns=1
        )
        clips[learner] = [read_audio(work / learner / turn.learner_audio) for turn in result.turns]
    print("words:", *words)
    for name, own in clips.items():
        pairs = zip(map(frames_of, own), groups, strict=True)
        table = np.array(
            [
                [np.mean([astuple(clip.distances(other)) for other in group], 0) for group in both]
                for clip, both in pairs
            ]
        )
        print(
            f"{name:10} nearer the weak on MCD, PPG, wav2vec2: {(table[:, 0] < table[:, 1]).mean(0)};",
            f"mean to the weak {table[:, 0].mean(0).round(3)}, to the strong {table[:, 1].mean(0).round(3)}",
        )


if __name__ == "__main__":
    typer.run(main)
