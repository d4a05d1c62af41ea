"""The options of `audit`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from l2sim.jobs import options
from l2sim.jobs.options import unrecorded
from l2sim.runtime.errors import InputError
from l2sim.runtime.settings import Option, OutputSettings, number, one_of, several, switch

_ASR_HELP = "Hub names, model folders, speechbrain=SOURCE, module:object or transcript files, with commas between."


@dataclass
class AuditSettings(OutputSettings):
    manifest: options.Manifest
    asr: Annotated[Any, Option(several(options.model, distinct=True), _ASR_HELP)]
    out: options.Out
    _: KW_ONLY
    baseline: Annotated[Any, Option(options.model, "A recogniser to compare the others with.")] = None
    lexicon: options.OwnLexicon = None
    normaliser: Annotated[
        str,
        Option(one_of(("spoken", "whisper")), "spoken matches texts as speech; whisper gives the leaderboards' WER."),
    ] = "spoken"
    max_wer: Annotated[float | None, unrecorded(number(0, 1), "Exit with 3 if any L1's WER is above this.")] = None
    max_regression: Annotated[
        float | None, unrecorded(number(-1, 1), "Exit with 3 if any L1's WER is this much above the baseline's.")
    ] = None
    beams: Annotated[int, Option(number(1, 50, int), "Whisper's beams. Only 1 gives its probabilities.")] = 1
    probe: Annotated[bool, unrecorded(switch, "Show in which wav2vec2 layers substitutions are visible.")] = False
    device: options.Device = "cpu"
    seed: options.Seed = 0
    workers: options.Workers = None
    scheduler: options.Scheduler = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_regression is not None and self.baseline is None:
            raise InputError("--max-regression needs a --baseline to compare with.")
