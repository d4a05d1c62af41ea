import pytest
from hypothesis import given
from hypothesis import strategies as st

from l2sim.corpus.texts import read_lexicon
from l2sim.phonology.g2p import pronounce
from l2sim.phonology.phones import INDEX, parse_phones
from l2sim.runtime.errors import InputError


def spoken(text):
    return " ".join(word.text.lower() for word in pronounce(text).words)


def ipa(text, lexicon=None):
    return " ".join("".join(word.phones) for word in pronounce(text, read_lexicon(lexicon)).words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1,234.56", "one thousand two hundred thirty four point five six"),
        ("in 1905 and 2004", "in nineteen oh five and two thousand four"),
        ("the 1990s", "the nineteen nineties"),
        ("21st 112th", "twenty first one hundred twelfth"),
        ("1234 men in 1066", "one thousand two hundred thirty four men in ten sixty six"),
        ("007", "zero zero seven"),
        ("-5°C", "minus five degrees celsius"),
        ("1 km, 2 ft", "one kilometer two feet"),
        ("$3.50", "three dollars and fifty cents"),
        ("$1", "one dollar"),
        ("£0.01", "one penny"),
        ("€2.5 million", "two point five million euros"),
        ("$5-$10", "five dollars to ten dollars"),
        ("12%", "twelve percent"),
        ("3½", "three and a half"),
        ("at 3:05pm", "at three oh five p.m."),
        ("at 7:00", "at seven o'clock"),
        ("2024-03-05", "march fifth twenty twenty four"),
        ("Jan. 5", "january fifth"),
        ("555-1234", "five five five one two three four"),
        ("Dr. Lee and Mrs. Li", "doctor lee and missus li"),
        ("on Elm St. near St. Paul", "on elm street near saint paul"),
        ("No. 7, no.", "number seven no"),
        ("R&D, etc.", "r and d et cetera"),
        ("me@example.com", "me at example dot com"),
        ("“Don’t,” she said—‘never’", "don't she said never"),
        ("naïve cafe\u0301 Straße", "naive cafe strasse"),
        ("zero\u200bwidth", "zerowidth"),
        ("blue-ish-green", "blue ish green"),
        ("２ ﬁsh", "two fish"),
    ],
)
def test_text_is_read_as_a_person_reads_it(text, words):
    assert spoken(text) == words


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("I have read it", "aɪ hæv ɹɛd ɪt"),
        ("I will read it", "aɪ wɪl ɹid ɪt"),
        ("they record a record", "ðeɪ ɹəkɔɹd ə ɹɛkɝd"),
        ("we live in a live show", "wi lɪv ɪn ə laɪv ʃoʊ"),
        ("wind the clock in the wind", "waɪnd ðə klɑk ɪn ðə wɪnd"),
        ("close the close door", "kloʊz ðə kloʊs dɔɹ"),
        ("the apple", "ði æpəl"),
        ("tell us of the US", "tɛl ʌs ʌv ðə juɛs"),
        ("TELL US", "tɛl ʌs"),
        ("plan A is a plan", "plæn eɪ ɪz ə plæn"),
        ("the walrus's kettle'll", "ðə wɔlɹəsɪz kɛtələl"),
        ("GPUs", "dʒipijuz"),
    ],
)
def test_context_and_endings(text, phones):
    assert ipa(text) == phones


@pytest.mark.parametrize(
    ("word", "written"),
    [("extra", "ˈɛk.stɹə"), ("computer", "kəmˈpju.tɝ"), ("singer", "ˈsɪŋ.ɝ"), ("athlete", "ˈæθˌlit")],
)
def test_stress_and_syllables(word, written):
    assert str(pronounce(word).words[0]) == written


def test_unknown_words_are_guessed_and_listed():
    assert pronounce("a florping glimp").guessed == {"florping": "ˈflɔɹ.pɪŋ", "glimp": "ˈɡlɪmp"}


def test_lexicon_wins_even_for_symbols_phrases_and_endings():
    lexicon = {"C++": "S IY1 P L AH1 S", "New York": "nuˈjɑk", "nginx": "ˈɛndʒɪnɛks", "read": "R EY1 D"}
    assert ipa("(c++), new york; Nginx's read", lexicon) == "siplʌs nujɑk ɛndʒɪnɛksɪz ɹeɪd"


def test_an_initialism_in_the_lexicon_leaves_the_word_alone():
    assert ipa("SAT sat", {"SAT": "EH1 S EY1 T IY1"}) == "ɛseɪti sæt"


@pytest.mark.parametrize("text", ["TH IH1 NG K", "th ih ng k", "θɪŋk", "/ˈθɪŋk/", "θ ɪ ŋ k"])
def test_phones_in_either_notation(text):
    assert parse_phones(text) == (("θ", "ɪ", "ŋ", "k"), (0, 1, 0, 0))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Nothing"),
        ("?!…", "Nothing"),
        ("hello 世界", "世"),
        ("ok 🙂", "🙂"),
        ("x" * 101, "letters"),
        ("a " * 10_001, "limit"),
    ],
    ids=range(6),
)
def test_what_cannot_be_said_is_refused_by_name(text, cause):
    with pytest.raises(InputError, match=cause):
        pronounce(text)


@given(st.text(st.sampled_from("aeTkmSt 0129$%.,:/-'’é°½"), max_size=25) | st.text(max_size=8))
def test_any_text_is_pronounced_whole_or_refused(text):
    try:
        words = pronounce(f"start {text} finish").words
    except InputError:
        return
    assert (words[0].text, words[-1].text) == ("start", "finish")
    assert len(words) > 2 or not any(character.isalnum() and character.isascii() for character in text)
    assert all(
        word.phones and set(word.phones) <= set(INDEX) and len(word.phones) == len(word.stress) for word in words
    )
