"""`list`: the languages, voices, methods and strategies."""

from dataclasses import dataclass
from itertools import islice

from l2sim.accents.languages import BASES, BUILT_IN, profile_path
from l2sim.accents.methods import METHODS
from l2sim.agents.choices import LEARNERS, STRATEGIES, TRACERS
from l2sim.runtime.settings import Settings, takes
from l2sim.speech.voices.registry import PIPER_VOICES


@dataclass(frozen=True)
class Choice:
    kind: str
    name: str
    description: str


def _basis(language: str) -> str:
    """From the top of the file, since parsing every profile's counts would make `list` slow."""
    with profile_path(language).open(encoding="utf-8") as file:
        return next(line.split('"')[1] for line in islice(file, 5) if line.startswith("basis"))


@takes(Settings)
def catalogue(settings: Settings) -> list[Choice]:
    """What `l2sim list` prints."""
    kinds = {
        "language": {name: f"{BASES[_basis(name)]} ({', '.join(codes[:2])})" for name, codes in BUILT_IN.items()},
        "voice": {name: f"Piper: {entry.description}" for name, entry in PIPER_VOICES.items()},
        "method": METHODS,
        "strategy": STRATEGIES,
        "learner": LEARNERS,
        "tracing": TRACERS,
    }
    return [Choice(kind, name, text) for kind, entries in kinds.items() for name, text in entries.items()]
