"""Measures the recogniser on left-out speakers, and the teacher's scorer on planted substitutions.

python -m experiments.phone_recognizer.evaluate native DATA
python -m experiments.phone_recognizer.evaluate planted DATA john,ljspeech,kristin

Planted words were all left out of training. Each gets one wrong phone, most often a near neighbour.
"""

from collections import Counter
from pathlib import Path

import typer

from experiments.phone_recognizer.native import recordings
from experiments.phone_recognizer.planting import substitute, vocabulary
from l2sim.assessment.gop import PASS_SCORE
from l2sim.assessment.learned import load_scorer
from l2sim.phonology.alignment import edit_count
from l2sim.phonology.g2p import pronounce
from l2sim.runtime.plugins import plugin_or_name
from l2sim.runtime.seeds import generator
from l2sim.runtime.workers import ordered_map
from l2sim.speech.audio import read_audio
from l2sim.speech.phone_recognizer import HEAD, PhoneRecognizer
from l2sim.speech.script import Script
from l2sim.speech.voices.registry import load_voice

app = typer.Typer()


@app.command()
def native(data: Path, head: Path = HEAD, split: str = "test") -> None:
    recognizer = PhoneRecognizer(head)

    def count(recording) -> Counter:
        phones = pronounce(recording.text).phones
        return Counter(
            errors=edit_count(phones, recognizer.recognize(read_audio(recording.audio)).phones), phones=len(phones)
        )

    clips = recordings(data, split)
    total = sum(ordered_map(count, clips), Counter())
    speakers = len({clip.speaker for clip in clips})
    print(f"PER {total['errors'] / total['phones']:.4f} on {total['phones']} phones of {speakers} speakers")


@app.command()
def planted(
    data: Path,
    voices: str,
    head: Path = HEAD,
    words: int = 200,
    seed: int = 0,
    scorer: str = "gop",
    misses: bool = False,
) -> None:
    recognizer, scoring, (names, chances) = (
        PhoneRecognizer(head),
        load_scorer(plugin_or_name(scorer)),
        vocabulary(data, True),
    )

    def trial(job) -> Counter:
        voice, number = job
        rng = generator(seed, "trial", number)
        utterance = pronounce(names[rng.choice(len(names), p=chances)])
        sounds = Script.from_utterance(utterance).sounds

        def flags(said) -> list[bool]:
            recognition = recognizer.recognize(voice.speak(Script.from_sounds(said), number).audio)
            return [score < PASS_SCORE for score in scoring.score(recognition, utterance.phones).scores]

        counts = Counter({"correct": len(sounds), "correct flagged": sum(flags(sounds))})
        for kind, held_out in (("seen pairs", False), ("unseen pairs", True)):
            at = rng.integers(len(sounds))
            wrong = substitute(sounds[at], rng, held_out)
            if wrong != sounds[at]:
                flagged = flags([*sounds[:at], wrong, *sounds[at + 1 :]])
                counts += {
                    kind: 1,
                    f"{kind} flagged": flagged[at],
                    f"missed {sounds[at].phone}→{wrong.phone}": not flagged[at],
                }
                counts += {
                    "beside an error": len(sounds) - 1,
                    "beside an error flagged": sum(flagged) - flagged[at],
                }
        return counts

    for name in voices.split(","):
        total = sum(ordered_map(trial, ((load_voice(name), number) for number in range(words))), Counter())
        kinds = ("seen pairs", "unseen pairs", "correct", "beside an error")
        print(
            Path(name).stem,
            "flagged:",
            ", ".join(f"{kind} {total[f'{kind} flagged'] / total[kind]:.3f} of {total[kind]}" for kind in kinds),
            flush=True,
        )
        if misses:
            print([f"{key[7:]} {count}" for key, count in total.most_common() if key.startswith("missed")])


if __name__ == "__main__":
    app()
