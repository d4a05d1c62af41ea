"""A test set's report and data card."""

from collections import defaultdict
from itertools import takewhile
from pathlib import Path

from l2sim.accents.languages import BASES, UNCHECKED
from l2sim.accents.methods import METHODS
from l2sim.corpus.clips import NATIVE, Clip
from l2sim.jobs.testset.result import AccentedSet
from l2sim.reports.page import embed_clips, render
from l2sim.speech import conditions

SHOWN_CLIPS = 80
CLIPS_A_GROUP = 6


def write_testset_report(result: AccentedSet, page: Path, data_card: Path) -> None:
    accented = [group for group in result.groups if group.l1 != NATIVE]
    each = min(CLIPS_A_GROUP, max(1, SHOWN_CLIPS // max(1, len(accented))))
    samples: dict[tuple, list[Clip]] = defaultdict(list)
    for clip in takewhile(lambda _: sum(map(len, samples.values())) < each * len(accented), result.clips()):
        key = clip.l1, clip.method, clip.strength, clip.condition
        if clip.l1 != NATIVE and len(samples[key]) < each:
            samples[key].append(clip)
    shown = (clip for group in samples.values() for clip in group)
    paths = (path for clip in shown for path in (clip.file_name, f"audio/{clip.control}.wav"))
    values = {
        "result": result,
        "groups": accented,
        "bases": BASES,
        "unchecked": UNCHECKED,
        "borrows": any(language.basis != "recordings" for language in result.languages.values()),
        "methods": {group.method: METHODS.get(group.method, "The user's own similarity measure") for group in accented},
        "conditions": conditions,
    }
    render(__package__, "report.html", page, **values, samples=samples, clips=embed_clips(result.folder, paths))
    render(__package__, "data_card.md", data_card, **values)
