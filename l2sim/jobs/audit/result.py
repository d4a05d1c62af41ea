"""A finished audit, as it is saved and loaded."""

from dataclasses import dataclass

from l2sim.evaluation.asr.causes import EditCost, TermRecall, WordCost
from l2sim.evaluation.asr.confidence import Belief, Piece
from l2sim.evaluation.asr.rates import BaselineChange, Rates
from l2sim.jobs.audit.probe import Probe
from l2sim.runtime.files import StrPath
from l2sim.runtime.run_record import load_summary


@dataclass(frozen=True)
class Example:
    id: str
    errors: int
    language: str | None
    pieces: list[Piece]
    audio: str | None = None


@dataclass(frozen=True)
class Diagnosis:
    """Why one recogniser fails on one L1, or on `all`."""

    asr: str
    l1: str
    words: list[WordCost]
    edits: list[EditCost]
    terms: list[TermRecall]
    recall: float | None
    """The share of the lexicon's words in the references that were written right."""
    confusions: dict[str, dict[str, int]]
    belief: Belief | None
    examples: list[Example]


@dataclass(frozen=True)
class LeftOut:
    id: str
    error: str
    asr: str


@dataclass(frozen=True)
class Invention:
    """What a recogniser wrote where nobody spoke."""

    asr: str
    audio: str
    text: str


@dataclass(frozen=True)
class AuditResult:
    results: list[Rates]
    """For each recogniser and L1."""
    overall: list[Rates]
    breakdown: list[Rates]
    """For each method, strength and condition too."""
    comparisons: list[BaselineChange]
    overall_comparisons: list[BaselineChange]
    diagnoses: list[Diagnosis]
    inventions: list[Invention]
    probe: Probe | None
    errors: list[LeftOut]
    failed_gates: list[str]
    is_synthetic: bool

    @classmethod
    def load(cls, folder: StrPath) -> "AuditResult":
        return load_summary(folder, "audit", cls)
