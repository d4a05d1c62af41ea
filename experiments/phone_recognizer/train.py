"""Trains the phone recogniser's head on cached features, and writes it as ONNX.

python -m experiments.phone_recognizer.train DATA CACHE OUT.onnx [--no-synthetic] [--device cuda]

One output learns phone sequences by CTC. The other learns a phone for every frame from the synthetic
clips' exact timings, and gives the phonetic posteriorgram.
"""

import copy
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import typer
from torch import nn
from torch.nn import functional

from experiments.phone_recognizer.made import UNLABELLED
from experiments.phone_recognizer.native import recordings
from l2sim.phonology.alignment import edit_count
from l2sim.phonology.g2p import pronounce
from l2sim.phonology.phones import CLASSES, NOTHING, indices, symbols
from l2sim.runtime.torch_models import check_device
from l2sim.speech.encoder import LAYERS, WIDTH

HIDDEN = 256
BATCH_FRAMES = 1500


@dataclass
class Example:
    features: np.ndarray
    phones: list[int]
    frames: np.ndarray


class Head(nn.Module):
    """Sees only 120 ms to either side: too little to learn which phones a word ought to have."""

    def __init__(self):
        super().__init__()
        self.entry = nn.Linear(len(LAYERS) * WIDTH, HIDDEN)
        self.norms = nn.ModuleList(nn.LayerNorm(HIDDEN) for _ in range(4))
        self.blocks = nn.ModuleList(nn.Conv1d(HIDDEN, HIDDEN, 5, padding=2) for _ in range(3))
        self.sequence = nn.Linear(HIDDEN, CLASSES)
        self.frames = nn.Linear(HIDDEN, CLASSES)

    def forward(self, features, mask=None):
        hidden = self.entry(features.flatten(2))
        for norm, block in zip(self.norms, self.blocks, strict=False):
            inner = functional.gelu(norm(hidden))
            if self.training:
                inner = inner * mask * (torch.rand(len(inner), 1, HIDDEN, device=inner.device) > 0.05) / 0.95
            hidden = hidden + block(inner.transpose(1, 2)).transpose(1, 2)
        hidden = functional.gelu(self.norms[-1](hidden))
        return self.sequence(hidden).float().log_softmax(-1), self.frames(hidden).float().softmax(-1)


def half_precision() -> torch.autocast:
    """Three times as fast where the processor has bfloat16, and much slower elsewhere."""
    return torch.autocast("cpu", enabled=torch.cpu.get_capabilities().get("avx512_bf16", False))


def native_examples(data: Path, cache: Path, split: str) -> list[Example]:
    examples = []
    for recording in recordings(data, split):
        features = np.load(cache / "native" / f"{recording.id}.npy")
        phones = indices(pronounce(recording.text).phones)
        examples.append(Example(features, phones, np.full(len(features), UNLABELLED)))
    return examples


def made_examples(folder: Path) -> list[Example]:
    files = map(np.load, sorted(folder.glob("*.npz")))
    return [Example(file["features"], file["phones"].tolist(), file["frames"]) for file in files]


def batches(examples: list[Example], rng: np.random.Generator) -> list[list[Example]]:
    result: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda example: len(example.features) * rng.uniform(0.9, 1.1)):
        if result[-1] and (len(result[-1]) + 1) * len(example.features) > BATCH_FRAMES:
            result.append([])
        result[-1].append(example)
    return [result[at] for at in rng.permutation(len(result))]


def loss_of(head: Head, batch: list[Example], noise: torch.Tensor) -> torch.Tensor:
    def padded(arrays, fill):
        return nn.utils.rnn.pad_sequence(list(map(torch.from_numpy, arrays)), batch_first=True, padding_value=fill)

    features = padded([example.features for example in batch], 0).float()
    frames = padded([example.frames.astype(np.int64) for example in batch], UNLABELLED)
    lengths = torch.tensor([len(example.features) for example in batch])
    # Slices of one table of noise, since drawing afresh would take longer than the head does.
    start = int(torch.randint(len(noise) - features.numel(), ()))
    features.add_(noise[start : start + features.numel()].view_as(features), alpha=0.2 * float(features[0].std()))
    features.mul_((torch.rand(len(batch), 1, len(LAYERS), WIDTH) > 0.08) / 0.92)
    with half_precision():
        mask, device = (torch.arange(frames.shape[1]) < lengths[:, None])[..., None], head.entry.weight.device
        sequence, posteriors = (output.cpu() for output in head(features.to(device), mask.to(device)))
    targets = torch.tensor([phone for example in batch for phone in example.phones], dtype=torch.long)
    counts = torch.tensor([len(example.phones) for example in batch])
    ctc = functional.ctc_loss(sequence.transpose(0, 1), targets, lengths, counts, NOTHING, "sum", zero_infinity=True)
    by_frame = functional.nll_loss((posteriors + 1e-8).log().flatten(0, 1), frames.flatten(), reduction="sum")
    return (ctc + 0.15 * by_frame) / BATCH_FRAMES


@torch.no_grad()
def error_rate(head: Head, examples: list[Example]) -> float:
    errors = 0
    for example in examples:
        best = head.eval()(torch.from_numpy(example.features).float()[None])[0][0].argmax(-1)
        errors += edit_count(symbols(example.phones), symbols(best.unique_consecutive().tolist()))
    return errors / sum(len(example.phones) for example in examples)


def export(head: Head, out: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            head.eval(),
            (torch.zeros(1, 20, len(LAYERS), WIDTH),),
            out,
            input_names=["features"],
            output_names=["sequence", "frames"],
            dynamic_axes={name: {1: "time"} for name in ("features", "sequence", "frames")},
            dynamo=False,
        )


def main(
    data: Path, cache: Path, out: Path, epochs: int = 9, synthetic: bool = True, threads: int = 2, device: str = "cpu"
) -> None:
    device = check_device(device)
    torch.manual_seed(0)
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(0)
    made = made_examples(cache / "made") if synthetic else []
    made_dev = made[::40]
    del made[::40]
    examples = native_examples(data, cache, "train") + made
    dev = native_examples(data, cache, "dev")
    print(f"{len(examples)} clips, {sum(len(example.features) for example in examples) / 180_000:.2f} hours")
    plan = [batches(examples, rng) for _ in range(epochs)]
    head, noise = Head().to(device), torch.randn(12 * BATCH_FRAMES * WIDTH)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, sum(map(len, plan)), pct_start=0.1)
    started = time.monotonic()
    for epoch, steps in enumerate(plan, 1):
        head.train()
        for batch in steps:
            optimiser.zero_grad()
            loss_of(head, batch, noise).backward()
            nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            optimiser.step()
            schedule.step()
        on_cpu = copy.deepcopy(head).cpu()
        rates = [f"{error_rate(on_cpu, clips):.4f}" for clips in (dev, made_dev) if clips]
        print(f"epoch {epoch}: dev PER, real and made: {rates}, {time.monotonic() - started:.0f} s", flush=True)
        export(on_cpu, out)


if __name__ == "__main__":
    typer.run(main)
