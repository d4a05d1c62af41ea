"""Trains the disfluency tagger on Disfl-QA's `train.json` and on generated disfluencies.

python -m experiments.feedback.train_tagger DATA OUT.safetensors
"""

import re
from pathlib import Path

import numpy as np
import torch
import typer
from transformers import AutoModelForTokenClassification, AutoTokenizer

from experiments.feedback import adapting, texts
from experiments.feedback.disfluencies import with_disfluencies
from experiments.feedback.errors import with_errors
from l2sim.assessment.grammar.disfluency import BACKBONE, encode
from l2sim.assessment.grammar.edits import load_annotator
from l2sim.phonology.alignment import GAP, match
from l2sim.runtime.hub import model_folder
from l2sim.runtime.torch_models import check_device

Tagged = list[tuple[str, bool]]


def bare(word: str) -> str:
    return re.sub(r"\W", "", word.lower())


def tagged(disfluent: str, fluent: str) -> Tagged:
    """Aligned from the end, because of two like stretches it is the later that the speaker meant."""
    said, meant = disfluent.split()[::-1], fluent.split()[::-1]
    costs = np.array([[0 if bare(first) == bare(second) else 3 for second in meant] for first in said]).reshape(
        len(said), len(meant)
    )
    return list(zip(said, (match(costs, np.array(1), np.array(1)) == GAP).tolist(), strict=True))[::-1]


def main(data: Path, out: Path, epochs: int = 3, generated: int = 3500, device: str = "cpu") -> None:
    device = check_device(device)
    rng, clean = np.random.default_rng(0), texts.clean_sentences(data, held_out=False)
    pairs = [
        pair
        for pair in texts.disfl_qa(data, "train")
        if pair["disfluent"].strip() and not texts.is_held_out(pair["original"])
    ]
    questions = [tagged(pair["disfluent"], pair["original"]) for pair in pairs]
    # A grammatical error is no disfluency: it must be left for the corrector to explain.
    clean += [with_errors(each, 2, rng, typed=False) for each in load_annotator().nlp.pipe(clean[:1500])]
    others = [word for sentence in clean for word in sentence.split() if word.isalpha() and len(word) > 3]

    def made() -> Tagged:
        rate, count = rng.choice([0, 0.08, 0.2]), rng.choice([1, 2, 4], p=[0.8, 0.15, 0.05])
        return [
            word for _ in range(count) for word in with_disfluencies(clean[rng.integers(len(clean))], others, rng, rate)
        ]

    def as_typed(example: Tagged) -> Tagged:
        return [(re.sub(r"[,.?!]", "", word) or word, tag) for word, tag in example] if rng.random() < 0.25 else example

    tokenizer = AutoTokenizer.from_pretrained(model_folder(BACKBONE))
    model = AutoModelForTokenClassification.from_pretrained(model_folder(BACKBONE), num_labels=2)
    adapting.add_adapters(model, r".*encoder.*(query|key|value|dense)", 32)
    model.classifier.requires_grad_()

    def loss_of(batch: list[Tagged]) -> torch.Tensor:
        inputs, firsts = encode(tokenizer, [[word for word, _ in example] for example in batch])
        labels = torch.full(inputs.input_ids.shape, -100)
        for row, first in enumerate(firsts):
            labels[row, list(first.values())] = torch.tensor([int(batch[row][word][1]) for word in first])
        return model(**inputs.to(device), labels=labels.to(device)).loss

    rounds = ([*map(as_typed, [*questions, *(made() for _ in range(generated))])] for _ in range(epochs))
    adapting.fit(
        model.to(device), [batch for each in rounds for batch in adapting.by_length(each, len, 24, rng)], loss_of, 2e-3
    )
    adapting.save_adapters(model, out)


if __name__ == "__main__":
    typer.run(main)
