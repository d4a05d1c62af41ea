"""Pools annotated languages' counts."""

import json
from collections.abc import Mapping, Sequence

import numpy as np

from l2sim.accents.fitted import POOLED_SMOOTHING, context_counts, counts_of, observations_of
from l2sim.accents.pooled_counts import AnnotatedLanguage, PooledCounts, as_rates
from l2sim.accents.profile import Profile
from l2sim.corpus.annotations import Annotation
from l2sim.phonology.phones import PHONES


def fit_pooled_counts(profiles: Mapping[str, Profile], annotations: Sequence[Annotation]) -> PooledCounts:
    languages, observations, expected = {}, [], []
    for name in sorted({annotation.l1 for annotation in annotations}):
        own = [annotation for annotation in annotations if annotation.l1 == name]
        observed = observations_of(own)
        counts = counts_of(observed, own)
        rates = {key: as_rates(counts.errors.get(key, {}), total) for key, total in counts.sites.items()}
        languages[name] = AnnotatedLanguage(profiles[name].compatibility, counts)
        observations += observed
        expected += [rates[observation.site.key] for observation in observed]
    return PooledCounts(languages, context_counts(observations, np.array(expected), POOLED_SMOOTHING))


def to_json(pooled: PooledCounts) -> str:
    languages = {
        name: {
            "lacks": [phone for phone in PHONES if not language.has[phone]],
            **language.counts.model_dump(exclude={"contexts"}),
        }
        for name, language in pooled.languages.items()
    }
    return json.dumps({"languages": languages, "contexts": pooled.contexts}, ensure_ascii=False, separators=(",", ":"))
