"""Symbols that are read as words, or that join two things."""

from l2sim.phonology.text.dates import CALENDAR_NAME
from l2sim.phonology.text.rules import Place, rule
from l2sim.phonology.text.vocabulary import table

_AMOUNT = r"[$£€¥₹]?\.?\d"
_RANGE_END = rf" ?(?:{_AMOUNT}|{CALENDAR_NAME}|noon|midnight)"
_NUMERAL = r"(?-i:\b[IVX]+\b)"
_AFTER_AMOUNT = r"\d(?:[%°][CF]?| ?[ap]\.?m\.?|[a-z]{1,3}| (?:kg|mg|km|ml|million|billion))?"


@rule("$", r"[-–]")
def dash(place: Place) -> str | None:
    is_even = bool(place.follows(" ")) == bool(place.precedes(" "))
    is_range = place.follows(rf"{_AFTER_AMOUNT} ?") and place.precedes(_RANGE_END)
    if is_even and (is_range or (place.follows(_NUMERAL) and place.precedes(_NUMERAL))):
        is_between = place.follows(r"\bbetween [^ ]+(?: [ap]\.?m\.?)? ?")
        is_minus = place.follows(" ") and place.precedes(r" [\d.]+ ?=")
        return "minus" if is_minus else f"{'and|' * bool(is_between)}to|through|~~|dash"
    if place.follows(rf"{CALENDAR_NAME} ?") and place.precedes(rf" ?{CALENDAR_NAME}"):
        return "to|through|"
    if place.precedes(_AMOUNT) and not place.follows(r"[\w)%°-]") and not (place.follows("^") and place[0] == "–"):
        return "minus|negative"
    return "|dash|hyphen" if place.follows(r"\w") and place.precedes(r"\w") else _blood_group(place, "negative")


def _blood_group(place: Place, sign: str) -> str | None:
    if not place.follows(r"(?-i:\b(?:AB?|[B-DO]|Rh|HIV|HER2|ER))") or place.precedes(r"[\w+-]"):
        return None
    name = {"positive": "plus", "negative": "minus"}[sign]
    is_medical = place.follows(r"(?-i:\b(?:AB|O|Rh|HIV|HER2|ER))") or "blood" in place.match.string.lower()
    return f"{sign}|{name}" if is_medical else f"{name}|{sign}"


@rule("$", r"\+(?![/]-)")
def plus(place: Place) -> str:
    return _blood_group(place, "positive") or "plus"


@rule("$", r"/")
def slash(place: Place) -> str:
    unit = place.follows(r"\d[ -]?[a-zμ°]*\.? ?|\b([a-z]+)")
    if place.follows(r"\d\.\d") and place.precedes(r"(?:5|10)\b"):
        return "out of|over|slash"
    is_measure = unit and (unit[1] is None or unit[1] in table("sure_units"))
    is_rate = is_measure and place.precedes(r" ?[a-z\d]" if place.follows("[a-z]") else " ?[a-z]")
    return "per|a|an|slash" if is_rate and not place.follows(r"[ap]m|(?-i:[A-Z])\d") else "slash|or|and|per|"


@rule("a$", r"[xX×*](?![A-Za-z'-])")
def times(place: Place) -> str | None:
    if place.follows(r"\d(?: ?[a-z]{1,2}|[\"'])? ?") and place.precedes(r" ?[$£€]?\d"):
        has_unit = place.precedes(r" ?[\d.]+ ?(?:[x×]|[cm]?m\b|in|ft|feet|\"|pixel|px|photo)")
        is_size = has_unit or place.follows(r"[x×] ?[\d.]+ ?|[a-z\"'] ?|\d")
        return "by|times|X." if is_size and place[0] != "*" else "times|by|X."
    if place[0] != "*" and place.follows(r"\d"):
        return "times|X."
    if place[0] == "x" and place.precedes(r" ?\d"):
        if place.follows(r"\d{4},? "):
            return "extension|X."
        return "for|times|X." if place.precedes(r" ?\d+ (?:day|week)") else "times|X."
    if place[0] == "*":
        return "star" if place.precedes(r"\d") and not place.follows(r"\S") else None
    return "times|by" if place[0] == "×" else None


@rule("$", r"[:#]|\^[23]?")
def mark_among_numbers(place: Place) -> str | None:
    if place[0] == ":":
        return "to|" if place.follows(r"\d") and place.precedes(r"\d") else None
    if place[0] == "#" and place.precedes(r" ?\d"):
        return "number|hash|pound|"
    if place[0] == "#":
        return "hashtag|hash" if place.precedes("[a-z]") else "pound|hash|number"
    return {"^2": "squared", "^3": "cubed"}.get(place[0]) or ("to the (power of|)" if place.precedes(r"-?\d") else None)


@rule("$", r"\+/-|[<>]=|.")
def symbol(place: Place) -> str | None:
    return table("symbols").get(place[0])


RULES = (dash, plus, slash, times, mark_among_numbers, symbol)
