"""`testset`: a list of sentences in many accents, with every change labelled."""

import re
from collections.abc import Sequence
from itertools import islice, product
from pathlib import Path

from l2sim.accents.cast import Cast, Reader
from l2sim.accents.estimate import describe_job
from l2sim.accents.methods import load_method, method_name
from l2sim.accents.profile import Profile
from l2sim.accents.speaker import Speaker
from l2sim.accents.studio import Studio, Text
from l2sim.api.inputs import as_number, load_profiles, note_guesses, one_of, several
from l2sim.corpus.clips import METADATA, Failure, read_clips
from l2sim.corpus.exports import EXPORTS, write_exports
from l2sim.corpus.texts import LexiconSource, Texts, read_lexicon, read_lines
from l2sim.evaluation.testset_result import AccentedSet, Language, group_totals
from l2sim.phonology.notation import phone_writer
from l2sim.reports.testset import write_testset_report
from l2sim.runtime.cache import fingerprint
from l2sim.runtime.errors import ModelError, check_range
from l2sim.runtime.files import StrPath, write_json_lines
from l2sim.runtime.journal import JOURNAL, Journal
from l2sim.runtime.pool import Pool
from l2sim.runtime.progress import note, track
from l2sim.runtime.runs import open_run
from l2sim.runtime.workers import worker_count
from l2sim.speech.conditions import CONDITIONS
from l2sim.speech.ears import default_ears
from l2sim.speech.voices import (
    TESTSET_VOICES,
    load_voice,
    voice_digests,
    voice_label,
    voice_licence,
    voice_name,
)

MAX_SPEAKERS = 1000
_NAMED_FILES = (METADATA, JOURNAL, "summary.json", "report.html", "README.md", *EXPORTS)
FILES = "|".join([*map(re.escape, _NAMED_FILES), rf"audio/\d{{5,}}-[\w.-]+-({'|'.join(CONDITIONS)})\.wav"])


def testset(
    lines: Texts,
    l1: StrPath | Profile | Sequence[StrPath | Profile],
    out: StrPath,
    *,
    speakers: int = 2,
    readings: int | None = None,
    method: str | Sequence[str] = "fitted",
    strength: float | str | Sequence[float] = 1,
    condition: str | Sequence[str] = "clean",
    voice: StrPath | Sequence[StrPath] | None = None,
    verify: bool = True,
    lexicon: LexiconSource = None,
    notation: str = "ipa",
    device: str = "cpu",
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> AccentedSet:
    """Has `speakers` speakers of each L1 read the lines, or only `readings` of them each line.

    Every combination of L1, method, strength and condition is made, beside unaccented controls. A line that
    cannot be spoken is listed in the result's `errors`. Repeating an interrupted call resumes it.
    """
    profiles = load_profiles(l1)
    methods = list(dict.fromkeys(map(method_name, several("method", method))))
    strengths = list(dict.fromkeys(as_number("strength", value) for value in several("strength", strength)))
    conditions = list(dict.fromkeys(one_of("condition", name, CONDITIONS) for name in several("condition", condition)))
    voices = None if voice is None else [voice_name(name) for name in several("voice", voice)]
    readings = speakers if readings is None else readings
    check_range("speakers", speakers, 1, MAX_SPEAKERS)
    check_range("readings", readings, 1, speakers)
    write_phone, workers = phone_writer(notation), worker_count(workers)
    texts, entries = read_lines(lines), read_lexicon(lexicon)
    text = Text.from_lines(texts, entries)
    note_guesses(text.guessed, progress)

    readers = []
    for profile, name in product(profiles, methods):
        model, own_voices = load_method(name, profile), voices or _default_voices(profile, name, progress)
        for level, number in product(strengths, range(speakers)):
            speaker = Speaker(profile, model, level, seed, number)
            readers.append(Reader(own_voices[number % len(own_voices)], speaker, name, number))
    cast = Cast(readers, speakers, readings)
    note(describe_job(cast.all_readings(text.lines), len(conditions), verify, workers), progress)

    used_voices = list(dict.fromkeys(reader.voice for reader in readers))
    ears = default_ears(device) if verify else None
    settings = {
        "lines": fingerprint("\n".join(line.text for line in texts)),
        "lexicon": fingerprint(repr(sorted(entries.items()))),
        "l1": {profile.name: fingerprint(profile.model_dump_json()) for profile in profiles},
        "speakers": speakers,
        "readings": readings,
        "method": methods,
        "strength": strengths,
        "condition": conditions,
        "voice": [voice_label(name) for name in voices or used_voices],
        "verify": verify,
        "notation": notation.lower(),
        "seed": seed,
    }
    models = voice_digests(used_voices) | (ears.digests if ears else {})
    with open_run(out, "testset", settings, models, FILES, overwrite) as run:
        if run.was_complete and _is_intact(run.folder):
            return AccentedSet.load(run.folder)
        run.reopen()
        studio = Studio(run.folder, text, conditions, device if verify else None, write_phone, seed)
        journal = Journal(run.folder / JOURNAL)
        left = sum(len(cast.of_line(line)) for line in text.lines) - journal.count
        remaining = islice(cast.all_readings(text.lines), journal.count, None)
        journal.extend(track(studio.entries(remaining, Pool(workers, scheduler)), left, "Speaking", progress))
        write_json_lines(run.folder / METADATA, (clip for entry in journal for clip in entry.get("clips", [])))
        write_exports(run.folder)
        result = AccentedSet(
            folder=run.folder,
            lines=len(text.lines),
            seed=seed,
            languages={profile.name: Language(profile.basis, list(profile.sources)) for profile in profiles},
            voices={voice_label(name): voice_licence(name) for name in used_voices},
            groups=group_totals(read_clips(run.folder)),
            guessed=text.guessed,
            errors=text.failures + [Failure(**entry["failure"]) for entry in journal if "failure" in entry],
        )
        result.save()
        write_testset_report(result)
        journal.path.unlink()
    return result


# pytest would otherwise collect this function from any test file that imports it.
testset.__test__ = False  # type: ignore[attr-defined]


def _default_voices(profile: Profile, method: str, progress: bool) -> Sequence[str]:
    """`dd1` speaks in a voice of the L1 where one can be had."""
    if method == "dd1" and profile.voice:
        try:
            load_voice(profile.voice)
            return [voice_name(profile.voice)]
        except ModelError as error:
            note(f"{error} Until then, dd1 uses English voices for {profile.name.title()}.", progress)
    return TESTSET_VOICES


def _is_intact(folder: Path) -> bool:
    has_files = all((folder / name).is_file() for name in _NAMED_FILES if name != JOURNAL)
    return has_files and all((folder / clip.file_name).is_file() for clip in read_clips(folder))
