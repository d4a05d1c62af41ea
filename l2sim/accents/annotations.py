"""What real speakers were heard to say, matched to our own reading of the text and to a method's errors."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from l2sim.accents.contexts import Site, sites_of
from l2sim.accents.options import Method
from l2sim.accents.profile import DELETED, Profile
from l2sim.accents.speaker import Speaker
from l2sim.corpus.annotations import UNCLEAR, Annotation
from l2sim.phonology.alignment import align_phones
from l2sim.phonology.articulation import nearest_english
from l2sim.phonology.phones import phoneme

DRAWS = 10
Change = tuple[str | None, str | None]
"""A canonical phone and what it became, with None on the missing side."""


@dataclass(frozen=True)
class Observation:
    site: Site
    outcome: str | None
    """The wrong or added phone, `DELETED`, or None where nothing went wrong."""


def observe(annotation: Annotation, repeats: int = 1) -> Iterator[Observation]:
    """Skips sites where the annotators expected another variant of the word, or heard no English phone."""
    said: list[Change] = []
    added_after: dict[int, str | None] = {}
    for canonical, realized in annotation.changes:
        if canonical:
            said.append((canonical, realized))
        else:
            added_after.setdefault(len(said) - 1, realized)
    theirs = [canonical or "" for canonical, _ in said]
    partner = dict(align_phones(annotation.utterance.phones, theirs, repeats))
    offset = 0
    for word, sites in zip(annotation.utterance.words, sites_of(annotation.utterance), strict=True):
        for site in sites:
            at = partner[offset + site.at]
            if at is None or phoneme(theirs[at]) != phoneme(site.phone):
                continue
            if not site.is_gap:
                heard = said[at][1] or DELETED
                outcome = None if phoneme(heard) == phoneme(site.phone) else heard
            elif site.key.startswith("+"):
                added = added_after.get(at - 1)
                outcome = added if at == 0 or _is_prothesis(site.phone, added) else None
            else:
                next_word_start = "" if site.following or at + 1 == len(theirs) else theirs[at + 1]
                outcome = None if _is_prothesis(next_word_start, added_after.get(at)) else added_after.get(at)
            if outcome != UNCLEAR:
                is_weak = site.is_gap or site.place != "stressed"
                yield Observation(site, "ə" if outcome == "ʌ" and is_weak else outcome)
        offset += len(word.phones)


def _is_prothesis(word_start: str, added: str | None) -> bool:
    """Annotations do not say which word owns a sound between two; these belong to the second."""
    return (word_start == "s" and added in ("ɛ", "ɪ")) or (bool(word_start) and added in ("h", "j", "w"))


def error_counts(changes: Iterable[Change]) -> Counter[Change]:
    folded = ((canonical and phoneme(canonical), realized and phoneme(realized)) for canonical, realized in changes)
    return Counter(change for change in folded if change[0] != change[1])


def overlap(first: Counter[Change], second: Counter[Change]) -> float:
    """The sum, over kinds of error, of the smaller of its shares of the two sets of errors."""
    first_total, second_total = first.total(), second.total()
    return sum(min(first[change] / first_total, second[change] / second_total) for change in first & second)


def simulated_errors(speaker: Speaker, annotations: Sequence[Annotation]) -> Counter[Change]:
    """In English categories, as the annotators wrote them."""
    edits = (edit for annotation in annotations for edit in speaker.accent(annotation.utterance).edits)
    return error_counts((edit.canonical, edit.realized and nearest_english(edit.realized)) for edit in edits)


def speaker_overlap(
    profile: Profile, method: Method, annotations: Sequence[Annotation], seed: int = 0
) -> tuple[float, float]:
    """One real speaker's overlap with several simulated speakers together, and with each alone on average."""
    real = error_counts(change for annotation in annotations for change in annotation.changes)
    speakers = (Speaker(profile, method, seed=seed, number=number) for number in range(DRAWS))
    drawn = [simulated_errors(speaker, annotations) for speaker in speakers]
    return overlap(real, sum(drawn, Counter())), sum(overlap(real, each) for each in drawn) / DRAWS
