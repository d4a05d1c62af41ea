"""Ordinals, and numbers that stand alone: counts, years, labels and codes."""

import re

from l2sim.phonology.text.dates import CALENDAR_NAME
from l2sim.phonology.text.lattice import either
from l2sim.phonology.text.numbers import NUMBER, code, decimal, in_pairs, ordinal, year
from l2sim.phonology.text.rules import WORD_END, Guess, Place, any_of, rule
from l2sim.phonology.text.vocabulary import table

_STREET = r" (?:[NSEW]{1,2}\.? )?(?:(?-i:[A-Z])[\w.']*,? |\d+(?:st|nd|rd|th) ){1,3}(?:%s)\b"
_ERA_OR_SPAN = r" ?(?-i:B\.?C|A\.?D|CE)|[-–]\d\d(?:\d\d)?\b(?![ -]?(?:[a-z]{1,2}\b|[a-z]+s\b)(?<!as)(?<!is))"
_BETWEEN_CUE_AND_NUMBER = r"(?:[.:#\s]|\b(?:is|was|in|with|no|number|of|to|on file|reads)\b|(?-i:[A-Z]{1,3})\b)*"


@rule("0", r"(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?i:st|nd|rd|th)(s?)" + WORD_END)
def ordinal_number(place: Place) -> str:
    return ordinal(int(place[1].replace(",", ""))) + place[2]


def _is_year(place: Place) -> bool:
    number, noun = int(place[0]), place.next_word
    if number < 2100 and place.precedes(_ERA_OR_SPAN):
        return not (number % 100 == 0 and place.precedes(r"[-–]\d\d00"))
    if place.follows(rf"(?-i:A\.?D\.?) |{CALENDAR_NAME}(?: \d\d?\w*)?,?[ -]"):
        return number < 2200
    is_plural = noun in table("units") or noun in table("plural_nouns") or (noun.endswith("s") and number < 1900)
    if not 1000 <= number <= 2100 or (is_plural and _counts_something(place)) or place.precedes(r"[a-z%°]|-[a-z]"):
        return False
    return number >= 1700 or place.after_one_of("year_cues", " ") or bool(place.follows(r"\b1\d{3} ?(?:[-–]|to|and) ?"))


def _counts_something(place: Place) -> bool:
    return bool(place.next_word) and place.next_word not in table("function_words")


def _cue(place: Place) -> str:
    """The word, such as `room` or `PIN`, that says what kind of number this is."""
    cue = place.follows(rf"\b({any_of('digit_cues')}|{any_of('label_cues')})s?\b{_BETWEEN_CUE_AND_NUMBER}")
    word = cue[1].lower() if cue else ""
    return word if word in table("digit_cues_before_in") or not place.follows(r"\b(?:to|of|in|with) ") else ""


def _kind_of(place: Place) -> str:
    """How a string of digits is likeliest to be read."""
    text = place[0]
    if len(text) < 3:
        return "count"
    is_dialled = place.follows(r"\b(?:call\w*|dial\w*|ring|rang|phone|NHS) ")
    if text == "911" or (is_dialled and text in table("emergency_numbers")):
        return "digits"
    is_measured = place.next_word in table("units") and _counts_something(place)
    if not is_measured and (cue := _cue(place)):
        return "digits" if cue in table("digit_cues") or len(text) > 4 else "pairs"
    has_prefix = place.follows(r"[A-Za-z]-?|#|(?-i:\b(?:[A-Z]{2}|Boeing|Airbus)) ")
    is_label = not is_measured and (has_prefix or place.precedes(r"(?-i:[A-KM-U])\b|\([a-z]\)"))
    if is_label or place.precedes(_STREET % any_of("street_words")) or place.precedes(r" (?-i:Broadway)"):
        return "pairs" if len(text) < 5 and not place.follows(r"\d[A-Z]+") else "digits"
    if len(text) == 4 and _is_year(place):
        return "year"
    is_count = text.endswith("00") or _counts_something(place)
    return "count" if len(text) < 5 or (is_count and len(text) < 10) else "digits"


@rule("0$", rf"({NUMBER})('s\b|(?<=[A-Z]-\d\d)s\b|(?<=7\d7)s\b)?")
def plain_number(place: Place) -> str:
    text = place[1]
    if place[2]:
        return in_pairs(text) + "'s" if re.fullmatch(r"[1-9]\d{0,2}(?<!00)", text) else f"{decimal(text)} S."
    if not text.isdigit():
        return decimal(text)
    kind = _kind_of(place) if text[0] != "0" else "digits"
    if kind == "year":
        said = either(year(int(text)), code(text, "count"))
        return said if int(text) >= 1700 or place.follows(r"\bin |, |[-–]") else Guess(said)
    if text == "0" and (place.follows(r"\d[-–]") or place.precedes(r"[-–]\d")):
        return "zero|nil|nothing|love|oh"
    if kind == "count" and len(text) == 2 and _counts_something(place) and not place.follows(r"\w ?\d[ -]|[A-Z]"):
        # Nobody says 42 bottles as "four two bottles".
        return decimal(text)
    said = code(text, kind) + "|~~a|~~an" * (text == "1" and place.next_word in table("units"))
    may_be_count = len(text) in (5, 6) and kind == "digits" and not place.follows(r"(?-i:[A-Z]) ?|code |is ")
    return Guess(said) if may_be_count else said
