"""Abbreviations, addresses and Roman numerals."""

import re

from l2sim.phonology.text.lattice import either, spelt
from l2sim.phonology.text.numbers import cardinal, ordinal
from l2sim.phonology.text.rules import STOP, WORD_END, Guess, Place, any_of, rule
from l2sim.phonology.text.vocabulary import table

_CAPITALISED = r"(?-i:[A-Z][a-z'-]+)"
_STREET_NAME = rf"(?:\S {_CAPITALISED}|\d(?:st|nd|rd|th)) "
_RANKS = "king|queen|pope|emperor|tsar|czar|prince|kaiser|pharaoh"
_ROMAN = "M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})"
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}


@rule("0a$", lambda: rf"(?:{any_of('fixed')})(?![\w/]|[.,]\d)|w/(?= )")
def fixed_form(place: Place) -> str | None:
    is_date = place[0][0].isdigit() and "/" in place[0] and place.follows(r"\bdue (on )?")
    return None if is_date or place.follows(r"[\d/$£€]") else table("fixed").get(place[0], "with")


@rule("a", r"(?i:(st|dr))(?![\w'])(\.?)")
def saint_or_street(place: Place) -> str | None:
    """Also doctor or drive."""
    title, road = ("saint", "street") if place[1].lower() == "st" else ("doctor", "drive")
    if place[1].isupper() and not place.match.string.isupper() and not place[2]:
        return None
    name = place.precedes(rf" ({_CAPITALISED})")
    is_numbered = place.follows(rf"\d(?:st|nd|rd|th) |\d\w? (?:[NSEW]\.? )?(?:{_CAPITALISED} )+")
    ending = " ," * bool(place[2] and name)
    if is_numbered:
        return road + ending
    if not name:
        is_road = place.follows(_STREET_NAME) or (title == "saint" and not place.precedes(" [a-z]"))
        return road if is_road else Guess(either(title, road))
    is_known = title == "doctor" or name[1].lower().removesuffix("'s") in table("saints")
    return title if is_known or not place.follows(_STREET_NAME) else Guess(either(road + ending, title))


@rule("a", rf"([A-Za-z]{{1,6}})(?![A-Za-z']){STOP}")
def abbreviation(place: Place) -> str | None:
    written, word = place[1], place[1].lower()
    has_stop = place[0].endswith(".") or bool(place.precedes(r"\."))
    if word in table("before_numbers") and place.precedes(r" ?#?(?:\d|(?-i:[A-Z])\d|(?-i:[A-Z])\b(?<!I))"):
        needs_stop = word in table("function_words") or len(word) == 1 or word in ("fig", "art")
        is_answer = word == "no" and written.islower() and not place.follows(r"[a-z] ")
        if (has_stop or not needs_stop) and not is_answer and not place.follows(r"[\w.]"):
            return table("before_numbers")[word]
    if word in table("after_names") and written.istitle() and place.follows(_STREET_NAME):
        return table("after_names")[word]
    if word in table("with_stops") and place[0].endswith(".") and not place.follows(r"\.") and not written.isupper():
        return table("with_stops")[word]
    is_acronym = written.isupper() and not has_stop and not place.match.string.isupper()
    return None if is_acronym or place.follows(r"\d") else table("abbreviations").get(word)


def _is_before_street(place: Place) -> bool:
    return bool(place.precedes(rf" (?:\d+(?:st|nd|rd|th)|{_CAPITALISED}) (?:{any_of('street_words')})\b"))


@rule("a", r"([A-Za-z]{1,6})\.(?= ?[A-Z]| \d+(?:st|nd|rd|th))")
def title(place: Place) -> str | None:
    word = place[1].lower()
    if word in table("titles") and (not place[1].islower() or word in ("v", "vs")) and place[1] != "V":
        return table("titles")[word] if place.precedes(" ") or len(word) > 1 else None
    if word in table("directions") and place[1].isupper() and (place.follows(r"\d\w? ") or _is_before_street(place)):
        return table("directions")[word]
    is_initial = (
        len(word) == 1 and place[1].isupper() and word != "i" and place.precedes(" ") and not place.follows(r"[\w.°]")
    )
    return spelt(place[1]) if is_initial and not place.after_one_of("numbered_things", " ") else None


@rule("a", r"[A-Z]{1,3}(?![\w'&-]|\.\w)")
def capitals_in_an_address(place: Place) -> str | None:
    letters = place[0]
    if letters in table("time_zones") and place.follows(r"(?:[\d ][ap]\.?m\.?|noon|midnight|\d:\d\d) \(?"):
        return either(table("time_zones")[letters], spelt(letters))
    if letters in table("states"):
        is_town = place.follows(rf"(?:\b(?:in|to|from|near|of|at)|,) (?:St\. )?(?:{_CAPITALISED} ?)+, ")
        if (place.precedes(r" \d{5}\b") and place.follows(rf"{_CAPITALISED},? ")) or is_town:
            return either(table("states")[letters], spelt(letters))
    is_in_address = place.follows(r"\d ") and _is_before_street(place)
    is_bearing = place.follows(r"° ?|\b(?:St|Ave|Street|Avenue)\.? ")
    if letters.lower() in table("directions") and (is_in_address or is_bearing):
        return either(table("directions")[letters.lower()], spelt(letters))
    return None


def _roman_value(numeral: str) -> int:
    values = [_ROMAN_VALUES[letter] for letter in numeral]
    return sum(
        -value if value < following else value for value, following in zip(values, [*values[1:], 0], strict=True)
    )


@rule("a", rf"(?=[IVXLCDM])({_ROMAN})(?:('s)|([a-cAB]))?{WORD_END}(?!-(?![IVX]+\b)\w|\d|\.\w)")
def roman_numeral(place: Place) -> str | None:
    numeral, ending = place[1], place[2]
    is_pronoun = numeral == "I" and place.next_word in table("verbs_after_i")
    if not numeral or is_pronoun or (len(numeral) == 1 and numeral not in "IVX"):
        return None
    value, is_small = _roman_value(numeral), not re.search("[CDM]", numeral)
    as_count, as_ruler = f"{cardinal(value)}{ending} {spelt(place[3])}", f"(the|) {ordinal(value)}{ending}"
    word = before[1] if (before := place.follows(r"\b([a-z]+)\.? ")) else ""
    if not table("numbered_things").isdisjoint([word.lower(), word.lower().removesuffix("s")]):
        is_heading = word.istitle() or word.lower() in table("grades")
        may_be_pronoun = numeral == "I" and not is_heading and (place.next_word or word.isupper())
        return None if may_be_pronoun or (not is_small and len(numeral) < 3) else either(as_count, as_ruler)
    if place[3] or not is_small:
        return None
    if word.istitle() and word.lower() in table("rulers"):
        has_rank = place.follows(rf"\b(?:{_RANKS}) (?:{_CAPITALISED} )+")
        may_be_pronoun = numeral == "I" and not has_rank and place.next_word not in ("", "of", "ruled", "reigned")
        return None if may_be_pronoun else either(as_ruler, as_count)
    listed = place.follows(r"(?-i:\b([IVX]+)) ?(?:[-–/,]|and|or|to) ?")
    if listed and numeral != "I" and (listed[1] != "I" or numeral not in ("IV", "V", "X")):
        return either(as_count, as_ruler)
    is_shouted = place.match.string.isupper() and numeral not in ("II", "III")
    if len(numeral) == 1 or numeral in table("not_numerals") or is_shouted:
        return None
    is_heir = place.follows(rf"{_CAPITALISED} (?:(?-i:[A-Z])\. )?{_CAPITALISED} ") and value < 5
    return Guess(either(as_ruler, as_count) if is_heir else either(as_count, as_ruler))


RULES = (roman_numeral, saint_or_street, title, capitals_in_an_address, abbreviation)
