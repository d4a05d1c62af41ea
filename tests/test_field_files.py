"""Manifests, transcripts and ratings as other tools write them, and as notebooks hold them."""

import gzip
import json
import unicodedata

import numpy as np
import openpyxl
import pandas as pd
import pytest

import l2sim
from l2sim.corpus.annotations import read_annotations
from l2sim.corpus.manifest import read_manifest
from l2sim.corpus.textgrids import textgrid_bytes
from l2sim.corpus.transcripts import read_transcripts
from l2sim.runtime.errors import InputError
from l2sim.speech.audio import RATE, Audio
from l2sim.speech.recordings import audio_of


def tree(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def json_lines(*rows):
    return "\n".join(map(json.dumps, rows))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        sheet["A4"].number_format = "000"
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("given", "audio", "files"),
    [
        ("test.tsv", "clips/a.mp3", {"test.tsv": "client_id\tpath\tsentence_id\tsentence\nABA\ta.mp3\t9\tHi, you\n"}),
        (".", "train/a.wav", {"train/metadata.csv": 'file_name,transcription,speaker_id\na.wav,"Hi, you",ABA'}),
        ("m.csv", "a.wav", {"m.csv": 'Student,Recording,Sentence\nABA,a.wav,"Hi, you"'}),
        ("m.json", "a.wav", {"m.json": '[\n {"audio": "a.wav", "text": "Hi, you", "speaker": "ABA"}\n]'}),
        (".", "ABA/a.WAV", {"ABA/A.txt": "Hi,\nyou".encode("utf-16"), "ABA/._a.wav": ""}),
        (".", "ABA/wav/a.wav", {"ABA/transcript/a.txt": "Hi, you"}),
        ("ABA", "ABA/wav/a.wav", {"ABA/transcript/a.txt": "Hi, you"}),
        (".", "x/1/ABA-1-0.flac", {"x/1/ABA-1.trans.txt": "ABA-1-0 Hi, you\n"}),
    ],
)
def test_a_corpus_as_it_comes(tmp_path, given, audio, files):
    [recording] = read_manifest(tree(tmp_path, files | {audio: ""}) / given)
    assert (recording.audio, recording.text, recording.speaker) == (tmp_path / audio, "Hi, you", "ABA")


def test_a_clip_with_no_text_file_fails_alone(tmp_path):
    first, second = read_manifest(tree(tmp_path, {"a.wav": "", "a.txt": "Hi", "b.wav": ""}))
    assert first.text == "Hi"
    with pytest.raises(InputError, match=r"no b\.txt"):
        audio_of(second)


def test_a_workbook_is_read_as_excel_shows_it(tmp_path):
    rows = [["My class"], [], ["ID", "Audio", "Text"], [7, "a.wav", 2012]]
    [recording] = read_manifest(workbook(tmp_path / "m.xlsx", notes=[["Week one"]], marks=rows))
    assert (recording.id, recording.text) == ("007", "2012")
    with pytest.raises(InputError, match="'one' and 'two' could each be meant"):
        read_manifest(workbook(tmp_path / "m.xlsx", one=rows, two=rows))
    with pytest.raises(InputError, match="not a readable workbook"):
        read_manifest(tree(tmp_path, {"m.xlsx": "id,audio"}) / "m.xlsx")


def test_two_columns_that_could_be_meant_are_named(tmp_path):
    with pytest.raises(InputError, match="'sentence' and 'transcript' could each be meant"):
        read_manifest(tree(tmp_path, {"m.csv": "audio,sentence,transcript\na.wav,x,y"}) / "m.csv")


def test_one_name_in_two_spellings_is_one_speaker(tmp_path):
    rows = "".join(f"\n{form}.wav,x,{unicodedata.normalize(form, 'José')}" for form in ("NFC", "NFD"))
    rows += "\nc.wav,x,JOSÉ"
    tree(tmp_path, {"m.csv": "audio,text,speaker" + rows})
    assert {each.speaker for each in read_manifest(tmp_path / "m.csv")} == {"José"}


@pytest.fixture
def ramp(tmp_path):
    """Each sample is a tenth of its time."""
    Audio(np.arange(6 * RATE, dtype=np.float32) / RATE / 10).save(tmp_path / "long.wav")
    return tmp_path


def cut(name, start, duration, *supervisions, kind="file"):
    recording = {"sources": [{"type": kind, "channels": [0], "source": "long.wav"}]}
    own = [{"id": f"s{at}", "start": at, "duration": 1.5, "channel": 0, "text": "x"} for at in supervisions]
    return {"id": name, "start": start, "duration": duration, "channel": 0, "supervisions": own, "recording": recording}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "m.json",
            json_lines(
                {"audio_filepath": "long.wav", "duration": 1.5, "text": "x"},
                {"audio_filepath": "long.wav", "offset": 4, "duration": 1.5, "text": "x"},
            ),
        ),
        ("m.csv", "audio;start;end;text\nlong.wav;0;1,5;x\nlong.wav;0:04;0:05.5;x"),
        ("cuts.jsonl.gz", gzip.compress(json_lines(cut("a", 0, 1.5, 0), cut("b", 3, 3, 1)).encode(), mtime=0)),
        ("cuts.jsonl", json_lines(cut("a", 0, 6, 0, 4))),
    ],
    ids=range(4),
)
def test_segments_are_cut_from_their_file(ramp, name, content):
    clips = [audio_of(each) for each in read_manifest(tree(ramp, {name: content}) / name)]
    assert [(round(10 * float(clip.samples[0]), 2), clip.seconds) for clip in clips] == [(0, 1.5), (4, 1.5)]


def test_a_segment_that_cannot_be_read_fails_alone(ramp):
    cuts = json_lines(
        cut("a", 0, 2, 0), cut("b", 9, 2, 0), cut("c", 0, 2, 0, kind="command"), {"id": "d", "tracks": [1]}
    )
    good, *bad = read_manifest(tree(ramp, {"cuts.jsonl": cuts}) / "cuts.jsonl")
    assert audio_of(good).seconds == 1.5
    for recording, cause in zip(bad, ["lasts 6 s", "a command", "not a cut of one recording"], strict=True):
        with pytest.raises(InputError, match=cause):
            audio_of(recording)


def test_a_segments_times_count_from_its_own_start(tmp_path):
    speech = l2sim.say("Three thin things").audio.at_rate(RATE)
    Audio(np.pad(speech.samples, (3601 * RATE, 0))).save(tmp_path / "long.wav")
    row = {
        "audio_filepath": tmp_path / "long.wav",
        "offset": 3601,
        "duration": speech.seconds,
        "text": "Three thin things",
    }
    [result] = l2sim.score_manifest([row])
    assert result.accuracy > 8 and result.words[-1].end <= speech.seconds


@pytest.fixture
def two(tmp_path):
    return read_manifest(tree(tmp_path, {"m.csv": "id,audio,text\na,a.wav,I think so\nb,b.wav,Go home\n"}) / "m.csv")


@pytest.mark.parametrize(
    "content",
    [
        *(f'id,text,{name}\na,I think so,"I sink, so"\nb,Go home,Go' for name in ("hyp", "Predicted", "asr_output")),
        'id,text,transcript\na,I think so,"I sink, so"\nb,Go home,Go',
        'file,reference,whisper\nx/a.flac,I think so,"I sink, so"\nx/b.flac,Go home,Go',
        "a I sink, so\nb Go\n",
    ],
)
def test_the_column_of_hypotheses_is_found(tmp_path, two, content):
    assert read_transcripts(tree(tmp_path, {"h.txt": content}) / "h.txt", two) == {"a": "I sink, so", "b": "Go"}


@pytest.mark.parametrize("header", ["text,whisper", "hyp,pred", "transcript,text"])
def test_a_reference_is_never_taken_for_the_hypothesis(tmp_path, two, header):
    with pytest.raises(InputError, match="could each be meant"):
        read_transcripts(tree(tmp_path, {"h.csv": f"id,{header}\na,I think so,I sink so"}) / "h.csv", two)
    with pytest.raises(InputError, match="no column of transcripts"):
        read_transcripts(tmp_path / "m.csv", two)


def test_transcripts_of_segments_are_matched_by_their_offsets(tmp_path):
    rows = [{"audio_filepath": "long.wav", "offset": at, "duration": 1, "text": f"word {at}"} for at in range(3)]
    heard = [row | {"pred_text": row["text"]} for row in reversed(rows)]
    tree(tmp_path, {"m.json": json_lines(*rows), "h.json": json_lines(*heard)})
    assert l2sim.audit(tmp_path / "m.json", tmp_path / "h.json", tmp_path / "out").overall[0].wer == 0
    with pytest.raises(InputError, match="no such file"):
        l2sim.audit(tmp_path / "m.json", "own/hyp.csv", tmp_path / "out")


def test_a_summary_is_no_rater():
    ratings = pd.DataFrame({"id": list("abcd"), "Max": [1, 5, 2, 4], "Ann": [4, 2, 3, 1]})
    means = ratings[["Max", "Ann"]].mean(axis=1)
    with_row = pd.concat([ratings, pd.DataFrame([{"id": "Mean", "Max": 3, "Ann": 2.5}])])
    assert l2sim.agreement(ratings) == l2sim.agreement(ratings.assign(Mean=means)) == l2sim.agreement(with_row)
    with pytest.raises(InputError, match="'moyenne' is the mean"):
        l2sim.agreement(ratings.assign(Moyenne=means))


def test_only_l2_arctics_annotations_are_counted_stray_keys_and_all(tmp_path):
    def grid(*labels):
        return textgrid_bytes(3, {"phones": [(at, at + 1, label) for at, label in enumerate(labels)]}, {})

    files = {"ABA/annotation/a.TextGrid": grid("DH,D_,s", "AH)"), "ABA/textgrid/a.TextGrid": grid("DH", "AH")}
    [annotation] = read_annotations(tree(tmp_path, files))
    assert (annotation.speaker, annotation.l1, annotation.changes[0]) == ("ABA", "arabic", ("ð", "d"))


def test_a_notebooks_values_work_or_are_refused(tmp_path):
    lines = pd.DataFrame({"no": [1, 2, 3], "sentence": ["Three things", None, "Zed"]})
    lexicon = pd.DataFrame({"word": ["Zed"], "phones": ["Z IY1"]})
    expected = list(l2sim.accent(["Three things", "Zed"], "french", lexicon={"Zed": "Z IY1"}))
    for given in (lines, lines.sentence, lines.sentence.dropna().to_numpy(), lines[["sentence"]]):
        assert list(l2sim.accent(given, np.str_("french"), lexicon=lexicon, seed=np.int64(0))) == expected
    for given in (lines.rename(columns={"sentence": "x"}), lines.to_numpy(), lines.no, {"a": "b"}, np.array("a")):
        with pytest.raises(l2sim.L2simError):
            l2sim.accent(given, "french")
    with pytest.raises(l2sim.L2simError, match="cannot be a table"):
        l2sim.audit("m.csv", lines, tmp_path)
    with pytest.raises(l2sim.L2simError, match="must name files"):
        l2sim.score_manifest(pd.DataFrame({"audio": [np.zeros(9)], "text": ["a"]}))
