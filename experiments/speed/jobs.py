"""Each command's work at any size, on the corpora's next lines and recordings."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, cycle, islice
from pathlib import Path

import numpy as np

from l2sim.corpus.manifest import read_manifest
from l2sim.corpus.tables import write_csv
from l2sim.phonology.g2p import pronounce

TINY = "openai/whisper-tiny"


class Inputs:
    def __init__(self, data: Path, work: Path) -> None:
        lines = (data / "text/harvard_sentences.txt").read_text().splitlines()[::-1]
        recordings, self._rng = read_manifest(data / "speechocean762/test"), np.random.default_rng(0)
        self._lines = cycle(lines)
        self._words = cycle(dict.fromkeys(word for line in lines for word in line.split()[1:-1] if word.isalpha()))
        self._recordings = cycle(self._rng.permutation(np.array(recordings, object)))
        self._names = (work / str(number) for number in count())

    def path(self, suffix: str = "") -> str:
        return str(next(self._names).with_suffix(suffix))

    def written(self, text: str, suffix: str = ".txt") -> str:
        Path(path := self.path(suffix)).write_text(text)
        return path

    def table(self, rows: list) -> str:
        write_csv(Path(path := self.path(".csv")), rows)
        return path

    def text(self, size: int, between: str = ". ") -> str:
        return between.join(islice(self._lines, size))

    def lines(self, size: int) -> str:
        return self.written(self.text(size, "\n"))

    def words(self, size: int) -> str:
        return self.written("\n".join(islice(self._words, size)))

    def manifest(self, size: int, text: str = "", first_speaker: int = 0) -> str:
        """The speakers and grades are made up: they only have to cost the same time."""
        rows = (
            [each.audio.resolve(), text or each.text, first_speaker + at % 10, at % 2]
            for at, each in enumerate(islice(self._recordings, size))
        )
        return self.table([["audio", "text", "speaker", "grade"], *rows])

    def ratings(self, size: int) -> str:
        return self.table([["id", *"abcde"], *([at, *self._rng.integers(1, 6, 5)] for at in range(size))])

    def annotations(self, size: int) -> str:
        phones = ((text, " ".join(pronounce(text).phones)) for text in islice(self._lines, size))
        rows = ([at % 2, text, own, own.replace("ð", "d")] for at, (text, own) in enumerate(phones))
        return self.table([["speaker", "text", "canonical", "realized"], *rows])

    def study(self, size: int) -> str:
        step = f'[[step]]\ncommand = "accent"\nl1 = "korean"\nlines = {json.dumps(self.lines(size))}\n'
        return self.written(step, ".toml")


@dataclass(frozen=True)
class Job:
    call: str
    unit: str
    small: int
    usual: int | None
    """None for a command whose work has no size."""
    make: Callable[[int], tuple[list, dict]]
    """From a size to the positional arguments and the options."""


def jobs(new: Inputs) -> dict[str, Job]:
    korean = {"l1": "korean"}

    def saved(suffix: str = "", **options: object) -> dict:
        return options | {"out": new.path(suffix)}

    return {
        "list": Job("catalogue", "", 1, None, lambda _: ([], {})),
        "fetch": Job("fetch", "", 1, None, lambda _: ([], {})),
        "check-strategy": Job("check_strategy", "", 1, None, lambda _: (["recast"], {})),
        "profile new": Job("new_profile", "", 1, None, lambda _: (["polish"], saved(".toml"))),
        "profile fit": Job("fit_profile", "lines", 2, 300, lambda n: ([new.annotations(n)], saved(".toml", **korean))),
        "profile check": Job("check_profile", "lines", 2, 300, lambda n: (["korean", new.annotations(n)], {})),
        "agreement": Job("agreement", "items", 5, 1000, lambda n: ([new.ratings(n)], {})),
        "run": Job("run", "lines", 1, 200, lambda n: ([new.study(n)], {})),
        "accent": Job("accent", "lines", 1, 200, lambda n: ([new.lines(n)], korean)),
        "say": Job("say", "sentences", 1, 10, lambda n: ([new.text(n)], saved(".wav"))),
        "simulate": Job("simulate", "words", 1, 20, lambda n: ([], saved(words=new.words(n), **korean))),
        "testset": Job("testset", "lines", 1, 10, lambda n: ([new.lines(n)], saved(**korean))),
        "audit": Job("audit", "clips", 2, 20, lambda n: ([new.manifest(n)], saved(asr=TINY))),
        "score": Job("score_manifest", "clips", 1, 30, lambda n: ([new.manifest(n)], {})),
        "distance": Job(
            "distances",
            "clips",
            1,
            10,
            lambda n: ([new.manifest(n, "a")], {"against": new.manifest(2, "a", first_speaker=10)}),
        ),
        "levels": Job("levels", "clips", 4, 10, lambda n: ([new.manifest(n)], {})),
        "compare": Job(
            "compare", "learners", 10, 200, lambda n: ([], saved(strategies="recast,prompt", learners=n, **korean))
        ),
        "feedback": Job("feedback", "clips", 1, 10, lambda n: ([new.manifest(n)], {})),
        "train-grader": Job(
            "train_grader", "clips", 6, 10, lambda n: ([new.manifest(n)], saved(".safetensors", asr=TINY))
        ),
    }
