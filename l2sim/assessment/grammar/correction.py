"""Grammar correction: a model rewrites each sentence, and only the edits that it is sure of are kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from l2sim.assessment.grammar.adapters import DATA, attach_adapters
from l2sim.assessment.grammar.chunks import chunks
from l2sim.assessment.grammar.edits import GrammarEdit, Revision, load_annotator
from l2sim.runtime.hub import model_folder
from l2sim.runtime.torch_models import in_batches

BACKBONE = "google/flan-t5-base"
WEIGHTS = DATA / "corrector.safetensors"
PROMPT = "Fix the grammar: "
LONGEST_WORDS = 45
LONGEST_CHARACTERS = 600
# How much likelier an edit must make its sentence, in nats: the first to show that the sentence is wrong at all,
# and then any other. They were chosen with `experiments/feedback/correction.py margin`.
SURE_MARGIN, MARGIN = 1.5, 0.5


def confident(edits: Sequence[Any], gains: Sequence[float], sure: float = SURE_MARGIN) -> list[Any]:
    is_wrong = max(gains, default=0) > sure
    return [edit for edit, gain in zip(edits, gains, strict=True) if is_wrong and gain > MARGIN]


@dataclass(frozen=True)
class Correction:
    text: str
    edits: list[GrammarEdit]


class Corrector:
    def __init__(
        self, name: str | None = None, prompt: str | None = None, device: str = "cpu", weights: Path = WEIGHTS
    ) -> None:
        """`name` is any sequence-to-sequence model; by default, flan-t5 with our adapters."""
        self._annotator, folder = load_annotator(), model_folder(name or BACKBONE)
        self._prompt = prompt if prompt is not None else "" if name else PROMPT
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._model = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32).to(device).eval()
        if name is None:
            attach_adapters(self._model, weights)

    def _tokens(self, texts: Sequence[str], prompt: str = "") -> Any:
        prompted = [prompt + text for text in texts]
        return self._tokenizer(prompted, padding=True, return_tensors="pt").to(self._model.device)

    @torch.inference_mode()
    def _judge(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, bool]]:
        """Each output's log probability for its input, and whether greedy decoding would write it."""
        inputs = self._tokens([pair[0] for pair in pairs], self._prompt)
        outputs = self._tokens([pair[1] for pair in pairs])
        is_padding = outputs.attention_mask == 0
        starts = self._model.prepare_decoder_input_ids_from_labels(outputs.input_ids)
        chances = self._model(**inputs, decoder_input_ids=starts, use_cache=False).logits.log_softmax(-1)
        own = chances.gather(-1, outputs.input_ids[..., None])[..., 0].masked_fill(is_padding, 0)
        is_greedy = ((chances.argmax(-1) == outputs.input_ids) | is_padding).all(1)
        return list(zip(own.sum(1).tolist(), is_greedy.tolist(), strict=True))

    @torch.inference_mode()
    def _rewrite(self, sentences: Sequence[str]) -> list[str]:
        inputs = self._tokens(sentences, self._prompt)
        longest = inputs.input_ids.shape[1] + 8
        written = self._model.generate(**inputs, max_new_tokens=longest, num_beams=1, do_sample=False)
        return [" ".join(text.split()) for text in self._tokenizer.batch_decode(written, skip_special_tokens=True)]

    def proposals(self, sentences: Sequence[str]) -> dict[str, tuple[Revision, list[float]]]:
        """For each sentence that the model would change: its allowed edits, and how much likelier each makes it."""
        unique = [each for each in dict.fromkeys(sentences) if len(each) <= LONGEST_CHARACTERS]
        # One pass shows which sentences would come back unchanged, and those are never decoded.
        unchanged = dict(zip(unique, self._judged([(each, each) for each in unique]), strict=True))
        doubted = [each for each in unique if not unchanged[each][1]]
        rewritten = zip(doubted, in_batches(self._rewrite, doubted, 32), strict=True)
        revisions = {source: Revision(self._annotator, source, text) for source, text in rewritten if text}
        trials = [(source, each.with_edits([edit])) for source, each in revisions.items() for edit in each.edits]
        chances = iter(self._judged(trials))
        gains = {text: [next(chances)[0] - unchanged[text][0] for _ in each.edits] for text, each in revisions.items()}
        return {text: (revisions[text], gains[text]) for text in revisions}

    def _judged(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, bool]]:
        return in_batches(self._judge, pairs, 16, length=lambda pair: len(pair[0]))

    def correct(self, texts: Sequence[str]) -> list[Correction]:
        cut = [[" ".join(words) for words in chunks(text.split(), LONGEST_WORDS, by_sentence=True)] for text in texts]
        proposals, results = self.proposals([sentence for own in cut for sentence in own]), []
        for sentences in cut:
            corrected, edits, offset = [], [], 0
            for sentence in sentences:
                corrected.append(sentence)
                if sentence in proposals:
                    revision, gains = proposals[sentence]
                    if kept := confident(revision.edits, gains):
                        corrected[-1] = revision.with_edits(kept)
                        edits += [revision.described(edit, offset) for edit in kept]
                offset += len(sentence) + 1
            results.append(Correction(" ".join(corrected), edits))
        return results
