"""How many edits are verified in their own audio, and how many the same check accepts in the control's.

python -m experiments.accents.verification DATA [--lines 12]
"""

import tempfile
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import typer

import l2sim
from l2sim.accents.speaker import Edit
from l2sim.accents.verification import verify
from l2sim.corpus.texts import read_lines
from l2sim.speech.audio import read_audio
from l2sim.speech.phone_recognizer import default_phone_recognizer


def main(
    data: Path,
    lines: int = 12,
    first: int = 0,
    l1: str = "mandarin,spanish,vietnamese,japanese,french,german",
    voice: str = "john,ljspeech,cori",
    condition: str = "clean",
    strength: float = 1,
    misses: bool = False,
) -> None:
    texts = [line.text for line in read_lines(data / "text/harvard_sentences.txt")[first : first + lines]]
    totals, missed, accepted = defaultdict(Counter), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        heard = cache(
            lambda name: default_phone_recognizer().recognize(read_audio(f"{folder}/audio/{name}.wav")).phones
        )
        for clip in l2sim.testset(
            texts, l1, folder, speakers=len(voice.split(",")), voice=voice, condition=condition, strength=strength
        ).clips():
            edits = [Edit(phone.canonical, phone.realized) for phone in clip.phones]
            for phone, edit, in_control in zip(clip.phones, edits, verify(edits, heard(clip.control)), strict=True):
                if phone.op != "keep":
                    missed[str(edit)] += not phone.verified
                    accepted[str(edit)] += in_control
                    for group in (
                        "all",
                        phone.op,
                        f"depth {min(2, int(3 * phone.depth))}/3+",
                        clip.voice,
                        clip.condition,
                    ):
                        totals[group].update(edits=1, verified=phone.verified, control=in_control)
    for group, total in sorted(totals.items()):
        verified, control = (total[name] / total["edits"] for name in ("verified", "control"))
        print(f"{group:10} {total['edits']:5} edits: {verified:.3f} verified, {control:.3f} in the control")
    if misses:
        print("missed:", missed.most_common(25), "\naccepted in the control:", accepted.most_common(15))


if __name__ == "__main__":
    typer.run(main)
