"""`agreement`: how far the raters in a table agree."""

from l2sim.corpus.columns import column_name
from l2sim.corpus.ratings import read_ratings
from l2sim.evaluation.agreement import Agreement, agreement_of
from l2sim.jobs.tools.settings import AgreementSettings
from l2sim.runtime.errors import InputError
from l2sim.runtime.settings import takes


@takes(AgreementSettings)
def agreement(settings: AgreementSettings) -> list[Agreement]:
    """One result for each thing that was rated. `scale` is the lowest and the highest score that could be given."""
    table, ends, level = settings.table, settings.scale, settings.level
    chosen = settings.columns and [column_name(name) for name in settings.columns]
    measures = read_ratings(table, ends, chosen)
    shared = {name: ratings for name, ratings in measures.items() if any(len(item) > 1 for item in ratings.values())}
    if not shared:
        raise InputError(f"{table}: no item has two ratings, so there is no agreement to measure.")
    return [agreement_of(name, ratings, ends, level) for name, ratings in shared.items()]
