"""`fetch`: downloads and converts models now, so that later commands need no network."""

import os
from collections.abc import Sequence

from l2sim.api.inputs import several
from l2sim.evaluation.audit.normaliser import normalise
from l2sim.phonology.g2p import guess
from l2sim.runtime.files import StrPath
from l2sim.runtime.hub import model_folder
from l2sim.runtime.progress import note
from l2sim.speech.asr.choices import FEEDBACK_ASR, LEVELS_ASR
from l2sim.speech.asr.sources import find_source
from l2sim.speech.ears import default_ears
from l2sim.speech.encoder import BACKBONE
from l2sim.speech.voices import TESTSET_VOICES, load_voice

RECOGNISERS = (LEVELS_ASR, FEEDBACK_ASR, BACKBONE.source)


def fetch(
    *,
    asr: StrPath | Sequence[StrPath] = RECOGNISERS,
    voice: StrPath | Sequence[StrPath] = TESTSET_VOICES,
    feedback: bool = False,
    progress: bool = False,
) -> list[str]:
    """The defaults cover every command but `feedback`. Gives the names of what is now on disk."""
    voices, recognisers = ([os.fspath(name) for name in several("model", names)] for names in (voice, asr))
    others = []
    if feedback:
        from l2sim.assessment.grading.views import BERT
        from l2sim.assessment.grammar import correction, disfluency, edits

        edits.load_annotator()
        others = [BERT, correction.BACKBONE, disfluency.BACKBONE]
    for prepare, names in ((load_voice, voices), (find_source, recognisers), (model_folder, others)):
        for name in names:
            note(f"Fetching {name}", progress)
            prepare(name)
    # Each of these converts or fetches something on its first use.
    default_ears(), normalise("a"), guess("zorblat")
    return list(dict.fromkeys([BACKBONE.source, *voices, *recognisers, *others]))
