"""Turns one recogniser's transcripts into its rates and diagnoses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from l2sim.corpus.recording import Recording
from l2sim.evaluation.asr import causes
from l2sim.evaluation.asr.confidence import belief_of, source_view
from l2sim.evaluation.asr.normaliser import Normaliser
from l2sim.evaluation.asr.rates import ALL, BaselineChange, Controls, Rates, by_l1, compare_with, grouped, rates_of
from l2sim.evaluation.asr.scored import Pronouncer, Scored
from l2sim.jobs.audit.result import Diagnosis, Example, Invention, LeftOut
from l2sim.runtime.errors import InputError
from l2sim.speech.asr.transcribing import Transcription

EXAMPLES = 3


class Analysis:
    def __init__(
        self,
        asr: str,
        outcomes: Sequence[tuple[Recording, Transcription | InputError]],
        normaliser: Normaliser,
        pronouncer: Pronouncer,
        seed: int,
    ) -> None:
        self.asr, self._normaliser, self._pronouncer, self._seed = asr, normaliser, pronouncer, seed
        self.outcomes = [self._score(*outcome) for outcome in outcomes]
        self.items = [item for item in self.outcomes if isinstance(item, Scored)]
        self.inventions = [
            Invention(asr, recording.id, heard.transcript.text)
            for recording, heard in outcomes
            if isinstance(heard, Transcription) and heard.is_silent
        ]
        self.views = {item.recording.id: source_view(item, normaliser) for item in self.items if item.transcript.tokens}
        self._controls = Controls(self.items)
        self._groups = [(ALL, self.items), *by_l1(self.items).items()] if self.items else []

    def _score(self, recording: Recording, heard: Transcription | InputError) -> Scored | LeftOut:
        """What is not the recogniser's doing stays out of its totals."""
        reference = self._normaliser.read(recording.text).words
        if isinstance(heard, Transcription) and reference and not heard.is_silent:
            return Scored.of(recording, heard.transcript, self._normaliser, self._pronouncer)
        lack = "the recording is silent." if reference else recording.fault or "the reference has no words."
        cause = heard if isinstance(heard, InputError) else lack
        return LeftOut(recording.id, f"{recording.where}: {cause}", self.asr)

    def rates(self) -> list[Rates]:
        """Over all recordings first, then for each L1."""
        return [rates_of(self.asr, l1, items, self._controls, self._seed) for l1, items in self._groups]

    def breakdown(self) -> Iterator[Rates]:
        labels = attrgetter("l1", "method", "strength", "condition")
        cells = grouped(self.items, lambda item: labels(item.recording))
        for (l1, method, strength, condition), items in cells.items():
            if method or condition:
                rates = rates_of(self.asr, l1, items, self._controls, self._seed)
                yield replace(rates, method=method or None, strength=strength, condition=condition or None)

    def comparisons(self, baseline: "Analysis") -> list[BaselineChange]:
        """In the order of `rates`."""
        before = {item.recording.id: item.word_errors for item in baseline.items}
        every = (compare_with(self.asr, l1, items, baseline.asr, before, self._seed) for l1, items in self._groups)
        return list(filter(None, every))

    def diagnoses(self, edits: dict[str, causes.WordEdits]) -> Iterator[Diagnosis]:
        for l1, items in self._groups:
            terms = causes.term_recall(items, self._normaliser)
            accented = [item for item in items if self._controls.cover(item)] or items
            worst = sorted((item for item in items if item.word_errors), key=self._excess, reverse=True)
            yield Diagnosis(
                asr=self.asr,
                l1=l1,
                words=causes.costly_words(accented, self._controls),
                edits=causes.costly_edits(items, edits, self._controls),
                terms=terms,
                recall=sum(term.recalled for term in terms) / sum(term.count for term in terms) if terms else None,
                confusions=causes.phone_confusions(items, self._pronouncer),
                belief=belief_of(items, self.views),
                examples=[] if items is self.items else [self._example(item) for item in worst[:EXAMPLES]],
            )

    def _excess(self, item: Scored) -> float:
        expected = self._controls.wrong_words(item).sum() if self._controls.cover(item) else 0
        return (item.word_errors - expected) / item.words

    def _example(self, item: Scored) -> Example:
        pieces = source_view(item, self._normaliser)
        return Example(item.recording.id, item.word_errors, item.transcript.language, pieces)


def failed_gates(
    results: Sequence[Rates], comparisons: Sequence[BaselineChange], max_wer: float | None, max_regression: float | None
) -> list[str]:
    failed = [
        f"{row.asr} has WER {row.wer:.4f} on {row.l1}, over the limit of {max_wer:g}."
        for row in results
        if max_wer is not None and row.wer > max_wer
    ]
    return failed + [
        f"{row.asr} is {row.delta:.4f} worse than {row.baseline} on {row.l1}, over the limit of {max_regression:g}."
        for row in comparisons
        if max_regression is not None and row.delta > max_regression
    ]
