"""The feedback on one answer, as it is returned and saved."""

from dataclasses import dataclass

from l2sim.assessment.grammar.edits import GrammarEdit


@dataclass(frozen=True)
class Feedback:
    id: str
    transcript: str
    fluent: str
    corrected: str
    edits: list[GrammarEdit]
    grade: float | None = None
    """On the scale of the grader's training data. Typed transcripts get none."""
    graders: dict[str, float] | None = None
    """Each of the three graders' own grade."""
    features: dict[str, float] | None = None
    seconds: float | None = None
