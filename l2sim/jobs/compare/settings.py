"""The options of `compare`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from l2sim.jobs import options
from l2sim.jobs.options import unrecorded
from l2sim.runtime.settings import Option, OutputSettings, number, one_of, several, switch


@dataclass
class CompareSettings(OutputSettings):
    l1: options.L1s
    out: options.Out
    _: KW_ONLY
    strategies: Annotated[
        Any, unrecorded(several(options.strategy("all")), "Names from `l2sim list` or module:object, with commas.")
    ] = "all"
    learners: Annotated[int, Option(number(2, 100_000, int), "Learners of each L1.")] = 200
    words: options.Words = None
    transfer_words: Annotated[Any, unrecorded(options.texts, "Tested, never taught.", shown_default="20 others")] = None
    budget: Annotated[int, Option(number(1, 100_000, int), "Each learner's turns.")] = 120
    delay: Annotated[float, Option(number(0, 3650), "Days from the last turn to the delayed test.")] = 7
    channel: Annotated[str, Option(one_of(options.CHANNELS), "calibrated, or the far slower acoustic.")] = "calibrated"
    sensitivity: Annotated[bool, Option(switch, "Check the rankings under other assumptions.")] = True
    lexicon: options.OwnLexicon = None
    seed: options.Seed = 0
    workers: options.Workers = None
    scheduler: options.Scheduler = None
