"""Trains flan-t5's adapters to undo errors that were generated in clean text.

python -m experiments.feedback.train_corrector DATA OUT.safetensors
"""

from pathlib import Path

import numpy as np
import torch
import typer
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from experiments.feedback import adapting, texts
from experiments.feedback.errors import with_errors
from l2sim.assessment.grammar.correction import BACKBONE, PROMPT
from l2sim.assessment.grammar.edits import load_annotator
from l2sim.runtime.hub import model_folder
from l2sim.runtime.torch_models import check_device


def error_pairs(sentences: list[str], rng: np.random.Generator) -> list[tuple[str, str]]:
    """A fifth stay clean, so that the model learns to leave a sentence alone."""
    return [
        (
            with_errors(each, 0 if rng.random() < 0.2 else 1 + rng.poisson(len(each) / 12), rng, rng.random() < 0.5),
            each.text,
        )
        for each in load_annotator().nlp.pipe(sentences)
    ]


def main(data: Path, out: Path, examples: int = 3000, device: str = "cpu") -> None:
    device = check_device(device)
    rng, clean = np.random.default_rng(0), texts.clean_sentences(data, held_out=False, questions=700)
    pairs = error_pairs(np.resize(rng.permutation(clean), examples).tolist(), rng)
    tokenizer = AutoTokenizer.from_pretrained(model_folder(BACKBONE))
    model = AutoModelForSeq2SeqLM.from_pretrained(model_folder(BACKBONE))
    # With the encoder's lower half left alone, no gradient has to pass through it.
    adapting.add_adapters(model, r"(encoder\.block\.(6|7|8|9|10|11)|decoder\.block\.\d+)\..*\.(q|v|o|wo)", 8)

    def loss_of(batch: list[tuple[str, str]]) -> torch.Tensor:
        wrong, right = zip(*batch, strict=True)
        inputs = tokenizer([PROMPT + text for text in wrong], text_target=right, padding=True, return_tensors="pt")
        inputs["labels"][inputs["labels"] == tokenizer.pad_token_id] = -100
        return model(**inputs.to(device), use_cache=False).loss

    batches = adapting.by_length(pairs, lambda pair: len(tokenizer.tokenize(pair[0])), 12, rng)
    adapting.fit(model.to(device), batches, loss_of, 2e-3)
    adapting.save_adapters(model, out)


if __name__ == "__main__":
    typer.run(main)
