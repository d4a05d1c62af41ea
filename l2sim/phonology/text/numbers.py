"""The ways of saying a number, as patterns (`lattice`)."""

import re
from itertools import groupby

from l2sim.phonology.text.lattice import either

SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
TENS = ["", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
SCALES = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
ONE, OH = "(one|a)", "(oh|zero|o)"
LONGEST = 15
NUMBER = r"(?:(?:\d{1,3}(?:,\d{3})+|\d{1,2}(?:,\d\d)+,\d{3})(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
_ORDINALS = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
    "twelve": "twelfth",
}  # fmt: skip
_COMMON_FRACTIONS = {"5": (1, 2), "25": (1, 4), "75": (3, 4)}


def cardinal(number: int, is_leading: bool = True) -> str:
    if number < 20:
        return SMALL[number] if number else "(zero|oh|nought)"
    size = next((size for size in SCALES if number >= size), 10)
    count, rest = divmod(number, size)
    if size == 10:
        return f"{TENS[count]} {SMALL[rest]}" if rest else TENS[count]
    head = f"{ONE if count == 1 and is_leading else cardinal(count, is_leading)} {SCALES[size]}"
    return f"{head}{' (|and)' * (rest < 100)} {cardinal(rest, False)}" if rest else head


def ordinal_word(word: str) -> str:
    return _ORDINALS.get(word) or re.sub("y$", "ie", word) + "th"


def ordinal(number: int) -> str:
    *head, last = cardinal(number).split() if number else ["zero"]
    return " ".join([*head, ordinal_word(last)])


def plural(pattern: str) -> str:
    return re.sub("x$", "xe", re.sub("y$", "ie", pattern)) + "s"


def digits(text: str) -> str:
    """One by one, or with `double` and `triple`."""

    def run(word: str, count: int) -> str:
        if count < 2:
            return word * count
        if count > 4:
            return " ".join(run(word, min(4, left)) for left in range(count, 0, -4))
        doubled, tripled = f"double {word} {run(word, count - 2)}", f"triple {word} {run(word, count - 3)}"
        return either(f"{word} {run(word, count - 1)}", doubled, tripled if count > 2 else None)

    runs = ((int(digit), len(list(own))) for digit, own in groupby(filter(str.isdigit, text)))
    return " ".join(run(SMALL[digit] if digit else "(zero|oh|o)", count) for digit, count in runs)


def pair(text: str) -> str:
    """Two digits, as in a year or a time."""
    return cardinal(int(text)) if text[0] != "0" else f"{OH} {OH if text[1] == '0' else SMALL[int(text[1])]}"


def in_pairs(text: str) -> str:
    """As rooms, flights and years are read: `two oh five`, `twelve hundred`."""
    if len(text) in (3, 4) and text[0] != "0" and text.endswith("00"):
        return cardinal(int(text)) if text.endswith("000") else f"{cardinal(int(text[:-2]))} hundred"
    odd = len(text) % 2
    return " ".join([digits(text[:odd]), *(pair(text[at : at + 2]) for at in range(odd, len(text), 2))])


def year(number: int) -> str:
    paired, whole = in_pairs(str(number)), count(str(number))
    return either(whole, paired) if number % 1000 < 10 or number < 100 else either(paired, whole)


def count(text: str) -> str:
    """A whole number, also as `twelve hundred` or `two point five million`."""
    if len(text) > LONGEST:
        return digits(text)
    number, ways = int(text), []
    hundreds, rest = divmod(number, 100)
    if 10 < hundreds < 100 and hundreds % 10:
        ways.append(f"{cardinal(hundreds)} hundred" + (f" (|and) {cardinal(rest)}" if rest else ""))
    size = next((size for size in SCALES if number >= size), 1)
    if size >= 10**6 and number % size and not number % (size // 1000):
        ways.append(f"{decimal(f'{number / size:g}')} {SCALES[size]}")
    return either(cardinal(number), *ways)


def code(text: str, first: str = "digits") -> str:
    """Digits that may be a count, a label that is read in `pairs`, or a string of `digits`."""
    is_count = len(text) <= LONGEST and (text[0] != "0" or len(text) == 1)
    ways = {"count": count(text) if is_count else None, "digits": digits(text)}
    ways["pairs"] = in_pairs(text) if len(text) <= 2 * LONGEST else None
    best = ways.pop(first) or ways["digits"]
    return either(best, *(f"~{way}" if way and name == "pairs" else way for name, way in ways.items()))


def fraction(top: int, bottom: int) -> str:
    names = {2: ["half"], 4: ["quarter", "fourth"]}.get(bottom) or [ordinal(bottom).removeprefix(f"{ONE} ")]
    if top == 1:
        return f"(one|a|an|~~) {either(*names)}"
    return f"{cardinal(top)} {either(*('halves' if name == 'half' else f'{name}s' for name in names))}"


def and_fraction(top: int, bottom: int) -> str:
    return "and " + fraction(top, bottom).replace("(one|a|an|~~)", "(an|one)" if bottom == 8 else "(a|one)")


def decimal(text: str) -> str:
    """An amount, with any commas and decimal point."""
    whole, _, part = text.replace(",", "").partition(".")
    head = digits(whole) if whole[:1] == "0" and len(whole) > 1 else count(whole) if whole else ""
    if not part:
        return head
    kept, is_zero = part.rstrip("0"), whole in ("", "0")
    head = ("(zero|oh|nought|)" if whole else "(|zero|oh|nought)") if is_zero else head
    tail = either(digits(part), digits(kept or "0"), pair(part) if len(part) == 2 and part[0] != "0" else None)
    ways = [f"{head} point {tail}", None if kept else count(whole or "0")]
    if kept in _COMMON_FRACTIONS:
        common = _COMMON_FRACTIONS[kept]
        ways.append(f"~{fraction(*common)} (|a|an)" if is_zero else f"~{head} {and_fraction(*common)}")
    if len(part) == 2 and kept and not is_zero:
        ways.append(f"~{head} {pair(part)}")
    return either(*ways)


NUMBER_WORDS = frozenset([*SMALL, *TENS[2:], *SCALES.values()])
