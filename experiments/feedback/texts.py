"""Clean sentences to train on. Neither the Harvard sentences nor JFLEG is among them."""

import json
import re
import zlib
from pathlib import Path

from experiments.phone_recognizer.planting import prompts
from l2sim.corpus.manifest import read_manifest

EVERYDAY = Path(__file__).with_name("everyday.txt")
"""Model-written sentences of the kind that learners say, with many words that can also mark a disfluency."""


def is_held_out(sentence: str) -> bool:
    return zlib.crc32(sentence.encode()) % 12 == 0


def disfl_qa(data: Path, split: str) -> list[dict[str, str]]:
    return list(json.loads((data / f"disfl_qa/{split}.json").read_text()).values())


def _sentence_case(text: str) -> str:
    text = re.sub(r"\bi\b", "I", text.capitalize())
    return text + ("?" if re.match(r"(What|Why|How|Who|Where|Do|Does|Did|Can|Is|Are|Will|Would) ", text) else ".")


def sources(data: Path) -> dict[str, list[str]]:
    books, learners = (
        [each.text for each in read_manifest(data / name)]
        for name in ("librispeech/manifest.tsv", "speechocean762/train")
    )
    return {
        "everyday": EVERYDAY.read_text().splitlines(),
        "prompts": prompts(data),
        "books": [_sentence_case(text) for text in books if 6 <= len(text.split()) <= 24],
        "learners": [_sentence_case(text) for text in dict.fromkeys(learners) if len(text.split()) >= 7],
        "questions": [pair["original"] for pair in disfl_qa(data, "train")],
    }


def clean_sentences(data: Path, held_out: bool, questions: int = 1000) -> list[str]:
    every = sources(data)
    every["questions"] = every["questions"][:questions]
    every["everyday"] *= 1 if held_out else 4
    return [sentence for own in every.values() for sentence in own if is_held_out(sentence) == held_out]
