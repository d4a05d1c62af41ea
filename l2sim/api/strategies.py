"""`check-strategy`: tries a user's strategy on small lessons, and says what is wrong with it."""

import numpy as np

from l2sim.accents.languages import load_profile
from l2sim.agents.checking import NamedStrategy, load_strategy
from l2sim.agents.cohort import Traits
from l2sim.agents.strategies import Strategy
from l2sim.runtime.errors import InputError
from l2sim.simulator.calibrated import CalibratedChannel
from l2sim.simulator.lesson import read_items
from l2sim.simulator.trial import Cohort, Trial

WORDS = ("think", "very", "little", "zoo", "hand")
TURNS = 20


def _plans(strategy: NamedStrategy, numbers: range) -> np.ndarray:
    """(turns, fields, learners)."""
    traits = Traits.draw(0, numbers)
    lesson = Trial(
        Cohort.from_traits(load_profile("mandarin"), read_items(WORDS), [], traits), CalibratedChannel(traits.seeds)
    ).lesson
    strategy = strategy.fresh()
    return np.array([list(vars(lesson.follow(strategy).plan).values()) for _ in range(TURNS)], float)


def check_strategy(strategy: str | Strategy, name: str | None = None) -> list[str]:
    """The faults that were found; none if the strategy is fit for `compare`."""
    loaded = load_strategy(strategy)
    loaded = NamedStrategy(name or loaded.name, loaded.strategy)
    try:
        first, again, _ = (_plans(loaded, numbers) for numbers in (range(3), range(3), range(1)))
    except InputError as error:
        return [str(error)]
    if not np.array_equal(first, again):
        return [f"The strategy {loaded.name}: it acts differently in the same lesson. Give it a seeded generator."]
    return []
