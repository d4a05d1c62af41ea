"""`simulate`: one teacher teaches one learner a list of words."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from l2sim.accents.languages import load_profile
from l2sim.accents.profile import Profile
from l2sim.agents.checking import load_strategy
from l2sim.agents.choices import LEARNERS, TRACERS
from l2sim.agents.cohort import Traits
from l2sim.agents.paper_learner import PaperLearner
from l2sim.agents.perception import Assimilation
from l2sim.agents.slm_learner import SlmLearner
from l2sim.agents.strategies import Strategy
from l2sim.agents.teacher import Teacher
from l2sim.agents.tracing import KnowledgeTracer, MatchTracer
from l2sim.api.inputs import note_guesses, one_of, several
from l2sim.assessment.learned import LearnedScorer
from l2sim.assessment.scorers import load_scorer
from l2sim.corpus.texts import HARD_WORDS, LexiconSource, Texts, read_lexicon
from l2sim.evaluation.acoustic_record import AcousticRecord
from l2sim.evaluation.lesson_record import LessonRecord
from l2sim.evaluation.lesson_result import FILES, UNFINISHED_FILES, Item, LessonResult, Turn
from l2sim.phonology.notation import phone_writer
from l2sim.reports.lesson import write_lesson_report
from l2sim.runtime.cache import file_digest, fingerprint
from l2sim.runtime.errors import InputError, check_range
from l2sim.runtime.files import StrPath
from l2sim.runtime.journal import Memo
from l2sim.runtime.plugins import is_plugin, plugin_digest
from l2sim.runtime.progress import track
from l2sim.runtime.runs import open_run
from l2sim.runtime.workers import one_blas_thread
from l2sim.simulator.acoustic import AcousticChannel
from l2sim.simulator.calibrated import MEASUREMENTS, CalibratedChannel
from l2sim.simulator.channel import CHANNELS
from l2sim.simulator.lesson import Lesson, accented_forms, as_item, read_items
from l2sim.simulator.replay import RememberedChannel
from l2sim.speech.ears import default_ears
from l2sim.speech.voices import (
    LEARNER_VOICE,
    TEACHER_VOICE,
    lesson_voices,
    voice_digests,
    voice_label,
    voice_name,
)


def simulate(
    l1: StrPath | Profile,
    out: StrPath,
    *,
    words: Texts | None = None,
    strategy: str | Strategy = "repetition",
    channel: str = "acoustic",
    learner: str = "slm-r",
    tracing: str = "bkt",
    scorer: str = "gop",
    max_turns: int = 12,
    aptitude: float | None = None,
    level: float | None = None,
    teacher_voice: StrPath | Sequence[StrPath] = TEACHER_VOICE,
    learner_voice: StrPath = LEARNER_VOICE,
    lexicon: LexiconSource = None,
    notation: str = "ipa",
    device: str = "cpu",
    seed: int = 0,
    overwrite: bool = False,
    progress: bool = False,
) -> LessonResult:
    """Runs a lesson and writes its report, clips and records into `out`.

    `words` is a file or a list; 20 hard words by default. `aptitude` (1 is typical) and `level` (0 to 1)
    are drawn from the seed unless given. A stopped lesson goes on, and a finished one is loaded.
    """
    profile, write_phone, scoring = load_profile(l1), phone_writer(notation), load_scorer(scorer)
    teaching, channel = load_strategy(strategy), one_of("channel", channel, CHANNELS)
    learner, tracing = one_of("learner", learner, LEARNERS), one_of("tracing", tracing, TRACERS)
    traits = Traits.draw(seed, [0], aptitude, level)
    check_range("max-turns", max_turns, 1, 1000)
    named, pupil_voice = [voice_name(name) for name in several("voice", teacher_voice)], voice_name(learner_voice)
    teachers = lesson_voices(named, pupil_voice)
    if pupil_voice in named:
        raise InputError(f"The teacher and the learner need different voices; both have {voice_label(pupil_voice)}.")
    if channel == "calibrated" and (scorer, named, pupil_voice) != ("gop", [TEACHER_VOICE], LEARNER_VOICE):
        raise InputError("The calibrated channel was measured with the default voices and scorer, and has no others.")
    utterances = read_items(HARD_WORDS if words is None else words, read_lexicon(lexicon))
    guessed = {word: phones for utterance in utterances for word, phones in utterance.guessed.items()}
    note_guesses(guessed, progress)

    items = [replace(as_item(utterance), text=utterance.text) for utterance in utterances]
    settings = {
        "l1": profile.name,
        "profile": fingerprint(profile.model_dump_json()),
        "words": fingerprint("\n".join(f"{item.text} {item}" for item in items)),
        "strategy": teaching.name,
        "channel": channel,
        "learner": learner,
        "tracing": tracing,
        "scorer": scorer,
        "max_turns": max_turns,
        "aptitude": aptitude,
        "level": level,
        "voices": [voice_label(voice) for voice in (*named, pupil_voice)],
        "notation": notation.lower(),
        "seed": seed,
    }
    is_acoustic = channel == "acoustic"
    models = {"calibration": file_digest(MEASUREMENTS)}
    if is_acoustic:
        models = default_ears(device).digests | voice_digests([teachers[0], pupil_voice])
        models |= {"scorer": scoring.digest} if isinstance(scoring, LearnedScorer) else {}
    plugins = [teaching.version, *map(plugin_digest, filter(is_plugin, (scorer, *named, pupil_voice)))]

    with open_run(out, "simulate", settings, models, FILES, overwrite) as run:
        if run.was_complete and not any(plugins) and _is_intact(run.folder):
            write_lesson_report(result := LessonResult.load(run.folder), run.folder)
            return result
        # What was heard before a kill holds only for the same code in each plug-in.
        memo_file = run.folder / f".heard-{fingerprint(repr(plugins))}.jsonl"
        if not memo_file.exists():
            run.remove(UNFINISHED_FILES if run.was_complete else FILES)

        teacher = Teacher(items, 1, KnowledgeTracer(1) if tracing == "bkt" else MatchTracer(1), max_turns)
        start = accented_forms(utterances, profile, traits), Assimilation.from_profile(profile), traits
        pupil = SlmLearner(*start) if learner == "slm-r" else PaperLearner(*start)

        def taught(lesson: Lesson, record: LessonRecord) -> tuple[list[Item], list[Turn]]:
            outcomes = dict(track(record.follow(lesson.run(teaching.fresh())), len(items), "Teaching", progress))
            return [outcomes[number] for number in range(len(items))], record.turns

        if is_acoustic:
            with (
                one_blas_thread(),
                AcousticChannel(teachers, pupil_voice, default_ears(device), scoring, seed) as sound,
            ):
                lesson = Lesson(teacher, pupil, RememberedChannel(sound, memo := Memo(memo_file)))
                record = AcousticRecord(items, lesson, write_phone, sound, run, memo)
                outcomes, turns = taught(lesson, record)
            run.record["models"] |= voice_digests(teachers[number] for number in sorted(record.voices))
            record.put_clips_in_place()
        else:
            lesson = Lesson(teacher, pupil, CalibratedChannel(traits.seeds))
            outcomes, turns = taught(lesson, LessonRecord(items, teacher, write_phone))

        result = LessonResult(
            l1=profile.name,
            basis=profile.basis,
            seed=seed,
            strategy=teaching.name,
            channel=channel,
            learner=learner,
            aptitude=round(float(traits.aptitude[0]), 3),
            level=round(float(traits.level[0]), 3),
            teacher_voice=voice_label(teachers[0]),
            learner_voice=voice_label(pupil_voice),
            guessed=guessed,
            items=outcomes,
            turns=turns,
        )
        run.reopen()
        result.save(run.folder)
        write_lesson_report(result, run.folder)
        run.remove(UNFINISHED_FILES)
    return result


def _is_intact(folder: Path) -> bool:
    try:
        turns = LessonResult.load(folder).turns
    except (OSError, ValueError):
        return False
    return all((folder / name).is_file() for turn in turns for name in (turn.teacher_audio, turn.learner_audio) if name)
