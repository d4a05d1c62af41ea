"""Fractions, and whatever else is written as two numbers and a slash."""

from l2sim.phonology.text.dates import short_date
from l2sim.phonology.text.lattice import either
from l2sim.phonology.text.numbers import and_fraction, cardinal, code, decimal, fraction, year
from l2sim.phonology.text.rules import Guess, Place, rule
from l2sim.phonology.text.vocabulary import table

_USUAL_DENOMINATORS = (2, 3, 4, 5, 6, 8, 16, 32)


@rule("0", r"(\d{1,9})[ -]([1-9]\d?)/(\d{1,2})(?![\d/])")
def mixed_number(place: Place) -> str | None:
    top, bottom = int(place[2]), int(place[3])
    is_fraction = top < bottom and bottom in _USUAL_DENOMINATORS
    return f"{decimal(place[1])} {and_fraction(top, bottom)}" if is_fraction else None


@rule("0", r"(\d{1,4})/(\d{1,4})(?:st|nd|rd|th)?s?(?![\d/]|[.,]\d)")
def two_numbers_and_a_slash(place: Place) -> str:
    top, bottom = int(place[1]), int(place[2])
    left, right = (code(text, "pairs" if len(text) == 3 else "count") for text in (place[1], place[2]))
    dates, joined = short_date(place, place[1], place[2]), f"{left} (|slash|over|out of|by) {right}"
    is_padded = "0" in (place[1][0], place[2][0]) and top > 0
    article = " (|a|an|of a|of an)" * (place.next_word != "of")
    share = fraction(top, bottom) + article if 0 < top < bottom <= 1000 and not is_padded else None
    is_dated = place.after_one_of("date_cues") and place.next_word != "of" and place.next_word not in table("units")
    if place.follows(r"\bodds (?:\w+ )?"):
        return either(f"{left} to {right}", joined)
    if 1900 <= top < 2100 and bottom in (top + 1, (top + 1) % 100):
        return f"{year(top)} (|to|slash) {code(place[2], 'pairs')}"
    if dates and (is_padded or len(place[2]) == 4 or (is_dated and not (place.follows("by ") and bottom < 5))):
        first = dates[0]
    elif bottom in (5, 10, 20, 30, 100) and top <= bottom and (bottom == 10 or _is_rating(place)):
        first = f"{cardinal(top)} out of {cardinal(bottom)}"
    elif top > bottom >= 30:
        return either(f"{left} over {right}", joined)
    elif share and bottom in (*_USUAL_DENOMINATORS, 100, 1000):
        return either(share, joined, *(f"~~{date.lstrip('~')}" for date in dates))
    else:
        first = dates[0] if dates and top <= 12 else joined
    others = (f"~~{date.lstrip('~')}" if date.startswith("~") or first not in dates else date for date in dates)
    return Guess(either(first, *others, joined, share and f"~~{share}"))


def _is_rating(place: Place) -> bool:
    is_introduced = place.follows(r"\b(?:scor|rat|pain|mark|strength|power)\w*\b[^\d]*")
    return bool(is_introduced or place.precedes(" (?:star|point|on)"))


RULES = (mixed_number, two_numbers_and_a_slash)
