"""Telephone, card and postal numbers, web addresses, and letters among digits."""

import re

from l2sim.phonology import dictionary
from l2sim.phonology.text.lattice import either, spelt
from l2sim.phonology.text.numbers import code, count, digits
from l2sim.phonology.text.rules import Place, any_of, rule
from l2sim.phonology.text.vocabulary import table

_MARKS = {".": "dot", "@": "at", "_": "underscore", "-": "(dash|hyphen|)", "/": "(slash|forward slash)", "+": "plus"}
_MARKS |= {":": "colon", "?": "question mark", "=": "equals", "&": "(and|ampersand)", "#": "hash", "%": "percent"}
_NAME = r"[A-Za-z\d][\w+-]{0,63}"


def _groups(text: str, has_dashes: bool) -> str:
    def said(group: str) -> str:
        is_round = len(group) == 3 and group in ("800", "900") and text.startswith(("1", group, f"({group}"))
        return code(group, "count" if is_round else "digits")

    return (" , (|dash|hyphen) " if has_dashes else " , ").join(map(said, re.findall(r"\d+", text)))


@rule("0$", r"(\+)?((?:\(\d{1,5}\)[ -]?|\d{1,8}[ .-]){1,9}\d{2,12})(?![\w%/:]|[.,]\d)")
def grouped_digits(place: Place) -> str | None:
    text, groups = place[2], re.findall(r"\d+", place[2])
    lengths, marks = [len(group) for group in groups], set(re.findall(r"[ .-]", text))
    are_years = all(len(group) == 4 and 1000 <= int(group) < 2100 for group in groups) and len(groups) < 3
    if re.fullmatch(r"[1-9]\d{0,2}(?: \d00)+", text) and not place[1] and text.endswith("000"):
        return either(count(text.replace(" ", "")), _groups(text, False))
    if place[1] or "(" in text:
        is_code = sum(lengths) >= 7
    elif "." in marks:
        is_code = lengths[-3:] == [3, 3, 4]
    elif len(groups) > 2:
        is_code = marks == {"-"} or (min(lengths[1:]) >= 3 and (lengths[0] >= 3 or groups[0] == "1")) or text[0] == "0"
    elif "-" in marks:
        is_range = int(groups[0]) < int(groups[1]) and (groups[1].endswith("00") or lengths[0] == lengths[1] < 4)
        is_phone = lengths == [3, 4] and groups[0] == "555"
        is_score = lengths == [3, 3] and max(map(int, groups)) < 160
        is_code = text[0] == "0" or is_phone or (min(lengths) >= 3 and not (is_range or is_score or are_years))
    else:
        is_code = min(lengths) >= 3 and sum(lengths) >= 7 and not (are_years or 1900 <= int(groups[0]) < 2100)
    return f"{'plus' * bool(place[1])} {_groups(text, '-' in marks)}" if is_code else None


@rule("0", r"\d{1,9}(?:\.\d{1,9}){2,9}")
def version(place: Place) -> str:
    parts = place[0].split(".")
    return (" (dot|point) " if len(parts) == 4 else " (point|dot) ").join(code(part, "count") for part in parts)


def _web_word(word: str, is_last: bool) -> str:
    if word.isdigit():
        return code(word, "count" if len(word) < 3 else "digits")
    if word.lower() == "www":
        return spelt("www")
    is_letters = len(word) == 1 or (is_last and len(word) == 2 and word.lower() != "co")
    return spelt(word) if is_letters else word.lower() if word.isupper() else word


@rule(
    "0a",
    lambda: (
        rf"(?:https?://)?(?:{_NAME}(?:\.{_NAME}){{0,9}}@)?(?:{_NAME}\.){{1,9}}"
        rf"(?P<end>[a-z]{{2,6}}\d?|(?i:{any_of('domains')}))"
        r"(?![\w@-])(?:/[\w./?=&#%-]{0,200}\w|/)?"
    ),
)
def web_address(place: Place) -> str | None:
    text, end = place[0].removesuffix("/"), place["end"].lower()
    # Otherwise it is likelier to be a sentence's end with no space after it, or a decimal before its unit.
    is_word = (
        end in dictionary.entries() and end not in table("domains") and (len(end) > 2 or end in table("function_words"))
    )
    if not re.search(r"@|://|^www\.", text) and (is_word or re.fullmatch(r"[\d.]+\.[a-z]+", text)):
        return None
    pieces = re.findall(r"[A-Za-z]+|\d+|.", text)
    return " ".join(
        _MARKS.get(piece) or _web_word(piece, piece.lower() in (end, "uk") and at > 0)
        for at, piece in enumerate(pieces)
    )


@rule("a", r"[A-Za-z]{1,5}(?![A-Za-z])")
def letters_in_a_code(place: Place) -> str | None:
    letters = place[0]
    if letters.isupper() and len(letters) < 3 and (place.precedes("&[a-z]") or place.follows("[a-z]&")):
        return spelt(letters)
    if not (place.follows(r"\d") or place.precedes(r"\d" if len(letters) > 1 else r"-?\d")):
        return None
    if letters.lower() == "x" and place.follows(r"\d"):
        return "by|times|X." if place.precedes(r" ?\d") else "times|X."
    is_word = len(letters) > 3 or (len(letters) > 1 and letters.islower() and letters in dictionary.entries())
    return None if is_word or (len(letters) == 3 and letters.istitle()) else spelt(letters)


@rule("$", r"[*xX•●]{2,}[ -]?(\d{2,6})\b")
def masked_number(place: Place) -> str:
    return f"(|ending (in|)) {digits(place[1])}"


RULES = (grouped_digits, version, masked_number)
