"""DTW against fastdtw and MCD against pymcd, in speed and in value. Needs the `peers` extra.

python -m experiments.speed.distances DATA
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pysptk
import typer
from fastdtw import dtw, fastdtw
from pymcd.mcd import Calculate_MCD

from experiments.speed.timing import best_times
from l2sim.corpus.manifest import read_manifest
from l2sim.evaluation import cepstra
from l2sim.evaluation.distances import DECIBELS, mcd, spectral_frames
from l2sim.evaluation.dtw import warp
from l2sim.runtime.workers import one_blas_thread
from l2sim.speech.audio import read_audio
from l2sim.speech.encoder import Encoder


def our_mcd(first: Path, second: Path) -> float:
    return mcd(*(spectral_frames(read_audio(path).samples) for path in (first, second)))


def main(data: Path) -> None:
    clips = [read_audio(recording.audio) for recording in read_manifest(data / "cmu_arctic/manifest.tsv")]
    pairs = [(clips[at], clips[at + 120]) for at in range(8)] + [(clips[at], clips[at + 1]) for at in range(8, 12)]

    encoder = Encoder()
    joined = [np.concatenate([clip.samples for clip in clips[start : start + 10]]) for start in (0, 120)]
    sizes = {
        "word": [clip.samples[8000:18000] for clip in pairs[0]],
        "sentence": [clip.samples for clip in pairs[0]],
        "30 s": joined,
    }
    for size, samples in sizes.items():
        for kind, features in (
            ("cepstra", cepstra.mel_cepstra),
            ("wav2vec2", lambda clip: encoder.encode(clip)[:, -1]),
        ):
            frames = [features(each) for each in samples]
            first, second = (each.astype(float) for each in frames)
            rivals = {"ours": partial(warp, *frames), "theirs": partial(fastdtw, first, second, dist=2)}
            spread = best_times(rivals)
            with one_blas_thread():
                times = best_times(rivals)
            ours, rough = warp(first, second)[0], fastdtw(first, second, dist=2)[0]
            exact = f", their exact {dtw(first, second, dist=2)[0]:.2f}" if size != "30 s" else ""
            print(
                f"DTW, {size}, {kind}: {times['theirs'] / times['ours']:.1f}x on one core,",
                f"{spread['theirs'] / spread['ours']:.1f}x on all;",
                f"cost {ours:.2f}{exact}, fastdtw {rough:.2f}",
            )

    peer = Calculate_MCD("dtw")
    with tempfile.TemporaryDirectory() as folder:
        files = [[Path(folder, f"{at}-{side}.wav") for side in "ab"] for at in range(len(pairs))]
        for pair, paths in zip(pairs, files, strict=True):
            for clip, path in zip(pair, paths, strict=True):
                clip.save(path)
        rivals = {
            "ours": lambda: [our_mcd(*pair) for pair in files],
            "theirs": lambda: [peer.calculate_mcd(*pair) for pair in files],
        }
        times = best_times(rivals, 2)
        print(
            f"MCD from files: {times['theirs'] / times['ours']:.0f}x",
            f"({1000 * times['ours'] / len(files):.1f} ms a pair)",
        )

        ours, theirs, same_frames = rivals["ours"](), [], []
        for pair in files:
            first, second = (peer.wav2mcep_numpy(peer.load_wav(path, peer.SAMPLING_RATE))[:, 1:] for path in pair)
            steps, total = peer.calculate_mcd_distance(first, second, fastdtw(first, second, dist=2)[1])
            theirs.append(DECIBELS * total / steps)
            same_frames.append(mcd(first, second) / theirs[-1])
    print(f"our MCD on pymcd's cepstra, over pymcd's without c0: {np.mean(same_frames):.3f}")
    print(
        f"on each one's own cepstra: means {np.mean(ours):.2f} and {np.mean(theirs):.2f} dB,",
        f"r = {np.corrcoef(ours, theirs)[0, 1]:.2f}",
    )
    reference = pysptk.sp2mc(cepstra.envelope(clips[0].samples).astype(float), cepstra.ORDER, cepstra.ALPHA)[:, 1:]
    print(
        "largest difference from SPTK's mel-cepstra:",
        f"{np.abs(reference - cepstra.mel_cepstra(clips[0].samples)).max():.1e}",
    )


if __name__ == "__main__":
    typer.run(main)
