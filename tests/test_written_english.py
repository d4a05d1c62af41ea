"""The reader of written English, through `say`, `audit` and `score`. The two tables are model-written."""

import re
from pathlib import Path

import jiwer
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from transformers import WhisperTokenizer

import l2sim
from l2sim.corpus.tables import read_table, write_csv
from l2sim.evaluation.asr.matching import matched
from l2sim.evaluation.asr.normaliser import Normaliser
from l2sim.phonology.g2p import pronounce
from l2sim.runtime.files import read_json_lines
from l2sim.runtime.hub import model_folder

DATA = Path(__file__).parent / "data"
NORMALISER = Normaliser()
FORMS = """# ## ### #### ##### ####### #,### #.# #.## $# $#.## $#,###.## £##m €#.#bn #:## ##:## #am #:##pm #/#
##/## #/#/## ####-##-## ###-#### #-# ##-## #% #th ##s ####s #°C #mg #km/h #x# A## #B -# +## ###-###-#### #'#" #½ ##,#"""
WORDS = """the a room card in on at May March Dr. St. Henry VIII I Chapter IV km mg m BBC U.S. it's girl's colour
e-mail um , . - & / ( ) [noise] <b> PayPal www.example.com AM o'clock one hundred and second No. etc. Mon"""


@st.composite
def numbers(draw):
    return re.sub("#", lambda _: str(draw(st.integers(0, 9))), draw(st.sampled_from(FORMS.split())))


texts = st.lists(numbers() | st.sampled_from(WORDS.split()), min_size=1, max_size=7).map(" ".join)


def is_same_speech(reference, hypothesis):
    meant = NORMALISER.read(reference)
    return matched(meant, NORMALISER.read(hypothesis)) == meant.words


def audited(folder, pairs, **options):
    write_csv(folder / "h.csv", [["id", "hypothesis"], *([at, pair[1]] for at, pair in enumerate(pairs))])
    manifest = [{"id": at, "audio": f"{at}.wav", "text": pair[0]} for at, pair in enumerate(pairs)]
    return l2sim.audit(manifest, folder / "h.csv", folder / "out", overwrite=True, **options).overall[0]


@pytest.mark.parametrize("row", read_table(DATA / "readings.tsv", ["written"]), ids=lambda row: row["written"])
def test_a_line_is_said_as_a_person_says_it(row):
    assert " ".join(word.text.lower() for word in pronounce(row["written"]).words) == row["spoken"]


@pytest.mark.parametrize(
    ("written", "same_as"),
    [
        *zip("BBC's UNHCR UCSD GDPR IV".split(), "B.B.C.'s U.N.H.C.R. U.C.S.D. G.D.P.R. I.V.".split(), strict=True),  # noqa: SIM905
        ("analyse litres vapour manoeuvre gaol", "analyze liters vapor maneuver jail"),
        ("cosy tyres mould pyjamas sceptical", "cozy tires mold pajamas skeptical"),
    ],
)
def test_acronyms_and_british_spellings(written, same_as):
    assert pronounce(f"the {written} here").phones == pronounce(f"the {same_as} here").phones


def test_a_reading_that_could_have_another_sense_is_listed():
    assert pronounce("It is due on 3/4/24.").guessed == {"3/4/24": "March fourth twenty twenty four"}
    assert pronounce("It is due on 3/14/24.").guessed == {}


@pytest.mark.parametrize("row", read_table(DATA / "same_speech.tsv", ["same"]), ids=lambda row: row["hypothesis"])
def test_the_same_speech_written_two_ways_is_no_error(row):
    pair = row["reference"], row["hypothesis"]
    assert is_same_speech(*pair) == is_same_speech(*pair[::-1]) == (row["same"] == "yes")


@settings(max_examples=400)
@given(texts)
def test_the_words_that_were_spoken_are_no_error(text):
    assume(re.search(r"\w", text))
    spoken = " ".join(word.text for word in pronounce(text).words)
    assert is_same_speech(text, spoken) and is_same_speech(text, spoken.lower().replace(".", ""))


@settings(max_examples=400)
@given(texts, st.data())
def test_another_digit_is_always_an_error(text, data):
    assume(places := [digit.start() for digit in re.finditer("[0-9]", text)])
    at = data.draw(st.sampled_from(places))
    other = data.draw(st.sampled_from([digit for digit in "0123456789" if digit != text[at]]))
    assert not is_same_speech(text, text[:at] + other + text[at + 1 :])


def test_a_long_text_of_numbers_is_matched_whole():
    text = " ".join(f"${number}.{number % 90 + 10}," for number in range(100, 400))
    spoken = " ".join(word.text for word in pronounce(text).words).replace(" and ", " ")
    assert is_same_speech(text, spoken) and not is_same_speech(text, spoken.replace("two hundred one", "two hundred"))


def test_entity_error_counts_numbers_and_lexicon_words(tmp_path):
    pairs = [
        ("Pay $3.50 to Zelle by May 5.", "pay three fifty to zell by may 6"),
        ("Take 5 mg of this one.", "Take five micrograms of that"),
        ("The PIN is 0042.", "The PIN is 0 0 4 2 7"),
    ]
    (tmp_path / "terms.csv").write_text("word,phones,spellings\nZelle,,zell\n")
    rates = audited(tmp_path, pairs, lexicon=tmp_path / "terms.csv")
    assert (rates.entities, rates.entity_error) == (5, 3 / 5)
    assert audited(tmp_path, [("No numbers", "no numbers")]).entity_error is None


def test_the_whisper_normaliser_gives_the_leaderboards_figure(tmp_path):
    pairs = [(row["reference"], row["hypothesis"]) for row in read_table(DATA / "same_speech.tsv", ["same"])]
    pairs.append(("The cause is kinda odd (I think), mm.", "the cause is kind of odd"))
    stock = WhisperTokenizer.from_pretrained(model_folder("openai/whisper-tiny")).normalize
    expected = jiwer.wer(*([stock(text) for text in side] for side in zip(*pairs, strict=True)))
    assert audited(tmp_path, pairs, normaliser="whisper").wer == pytest.approx(expected)


def test_an_audits_own_transcripts_give_the_same_figure_again(tmp_path):
    pairs = [("It opened in 1912, at 9 AM.", "It opened in 1920 at 9:05"), ("He's in room 205", "he has a room 2005")]
    first = audited(tmp_path, pairs)
    rows = list(read_json_lines(tmp_path / "out/transcripts.jsonl"))
    assert first.wer == jiwer.wer([row["reference"] for row in rows], [row["hypothesis"] for row in rows]) > 0
    manifest = [{"id": at, "audio": f"{at}.wav", "text": pair[0]} for at, pair in enumerate(pairs)]
    assert l2sim.audit(manifest, tmp_path / "out/transcripts.jsonl", tmp_path / "again").overall[0].wer == first.wer


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("It opened in 2012.", "It opened in two thousand and twelve."),
        ("It opened in 2012.", "It opened in twenty twelve."),
        ("The price is $3.50 today.", "The price is three fifty today."),
        ("We are in room 205.", "We are in room two hundred and five."),
        ("We are in room 205.", "We are in room two oh five."),
    ],
)
def test_score_accepts_any_reading(text, said):
    audio = l2sim.say(said).audio
    result, spelt_out = l2sim.score(audio, text), l2sim.score(audio, said)
    assert [word.text for word in result.words] == [word.text for word in spelt_out.words]
    assert result.accuracy == spelt_out.accuracy > 8.5


def test_score_does_not_accept_another_number():
    result = l2sim.score(l2sim.say("We are in room six eight nine.").audio, "We are in room 205.")
    assert min(word.accuracy for word in result.words) < 5
