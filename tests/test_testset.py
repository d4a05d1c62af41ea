import json
import subprocess
import sys
import time
from collections import Counter

import numpy as np
import pytest

import l2sim
from l2sim.accents.speaker import Edit
from l2sim.accents.verification import verify
from l2sim.speech.audio import Audio, read_audio
from l2sim.speech.phone_recognizer import default_phone_recognizer
from tests.conftest import SENTENCES, contents


def test_every_clip_has_a_control_and_true_labels(accented_set):
    clips = {clip.id: clip for clip in accented_set.clips()}
    assert Counter(clip.l1 for clip in clips.values()) == {"native": 12, "mandarin": 12, "french": 12}
    for clip in clips.values():
        control = clips[clip.control]
        assert (control.l1, control.text, control.voice, control.condition) == (
            "native",
            clip.text,
            clip.voice,
            clip.condition,
        )
        assert [phone.canonical for phone in clip.phones if phone.canonical] == [
            phone.realized for phone in control.phones
        ]
        assert all(phone.op == Edit(phone.canonical, phone.realized).op for phone in clip.phones)
        assert all((phone.verified is None) == (phone.op == "keep") for phone in clip.phones)
        assert all((phone.end > phone.start) == (phone.op != "del" or phone.depth < 1) for phone in clip.phones)
        assert clip.phones[-1].end <= clip.duration == read_audio(accented_set.folder / clip.file_name).seconds
    assert l2sim.AccentedSet.load(accented_set.folder) == accented_set


def test_a_bad_line_is_reported_and_guesses_are_listed(accented_set):
    assert [(failure.id, failure.error[:6]) for failure in accented_set.errors] == [("00003", "line 3")]
    assert "Zorblat" in accented_set.guessed
    card = (accented_set.folder / "README.md").read_text()
    assert all(
        part in card for part in ("fitted to real speakers", "taken from literature", "public domain", "## Limits")
    )


def test_the_first_speaker_is_the_one_that_accent_gives(accented_set):
    clip = next(clip for clip in accented_set.clips() if clip.speaker == "french-1")
    assert [Edit(phone.canonical, phone.realized) for phone in clip.phones] == list(
        next(l2sim.accent(SENTENCES, "french")).phones
    )


def test_a_partial_edit_is_verified_only_if_it_is_deep_enough_to_be_heard(accented_set):
    edits = [phone for clip in accented_set.clips() for phone in clip.phones if phone.op != "keep"]
    shallow, deep = (np.mean([each.verified for each in edits if (each.depth > 0.5) == side]) for side in (False, True))
    assert shallow < deep


def test_verification_accepts_a_full_edit_and_rejects_its_control_and_silence(tmp_path):
    accented_set = l2sim.testset(SENTENCES, "mandarin,french", tmp_path, method="kb2")
    verdicts = {"own": [], "control": [], "silence": []}
    for clip in accented_set.clips():
        if clip.l1 != "native" and clip.condition == "clean":
            edits = [Edit(phone.canonical, phone.realized) for phone in clip.phones]
            control = read_audio(accented_set.folder / "audio" / f"{clip.control}.wav")
            verdicts["own"] += [phone.verified for phone in clip.phones]
            verdicts["control"] += verify(edits, default_phone_recognizer().recognize(control).phones)
            verdicts["silence"] += verify(
                edits, default_phone_recognizer().recognize(Audio(0 * control.samples)).phones
            )
    shares = {name: np.mean([verdict for verdict in each if verdict is not None]) for name, each in verdicts.items()}
    assert shares["own"] > 0.65 and shares["control"] < 0.12 and shares["silence"] == 0


def test_hugging_face_opens_it(accented_set, tmp_path):
    import datasets

    loaded = datasets.load_dataset("audiofolder", data_dir=str(accented_set.folder), cache_dir=str(tmp_path))["train"]
    rows = {row["id"]: row for row in loaded.cast_column("audio", datasets.Audio(decode=False))}
    assert len(rows) == accented_set.clip_count
    for clip in accented_set.clips():
        assert rows[clip.id]["phones"] == clip.to_json()["phones"]
        assert read_audio(rows[clip.id]["audio"]["path"]).seconds == clip.duration


def test_lhotse_opens_it(accented_set):
    import lhotse

    folder = accented_set.folder
    cuts = lhotse.load_manifest(folder / "lhotse_cuts.jsonl").with_recording_path_prefix(folder)
    lhotse.validate(cuts, read_data=True)
    recordings, supervisions = (
        lhotse.load_manifest(folder / f"lhotse_{name}.jsonl") for name in ("recordings", "supervisions")
    )
    lhotse.validate_recordings_and_supervisions(recordings, supervisions)
    for cut, clip in zip(cuts, accented_set.clips(), strict=True):
        assert (cut.supervisions[0].text, cut.supervisions[0].l1) == (clip.text, clip.l1)
        assert [item.symbol for item in cut.supervisions[0].alignment["phone"]] == [
            p.realized for p in clip.phones if p.realized
        ]


def test_the_nemo_manifest(accented_set):
    row = json.loads((accented_set.folder / "nemo_manifest.jsonl").read_text().splitlines()[0])
    assert (row["text"], row["duration"]) == (
        SENTENCES[0],
        read_audio(accented_set.folder / row["audio_filepath"]).seconds,
    )


def test_readings_repeats_and_the_phone_map(tmp_path):
    result = l2sim.testset(
        ["red"] * 4, "french", tmp_path, speakers=4, readings=1, voice="john", method="dd1", verify=False
    )
    accented = [clip for clip in result.clips() if clip.l1 == "french"]
    assert [clip.speaker for clip in accented] == ["french-1", "french-2", "french-3", "french-4"]
    assert result.clip_count == 8
    assert accented[0].phones[0].realized == "ɹ" and accented[0].phones[0].op == "keep"
    assert all(phone.verified is None for clip in accented for phone in clip.phones)


def test_a_killed_run_resumes_to_the_same_bytes_on_other_workers(tmp_path, cli):
    (tmp_path / "lines.txt").write_text("\n".join(SENTENCES * 2))
    arguments = ["testset", str(tmp_path / "lines.txt"), "--l1", "korean", "--condition", "noise", "--out"]
    process = subprocess.Popen([sys.executable, "-m", "l2sim", *arguments, tmp_path / "killed", "--workers", "1"])
    while len(done := sorted((tmp_path / "killed").glob("audio/0*.wav"))) < 4 and process.poll() is None:
        time.sleep(0.02)
    process.kill()
    process.wait()
    assert not (tmp_path / "killed/metadata.jsonl").exists()
    with (tmp_path / "killed/.progress.jsonl").open("a") as journal:
        journal.write('{"stage": "Speaking", "ke')
    first = min(done, key=lambda path: path.stat().st_mtime_ns)
    written = first.stat().st_mtime_ns

    resumed = cli(*arguments, tmp_path / "killed", "--workers", 3)
    assert "hours of audio. Expected time" in resumed.stderr
    assert cli(*arguments, tmp_path / "whole").returncode == resumed.returncode == 0
    assert first.stat().st_mtime_ns == written
    assert contents(tmp_path / "killed") == contents(tmp_path / "whole")


def test_a_folder_is_never_clobbered(tmp_path):
    def make(text, **options):
        return l2sim.testset([text], "korean", tmp_path, speakers=1, verify=False, **options)

    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(l2sim.L2simError, match="did not write"):
        make("one", overwrite=True)
    (tmp_path / "README.md").rename(tmp_path / "notes.md")
    clip = tmp_path / next(make("one", condition="noise").clips()).file_name
    clip.unlink()
    make("one", condition="noise")
    assert clip.exists()
    (tmp_path / "audio/mine.wav").write_text("mine")
    with pytest.raises(l2sim.L2simError, match=r"lines.*--overwrite"):
        make("two")
    make("two", overwrite=True)
    assert not clip.exists()
    assert (tmp_path / "notes.md").exists() and (tmp_path / "audio/mine.wav").exists()


def test_a_profiles_name_cannot_leave_the_folder(tmp_path):
    profile = l2sim.new_profile("../../é x", inventory="p t k a i u")
    result = l2sim.testset(["one"], profile, tmp_path / "set", speakers=1, verify=False)
    assert [clip.file_name for clip in result.clips()][1] == "audio/00001-e_x-1-fitted-s1-clean.wav"
