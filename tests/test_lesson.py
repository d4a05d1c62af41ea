"""Lessons in real audio."""

import json
from dataclasses import dataclass, replace
from statistics import mean

import numpy as np
import pytest

import l2sim
from l2sim.assessment.gop import Assessment, GopScorer
from l2sim.phonology.alignment import edit_count
from l2sim.phonology.g2p import pronounce
from l2sim.simulator.acoustic import AcousticChannel
from l2sim.speech.audio import Audio, read_audio
from l2sim.speech.phone_recognizer import default_phone_recognizer
from l2sim.speech.script import Script
from l2sim.speech.voices.registry import lesson_voices, load_voice
from tests.test_agents import drill, errors, make_lesson, produced


def ends(result):
    words = [[turn for turn in result.turns if turn.item == item] for item in range(len(result.items))]
    return [turns[0] for turns in words], [turns[-1] for turns in words]


def test_the_learner_really_improves(lesson):
    _, result = lesson
    first, last = ends(result)
    wrong = [sum(edit_count(turn.target, turn.produced) for turn in turns) for turns in (first, last)]
    assert wrong[0] >= 4 and wrong[1] <= wrong[0] / 3
    assert mean(turn.score for turn in last) > mean(turn.score for turn in first) + 0.25
    assert mean(turn.distances.ppg for turn in last) < mean(turn.distances.ppg for turn in first)
    assert sum(item.mastered for item in result.items) >= 4


def test_the_files_keep_the_contract(lesson):
    folder, result = lesson
    items = json.loads((folder / "summary.json").read_text())["items"]
    turns = [json.loads(line) for line in (folder / "turns.jsonl").read_text().splitlines()]
    for item in items:
        own = [turn for turn in turns if turn["text"] == item["text"]]
        assert [turn["turn"] for turn in own] == list(range(1, item["turns"] + 1))
        assert (item["first_score"], item["last_score"]) == (own[0]["score"], own[-1]["score"])
        assert item["mastered"] or item["turns"] == 12
    for turn in turns[::7]:
        assert (
            list(default_phone_recognizer().recognize(read_audio(folder / turn["learner_audio"])).phones)
            == turn["heard"]
        )
        assert read_audio(folder / turn["teacher_audio"]).seconds > 0.2
    assert l2sim.LessonResult.load(folder) == result


def test_the_same_seed_gives_the_same_bytes_and_another_seed_others(tmp_path):
    def files(name, seed):
        l2sim.simulate("french", tmp_path / name, words=["think"], max_turns=3, seed=seed)
        return {path.name: path.read_bytes() for path in (tmp_path / name).rglob("*.*")}

    first = files("a", 1)
    assert files("b", 1) == first
    assert files("c", 2)["turns.jsonl"] != first["turns.jsonl"]


class Swapped:
    """The teacher's voice, with something else coming out."""

    word = None

    def speak(self, script, seed):
        speech = load_voice("ljspeech").speak(
            Script.from_utterance(pronounce(self.word)) if self.word else script, seed
        )
        noise = 0.1 * np.random.default_rng(seed).standard_normal(len(speech.audio.samples), np.float32)
        # A voice must time each sound that it was given, whatever comes out.
        timed = (speech.phones[0],) * len(script.sounds)
        return replace(speech, audio=speech.audio if self.word else Audio(noise), phones=timed)


def taught(heard, approve):
    Swapped.word = heard
    channel = AcousticChannel([f"{__name__}:Swapped"], "john", default_phone_recognizer(), GopScorer(), 0)
    lesson = make_lesson("french", ["think"], range(2), channel=channel, level=0, aptitude=2)
    before = produced(lesson, 0), errors(lesson, 0, "think"), errors(lesson, 0, "map")
    drill(lesson, 0, 8, approve)
    return lesson, *before


def test_noise_and_no_approval_teach_nothing():
    lesson, forms, wrong, _ = taught(None, approve=False)
    assert wrong >= 1
    assert produced(lesson, 0) == forms


def test_the_same_turns_with_the_word_do_teach():
    lesson, _, wrong, _ = taught("think", approve=False)
    assert errors(lesson, 0, "think") < wrong


def test_hearing_another_word_leads_toward_that_word():
    lesson, _, wrong, from_other = taught("map", approve=True)
    assert errors(lesson, 0, "map") <= from_other - 2
    assert errors(lesson, 0, "think") > wrong


@pytest.mark.parametrize("strategy", ["exposure", "recast", "explicit", "minimal-pairs"])
def test_a_turn_keeps_exactly_the_clips_that_were_played(strategy, tmp_path):
    first, second = l2sim.simulate("french", tmp_path, words=["think"], strategy=strategy, max_turns=2, level=0).turns
    assert (first.teacher_audio is None) == (strategy == "recast")
    assert (second.learner_audio is None) == (second.score is None) == (strategy == "exposure")
    assert (read_audio(tmp_path / second.teacher_audio).seconds > 1.1) == (strategy in ("explicit", "minimal-pairs"))


def test_the_papers_modes_and_arpabet(tmp_path):
    result = l2sim.simulate(
        "ja", tmp_path, words=["red light"], learner="paper", tracing="paper", notation="arpabet", max_turns=3
    )
    assert result.turns[0].target == ["R", "EH", "D", "L", "AY", "T"]
    assert result.turns[0].produced == result.turns[0].perceived


class Generous:
    def score(self, recognition, phones):
        return Assessment((2.0,) * len(phones))


class Broken:
    def score(self, recognition, phones):
        return Assessment((7.0,))


def test_a_plugged_in_scorer_is_used_and_checked(tmp_path):
    result = l2sim.simulate("french", tmp_path / "a", words=["think"], scorer=f"{__name__}:Generous")
    assert [turn.score for turn in result.turns] == [2, 2]
    with pytest.raises(l2sim.L2simError, match="Broken must give"):
        l2sim.simulate("french", tmp_path / "b", words=["think"], scorer=f"{__name__}:Broken")


def test_a_stopped_lesson_goes_on_to_the_same_bytes_from_its_saved_turns(tmp_path, monkeypatch):
    spoken, render, stop_at = [], AcousticChannel._render, [5]

    def counted(channel, take):
        if take.role == "learner" and take.number:
            if take.number in stop_at:
                raise KeyboardInterrupt
            spoken.append(take.number)
        return render(channel, take)

    def files(name):
        l2sim.simulate("french", tmp_path / name, words=["think", "this"], max_turns=3, level=0, aptitude=0)
        return {path.name: path.read_bytes() for path in (tmp_path / name).rglob("*.*")}

    monkeypatch.setattr(AcousticChannel, "_render", counted)
    with pytest.raises(KeyboardInterrupt):
        files("stopped")
    with pytest.raises(l2sim.L2simError, match="did not finish"):
        l2sim.LessonResult.load(tmp_path / "stopped")
    stop_at.clear()
    resumed = files("stopped")
    # The two turns before the stop were still being saved.
    assert sorted(spoken) == [1, 2, 3, 3, 4, 4, 5, 6]
    assert resumed == files("whole")
    (tmp_path / "whole/audio/001-learner-01.wav").unlink()
    assert files("whole") == resumed


@dataclass
class Teaches:
    attempt: bool | None

    def act(self, progress):
        return l2sim.Action(progress.planned, attempt=self.attempt, voice=1)


def test_a_changed_strategy_replaces_a_lesson_only_once_it_has_finished_its_own(tmp_path):
    def teach(attempt):
        l2sim.simulate("french", tmp_path, words=["map"], max_turns=1, strategy=Teaches(attempt))
        return sorted(path.name for path in tmp_path.glob("audio/*"))

    assert teach(True) == ["001-learner-01.wav", "001-teacher-01.wav"]
    assert "cori" in json.loads((tmp_path / "run.json").read_text())["models"]
    assert teach(False) == ["001-teacher-01.wav"]
    with pytest.raises(l2sim.L2simError, match="`attempt` must be"):
        teach(None)
    [turn] = l2sim.LessonResult.load(tmp_path).turns
    assert turn.score is None and (tmp_path / turn.teacher_audio).is_file()


def test_the_teacher_never_borrows_the_learners_voice():
    voices = lesson_voices(learner="cori")
    assert len(set(voices)) == 6 and "cori" not in voices
