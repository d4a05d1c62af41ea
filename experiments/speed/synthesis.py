"""Synthesis against the piper-tts package, and what verification adds. Needs the `peers` extra.

python -m experiments.speed.synthesis DATA [--lines 40] [--voice john]
"""

import tempfile
from pathlib import Path

import typer

import l2sim
from experiments.speed import peers
from experiments.speed.timing import best_times
from l2sim.corpus.texts import read_lines
from l2sim.runtime.workers import ordered_map


def main(data: Path, lines: int = 40, voice: str = "john") -> None:
    texts = [line.text for line in read_lines(data / "text/harvard_sentences.txt")[-lines:]]
    peer = peers.piper_voice(voice)
    seconds = {}

    def ours() -> None:
        seconds["ours"] = sum(ordered_map(lambda text: l2sim.say(text, voice=voice).audio.seconds, texts))

    def theirs() -> None:
        chunks = [chunk for text in texts for chunk in peer.synthesize(text)]
        seconds["theirs"] = sum(len(chunk.audio_float_array) / chunk.sample_rate for chunk in chunks)

    times = best_times({"ours": ours, "theirs": theirs})
    speeds = {name: seconds[name] / times[name] for name in times}
    print(
        f"times real time: ours {speeds['ours']:.1f}, piper-tts {speeds['theirs']:.1f}:",
        f"{speeds['ours'] / speeds['theirs']:.2f}x",
    )

    def make(verify: bool) -> None:
        with tempfile.TemporaryDirectory() as folder:
            l2sim.testset(texts[:20], "mandarin,spanish", folder, speakers=1, voice=voice, verify=verify)

    times = best_times({"verified": lambda: make(True), "plain": lambda: make(False)}, 2)
    print(f"a test set of two L1s takes {times['verified'] / times['plain']:.2f}x as long with verification")


if __name__ == "__main__":
    typer.run(main)
