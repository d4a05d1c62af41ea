"""The cascade from answers to feedback: the fluent text, its corrections and the grade."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from l2sim.assessment.grading.grader import SHIPPED, Grader
from l2sim.assessment.grading.views import text_encoder
from l2sim.assessment.grammar import correction, disfluency
from l2sim.corpus.clips import Failure
from l2sim.jobs.feedback.answers import Answer
from l2sim.jobs.feedback.result import Feedback
from l2sim.runtime.files import StrPath
from l2sim.runtime.hub import folder_digest, model_folder
from l2sim.runtime.torch_models import loading


@dataclass(frozen=True)
class _Choice:
    corrector: str | None
    digest: str
    """Of the corrector's files, so that a folder that was retrained is loaded again."""
    prompt: str | None
    device: str


@lru_cache(1)
def _text_models(choice: _Choice) -> tuple[disfluency.DisfluencyRemover, correction.Corrector]:
    with loading(choice.corrector or "the feedback models", choice.device):
        remover = disfluency.DisfluencyRemover(device=choice.device)
        return remover, correction.Corrector(choice.corrector, choice.prompt, choice.device)


class Cascade:
    def __init__(self, corrector: str | None, prompt: str | None, grader: StrPath | None, device: str) -> None:
        self.grader = Grader.load(grader or SHIPPED)
        self._choice = _Choice(corrector, folder_digest(model_folder(corrector or correction.BACKBONE)), prompt, device)
        files = {"grader": Path(grader or SHIPPED), "tagger": disfluency.WEIGHTS, "adapters": correction.WEIGHTS}
        self.models: dict[str, Path | str] = {**files, "corrector": self._choice.digest}

    def respond(self, group: Sequence[Answer | Failure]) -> Iterator[Feedback | Failure]:
        answers = [answer for answer in group if isinstance(answer, Answer)]
        (remover, corrector), transcripts = _text_models(self._choice), [answer.transcript for answer in answers]
        fluent, is_spoken = remover.fluent(transcripts), any(answer.delivery for answer in answers)
        encodings = iter(text_encoder(self._choice.device).encode(transcripts) if is_spoken else ())
        versions = zip(fluent, corrector.correct(fluent), strict=True)
        for answer in group:
            if isinstance(answer, Failure):
                yield answer
                continue
            text, corrected = next(versions)
            versions_of_text = answer.transcript, text, corrected.text
            result = Feedback(answer.id, *versions_of_text, corrected.edits, seconds=answer.seconds)
            if answer.delivery:
                parts = self.grader.parts(answer.delivery, next(encodings))
                grade, rounded = self.grader.combined(parts), {part: round(value, 2) for part, value in parts.items()}
                result = replace(result, grade=round(grade, 2), graders=rounded, features=answer.delivery.features)
            yield result
