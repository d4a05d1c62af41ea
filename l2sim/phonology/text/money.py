"""Money, and amounts in thousands or millions."""

import re

from l2sim.phonology.text.lattice import either
from l2sim.phonology.text.measures import describes_a_noun, unit_name
from l2sim.phonology.text.numbers import NUMBER, cardinal, code, decimal
from l2sim.phonology.text.rules import WORD_END, Place, any_of, rule
from l2sim.phonology.text.vocabulary import table

_SCALE = rf"(?: ?(?:(?i:thousand|[mb]illion|trillion|bn|mn|tn|mm)|[KMB])|[kmbT]){WORD_END}"


def _scaled(amount: str, scale: str) -> str:
    if not (scale := scale.strip().lower()):
        return decimal(amount)
    return f"{decimal(amount)} ({table('scales').get(scale, scale)})"


def _money(place: Place, sign: str, amount: str, scale: str, upper: str = "") -> str:
    currency = table("currencies")[sign]
    is_singular = describes_a_noun(place) or (amount.partition(".")[0] == "1" and not scale and not upper)
    unit, whole, _, part = unit_name(currency["unit"], is_singular), *amount.replace(",", "").partition(".")
    if upper:
        return f"{decimal(amount)} (|{unit}) (to|and|through) {_scaled(upper, scale)} {unit}"
    if scale or len(part) not in (1, 2) or "small" not in currency:
        return f"{'(one|a)' if amount == '1' and not scale else _scaled(amount, scale)} {unit}"
    cents, large = int(part.ljust(2, "0")), f"{'(one|a)' if whole == '1' else decimal(whole or '0')} {unit}"
    small = f"{cardinal(cents)} {unit_name(currency['small'], cents == 1 or describes_a_noun(place))}"
    as_decimal = f"{decimal(amount)} {unit}"
    if not cents:
        return either(f"{large} (|and zero {currency['small'][1]})", as_decimal)
    if not whole.strip("0"):
        return either(small, f"{large} (and|) {small}", as_decimal)
    paired = code(f"{cents:02}", "pairs")
    shorter = f"{large} ({paired}|{cardinal(cents)})", f"~{decimal(whole)} {paired}"
    return either(f"{large} (and|) {small}", *shorter, as_decimal)


@rule("a$", lambda: rf"({any_of('currencies')}) ?({NUMBER})(?: ?[-–] ?({NUMBER})(?![\d%/]))?({_SCALE})?(?: dollars\b)?")
def money(place: Place) -> str:
    if place[3] and float(place[3].replace(",", "")) < float(place[2].replace(",", "")):
        return f"{_money(place, place[1], place[2], '')} (,|minus|to) {_scaled(place[3], place[4])}"
    said = _money(place, place[1], place[2], place[4], place[3])
    starts_range = not place[3] and place.precedes(rf" ?(?:[-–]|to|and) ?{re.escape(place[1])}")
    return either(said, _scaled(place[2], place[4])) if starts_range else said


@rule("0", lambda: rf"({NUMBER})({_SCALE})? ?({any_of('currencies')})(?! ?\d|[A-Za-z])")
def money_after(place: Place) -> str:
    return _money(place, place[3], place[1], place[2])


@rule("0", rf"({NUMBER})(?:((?:[KMB]|k|bn|tn|mn)){WORD_END}| (bn|tn)\b)(?!\d)")
def scaled_number(place: Place) -> str | None:
    is_house = re.match(r"\d+B$", place[0]) and place.precedes(r" (?-i:[A-Z])|\W*$")
    if is_house or place.follows(rf"[A-Za-z]|\b(?:{any_of('label_cues')})s?\.? "):
        return None
    scaled = _scaled(place[1], place[2] or place[3])
    return either(f"{decimal(place[1])} K.", scaled) if place[2] == "K" and len(place[1]) < 3 else scaled
