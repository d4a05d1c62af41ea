"""Numbers, money, times and dates as the words that an American reader says."""

import re
from collections.abc import Callable

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_SCALES = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_SCALE_LETTERS = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_ORDINALS = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
    "twelve": "twelfth",
}  # fmt: skip
MONTHS = """january february march april may june july august september october november
december""".split()  # noqa: SIM905
CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
    "₹": ("rupee", "rupees", "paisa", "paise"),
    "¥": ("yen", "yen", "", ""),
}
_UNITS = {
    "km/h": "kilometer per hour", "mph": "mile per hour", "km": "kilometer", "cm": "centimeter",
    "mm": "millimeter", "kg": "kilogram", "mg": "milligram", "ml": "milliliter", "mL": "milliliter",
    "lb": "pound", "lbs": "pound", "oz": "ounce", "ft": "foot", "mi": "mile", "hr": "hour", "hrs": "hour",
    "min": "minute", "sec": "second", "ms": "millisecond", "KB": "kilobyte", "MB": "megabyte",
    "GB": "gigabyte", "TB": "terabyte", "kW": "kilowatt", "°C": "degree celsius", "°F": "degree fahrenheit",
    "°": "degree", "¢": "cent", "m": "meter", "g": "gram", "Hz": "hertz", "kHz": "kilohertz", "dB": "decibel",
}  # fmt: skip


def digits(text: str) -> str:
    return " ".join(_SMALL[int(digit)] for digit in text if digit.isdigit())


def cardinal(number: int) -> str:
    if number < 20:
        return _SMALL[number]
    size = next((size for size in _SCALES if number >= size), 10)
    count, rest = divmod(number, size)
    head = _TENS[count] if size == 10 else f"{cardinal(count)} {_SCALES[size]}"
    return f"{head} {cardinal(rest)}" if rest else head


def ordinal(number: int) -> str:
    *head, last = cardinal(number).split()
    return " ".join([*head, _ORDINALS.get(last) or re.sub("y$", "ie", last) + "th"])


def _two_digits(number: int) -> str:
    return f"oh {cardinal(number)}" if number < 10 else cardinal(number)


def year(number: int) -> str:
    century, rest = divmod(number, 100)
    if century < 10 or (century % 10 == 0 and rest < 10):
        return cardinal(number)
    return f"{cardinal(century)} {_two_digits(rest) if rest else 'hundred'}"


def decimal(text: str) -> str:
    whole, *fractions = text.replace(",", "").split(".")
    is_code = len(whole) > 15 or (whole.startswith("0") and len(whole) > 1)
    spoken = digits(whole) if is_code or not whole else cardinal(int(whole))
    return " point ".join([spoken, *map(digits, fractions)]).strip()


def _counted(amount: str, one: str, many: str) -> str:
    return f"{decimal(amount)} {one if amount == '1' else many}"


def _money(sign: str, amount: str, scale: str | None = None) -> str:
    one, many, small_one, small_many = CURRENCIES[sign]
    if scale:
        scale = scale.strip().lower()
        return f"{decimal(amount)} {_SCALE_LETTERS.get(scale, scale)} {many}"
    whole, _, fraction = amount.partition(".")
    if not small_one or len(fraction) not in (1, 2):
        return _counted(amount, one, many)
    cents = int(fraction.ljust(2, "0"))
    parts = [_counted(whole or "0", one, many)] if whole.strip("0") or not cents else []
    return " and ".join([*parts, *([_counted(str(cents), small_one, small_many)] if cents else [])])


def _measure(amount: str, unit: str) -> str:
    noun, _, rest = _UNITS[unit].partition(" ")
    plural = "feet" if noun == "foot" else noun if noun.endswith("z") else f"{noun}s"
    return f"{_counted(amount, noun, plural)} {rest}"


def _time(hour: str, minute: str | None, half: str | None) -> str:
    words = [cardinal(int(hour))]
    if minute and int(minute):
        words.append(_two_digits(int(minute)))
    elif not half:
        words.append("o'clock" if 1 <= int(hour) <= 12 else "hundred")
    return " ".join([*words, *([f"{half.lower()}.m."] if half else [])])


def _fraction(top: str, bottom: str) -> str:
    if not int(top) < int(bottom) <= 100:
        return f"{decimal(top)} {decimal(bottom)}"
    one = {"2": "half", "4": "quarter"}.get(bottom) or ordinal(int(bottom)).removeprefix("one ")
    return _counted(top, one, "halves" if bottom == "2" else f"{one}s")


def _date(in_year: str, month: str, day: str) -> str:
    return f"{MONTHS[int(month) - 1]} {ordinal(int(day))} {year(int(in_year))}"


def _plain(number: str) -> str:
    is_year = len(number) == 4 and number.isdigit() and 1700 <= int(number) < 2100
    return year(int(number)) if is_year else decimal(number)


_NUMBER = r"((?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
_SIGN = f"([{''.join(CURRENCIES)}])"
_MONTH, _DAY = r"(1[0-2]|0?[1-9])", r"(3[01]|[12]\d|0?[1-9])"
_MONTH_NAME = "|".join(month.title() for month in MONTHS)
_HALF_DAY = r" ?([AaPp])(?:\.[Mm]\b\.?|[Mm]\b)"
_RULES: list[tuple[str, Callable[..., str]]] = [
    (r"(?<![\w)%°])-(?=[$£€]?\.?\d)", lambda: "minus"),
    (rf"\b(\d{{4}})-{_MONTH}-{_DAY}\b", _date),
    (rf"\b{_MONTH}/{_DAY}/(\d{{4}})\b", lambda month, day, in_year: _date(in_year, month, day)),
    (rf"\b{_DAY}/{_MONTH}/(\d{{4}})\b", lambda day, month, in_year: _date(in_year, month, day)),
    (r"((?:\b1-)?(?:\(\d{3}\) ?|\b\d{3}[-.])\d{3}[-.]\d{4}\b|\b\d{3}-(?!\d+00\b)\d{4}\b)", digits),
    (rf"(?<=[\d%])[-–](?={_SIGN}?\d)", lambda _: "to"),
    (rf"\b({_MONTH_NAME}) {_DAY}\b(?![.:,]\d)", lambda month, day: f"{month} {ordinal(int(day))}"),
    (rf"{_SIGN} ?{_NUMBER}((?i: ?(?:thousand|million|billion|trillion)|bn|[kmb])\b)?", _money),
    (rf"{_NUMBER} ?{_SIGN}", lambda amount, sign: _money(sign, amount)),
    (rf"\b(1[0-2]|0?\d)(?:[:.]([0-5]\d))?{_HALF_DAY}", _time),
    (r"\b(2[0-4]|[01]?\d):([0-5]\d)\b", lambda hour, minute: _time(hour, minute, None)),
    (r"(?<![\d.])(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?i:st|nd|rd|th)\b", lambda n: ordinal(int(n.replace(",", "")))),
    (r"'?\b(\d{1,3}0)'?s\b", lambda number: re.sub("y$", "ie", _plain(number)) + "s"),
    (r"\b(\d{1,9}) (\d)/(\d{1,2})\b", lambda whole, top, bottom: f"{decimal(whole)} and {_fraction(top, bottom)}"),
    (r"\b(\d{1,3})/(\d{1,3})\b", _fraction),
    (rf"(?<![\w.]){_NUMBER} ?({'|'.join(map(re.escape, _UNITS))})(?![\w'])", _measure),
    (r"\b((?i:in|since|until|year|circa) )(1\d{3})\b(?![.,]\d)", lambda lead, number: lead + year(int(number))),
    (r"(\d+(?:\.\d+){2,})", lambda version: " point ".join(map(decimal, version.split(".")))),
    (rf"{_NUMBER}('s\b)?", lambda number, ending: _plain(number) + (ending or "")),
]


def spell_out(text: str) -> str:
    """Replaces every digit in the text with words."""
    for pattern, speak in _RULES:
        if not re.search(r"\d", text):
            break
        text = re.sub(pattern, lambda match, speak=speak: f" {speak(*match.groups())} ", text)  # type: ignore[misc]
    return text
