"""Units of measure."""

import re

from l2sim.phonology.text.lattice import either, spelt
from l2sim.phonology.text.numbers import cardinal
from l2sim.phonology.text.rules import STOP, Guess, Place, any_of, rule
from l2sim.phonology.text.vocabulary import table

_DETERMINERS = "the|this|my|your|his|her|our|their|its|each|every"


def describes_a_noun(place: Place, number_before: str = "") -> bool:
    """Then its unit is singular: a twenty dollar bill."""
    noun = place.next_word
    if place.precedes("-[a-z]") and not place.precedes("-(?:plus|per|a)-"):
        return True
    if not noun or noun in table("function_words") or (noun.endswith("ly") and not place.precedes(r" \w+ [a-z]")):
        return False
    # After "the extra $50", a verb is as likely as a noun.
    articles = "an?" if noun.endswith(("s", "ed")) else f"an?|{_DETERMINERS}"
    article = place.follows(rf"\b(?:(?:{articles}) ([a-z]+(?<!ing)(?<!ed))|an?|{_DETERMINERS}) {number_before}")
    between = (article[1] or "").lower() if article else ""
    # In "a further $20 went missing", the article is the amount's own.
    has_article = article is not None and between not in table("function_words") | {
        "further",
        "mere",
        "record",
        "other",
    }
    return has_article or noun in table("measured_nouns")


def unit_name(names: list[str], is_singular: bool) -> str:
    one, many = names[:2]
    return either(one, many, *names[2:]) if is_singular else either(many, one, *names[2:])


@rule("0", r"(\d)' ?(1[01]|\d)(?!\d)(?:\"|'')?")
def height(place: Place) -> str:
    feet, inches = cardinal(int(place[1])), cardinal(int(place[2]))
    ending = "(inches|inch|)" if place.next_word in ("tall", "high", "long", "wide") else "(|inches|inch)"
    return f"{feet} (foot|feet|~) {inches} {ending}"


@rule("$", r"''|\"|'(?!\w)")
def feet_or_inches(place: Place) -> str | None:
    opened = place.match.string.count(f" {place[0]}", 0, place.match.start()) or place.match.string[0] == place[0][0]
    if not place.follows(r"\d") or opened:
        return None
    names = table("units")["ft" if place[0] == "'" else "inch"]
    return Guess(unit_name(names, describes_a_noun(place, r"[\d.]+")) + "|")


@rule(
    "a$",
    lambda: (
        rf"(?:(sq|cu)\.? ?)?({any_of('units')}|(?i:{any_of('sure_units')}))"
        rf"(?:\^([23])|(?<=m)(2)\b)?(?![A-Za-z\d]|'[A-Za-z]){STOP}"
    ),
)
def unit(place: Place) -> str | None:
    written, units = place[2], table("units")
    key = written if written in units else {name.lower(): name for name in table("sure_units")}[written.lower()]
    is_rate = bool(place.follows(r"/ ?|\bper "))
    is_sure = key in table("sure_units") or bool(place[1]) or not key[0].isalpha()
    if not (is_sure or place.follows_number or (is_rate and key not in table("doubtful_units"))):
        return None
    is_letter = len(written) == 1 and written.isalpha()
    is_direction = written == "W" and re.match(r"W\.? (?:\d|[A-Z][a-z])", place.match.string[place.match.start() :][:5])
    if is_direction or (is_letter and (place.precedes(r"\.\w") or (written.isupper() and _is_label(place)))):
        return None
    if written == "m" and place.follows(r"\dh ?\d+"):
        key = "min"
    is_one = place.follows(r"(?<![\d.,/–-])(?<!to )(?<!\d )\b(?:1|one|an?|1/\d) ?")
    is_singular = is_rate or is_one or place.follows(r"\d-") or describes_a_noun(place, r"[\d.,/–-]+ ?")
    power = {"sq": "2", "cu": "3"}.get(place[1]) or place[3] or place[4]
    said = unit_name(units[key], bool(is_singular))
    if power:
        return f"square {said}|{said} squared" if power == "2" else f"cubic {said}|{said} cubed"
    letters = spelt(written) if written.isalpha() else None
    is_counting = re.search(r"s$|people|children", place.next_word) and place.next_word not in table("function_words")
    if key == "m" and place.follows(r"\d") and not is_singular and is_counting:
        return Guess(either("million", said, letters))
    is_doubtful = key in table("doubtful_units") or (is_letter and not place.follows(r"[\d/] ?|per "))
    if is_doubtful and not place.follows(r"\d") and not _is_inches(place):
        return either(written, said)
    return either(said, letters, "million" if key == "m" else None)


def _is_label(place: Place) -> bool:
    return bool(place.follows(rf"\b(?:{any_of('label_cues')})s?\.? \d+|[A-Z]\d+"))


def _is_inches(place: Place) -> bool:
    is_size = place.precedes(r" (?:long|wide|tall|high|deep|of|x|by)\b|\.?$")
    return place[2] == "in" and bool(place[0].endswith(".") or is_size)


@rule("a", r"[CF](?![\w'-]|\.\w)")
def degrees(place: Place) -> str | None:
    is_weather = place.follows(r"\b(?:temp|heat|fever|oven|bake|stor|high|low|reach|hit|below|above)\D*[\d.-]+ ?")
    if not (is_weather or place.follows(r"\d\.\d ?|(?<!\w)-\d+ ?")) or _is_label(place):
        return None
    return either(unit_name(table("units")[f"°{place[0]}"], False), spelt(place[0]))


RULES = (height, feet_or_inches, unit, degrees)
