"""Dates, weekdays, decades and times of day."""

from l2sim.phonology.text.lattice import either, spelt
from l2sim.phonology.text.numbers import OH, cardinal, code, digits, in_pairs, ordinal, pair, plural, year
from l2sim.phonology.text.rules import STOP, WORD_END, Guess, Place, rule
from l2sim.phonology.text.vocabulary import table

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH = "|".join([*MONTHS, "Sept", *(month[:3] for month in MONTHS)])
_WEEKDAY = r"(?:mon|tues?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_DAY = r"(3[01]|[12]\d|0?[1-9])((?i:st|nd|rd|th))?"
_DAYS = rf"{_DAY}(?: ?[-–] ?{_DAY})?"
_HALF_DAY = rf" ?([AaPp])(?:\. ?[Mm]|[Mm]){WORD_END}{STOP}"
CALENDAR_NAME = rf"\b(?:{_MONTH}|{_WEEKDAY})\b\.?"
# A year of two digits below this is taken for one of this century.
CENTURY_TURN = 50


def _month(written: str) -> str:
    name = next(month for month in MONTHS if month.lower().startswith(written[:3].lower()))
    return either(name, None if len(written) == len(name) else written)


def _day(number: int) -> str:
    return either(ordinal(number), cardinal(number))


def _days(first: str, last: str) -> str:
    return _day(int(first)) + (f" (to|through|and|) (|the) {_day(int(last))}" if last else "")


def _month_first(month: str, days: str) -> str:
    return f"{month} (|the) {days}|~(the|) {days} (of|) {month}"


def _day_first(place: Place, month: str, days: str) -> str:
    return f"{'' if place.follows('the ') else '(the|)'} {days} (of|) {month}|~{month} (|the) {days}"


def _year(text: str) -> str:
    if len(text) == 4:
        return year(int(text))
    return either(year(int(text) + (2000 if int(text) < CENTURY_TURN else 1900)), pair(text))


def _numerals(*parts: str) -> str:
    return " (|slash|dash) ".join(_year(part) if len(part) == 4 else code(part, "pairs") for part in parts)


def _is_verb(month: str) -> bool:
    return month in ("may", "march", "mar")


@rule("a", rf"((?i:{_MONTH}))\.? (?:the )?{_DAYS}(?![\w%°/:]|[.,]\d)")
def month_and_day(place: Place) -> str | None:
    if place.next_word in table("units") and place.next_word not in table("function_words"):
        return None
    date = _month_first(_month(place[1]), _days(place[2], place[4]))
    return f"{place[1]} {cardinal(int(place[2]))}|{date}" if _is_verb(place[1]) and not place[3] + place[4] else date


@rule("0", rf"{_DAYS}(?: of |[ -]?)((?i:{_MONTH})){WORD_END}{STOP}")
def day_and_month(place: Place) -> str | None:
    if place.follows(r"[\w.,:/]") or (place.precedes(r" \d\d?(?:st|nd|rd|th)?\b(?![:.]\d)") and not place[2]):
        return None
    date = _day_first(place, _month(place[5]), _days(place[1], place[3]))
    return f"{cardinal(int(place[1]))} {place[5]}|{date}" if _is_verb(place[5]) and not place[2] + place[3] else date


@rule("a", rf"((?i:{_MONTH})){WORD_END}{STOP}")
def short_month(place: Place) -> str | None:
    name = place[1]
    is_dated = place.precedes(rf" ?(?:'?\d|[-–] ?{CALENDAR_NAME})") or place.follows(rf"{CALENDAR_NAME} ?[-–] ?")
    has_cue = place[0].endswith(".") or place.follows(r"\b(?:in|until|since|during|early|late|mid|last|next)[ -]")
    is_month = is_dated or (name.istitle() and (has_cue or name not in ("Jan", "Mar", "Jun")))
    return _month(name) if is_month and name.title() not in MONTHS and name != "APR" and not _is_verb(name) else None


@rule("a", rf"((?i:{_WEEKDAY})){WORD_END}{STOP}")
def short_weekday(place: Place) -> str | None:
    name = place[1]
    if not (day := table("weekdays").get(name.lower())) or name.islower():
        return None
    is_dated = place.precedes(rf"\.?,? ?(?:\d|(?:[-–/&]|or |and |to |through )? ?{CALENDAR_NAME})")
    has_cue = place.follows(rf"\b(?:on|next|last|every|until|by|this) |{CALENDAR_NAME},? ?(?:[-–/&]|or|and|to)? ?")
    is_word_too = name.isupper() or name in ("Sat", "Sun", "Wed", "Mon")
    return day if is_dated or (has_cue and name.istitle()) or not is_word_too else None


@rule("0", r"([12]\d{3})([-/.])(1[0-2]|0?[1-9])\2(3[01]|[12]\d|0?[1-9])(?!\d|[-/.]\d)")
def iso_date(place: Place) -> str:
    date = _month_first(MONTHS[int(place[3]) - 1], _day(int(place[4])))
    return f"({date}) {_year(place[1])}|{_numerals(place[1], place[3], place[4])}"


@rule("0", r"(\d\d?)([-/.])(\d\d?)\2([12]\d{3}|\d\d)(?!\d|[-/.]\d)")
def numeric_date(place: Place) -> str | None:
    first, second, in_year = int(place[1]), int(place[3]), _year(place[4])
    if place[2] != "/" and len(place[4]) == 2 and not place.after_one_of("date_cues"):
        return None
    american = british = None
    if 1 <= first <= 12 and 1 <= second <= 31:
        american = f"({_month_first(MONTHS[first - 1], _day(second))}) {in_year}"
    if 1 <= second <= 12 and 1 <= first <= 31 and first != second:
        british = f"({_day_first(place, MONTHS[second - 1], _day(first))}) {in_year}"
    numerals = _numerals(place[1], place[3], place[4])
    if american and british:
        return Guess(either(american, f"~~{british}", numerals))
    return either(american or british, numerals) if american or british else None


def short_date(place: Place, top: str, bottom: str) -> list[str]:
    """The readings of two numbers around a slash as a month with its day or year, or as a day with its month."""
    first, second, ways = int(top), int(bottom), []
    is_expiry = place.follows(r"\b(?:exp\w*|valid|thru)\b[^\d]*")
    if 1 <= first <= 12:
        with_year = f"{MONTHS[first - 1]} (|of) {_year(bottom)}" if len(bottom) in (2, 4) else None
        with_day = f"({_month_first(MONTHS[first - 1], _day(second))})" if 1 <= second <= 31 else None
        ways = list(filter(None, [with_day, with_year and f"{'~' * bool(with_day)}{with_year}"]))
    if 1 <= second <= 12 and 1 <= first <= 31:
        ways.append(f"{'~~' * bool(ways)}({_day_first(place, MONTHS[second - 1], _day(first))})")
    return [_numerals(top, bottom), *ways] if ways and is_expiry else ways


@rule("0$", r"'?(\d{1,3}0|1(?:,000)+)'?s" + WORD_END)
def decade(place: Place) -> str | None:
    text = place[1].replace(",", "")
    if text.strip("0") == "1" and len(text) > 2:
        return f"(|one) {plural(cardinal(int(text)).split()[-1])}"
    if text.startswith("0"):
        return None
    said = plural(in_pairs(text))
    return either(said, f"~{cardinal(int(text))} seconds" if len(text) < 4 else None)


def _clock(hour: int, minutes: str, has_half_day: bool) -> str:
    """On the twelve-hour clock."""
    said, following, number = cardinal(hour), cardinal(hour % 12 + 1), int(minutes or 0)
    if not number:
        return f"{said} (|o'clock)" if has_half_day else f"{said} (o'clock|)"
    amount = {15: "(a|) quarter", 30: "half"}.get(min(number, 60 - number)) or cardinal(min(number, 60 - number))
    relative = f"{amount} (past|after) {said}" if number <= 30 else f"{amount} (to|till|of) {following}"
    return f"({said} {pair(minutes)}|~{relative})"


@rule("0", rf"(1[0-2]|0?[1-9])(?:[:.]?([0-5]\d))?{_HALF_DAY}")
def time_with_half_day(place: Place) -> str:
    half_day, is_twelve = spelt(f"{place[3].lower()}m"), place[1] == "12" and not int(place[2] or 0)
    named = f"|~(|twelve) {'noon' if half_day == 'p.m.' else 'midnight'}" * is_twelve
    return f"{_clock(int(place[1]), place[2], True)} {half_day}{named}"


@rule("0", r"(2[0-4]|[01]?\d)([:.])([0-5]\d)(?::([0-5]\d))?(?![\d%]|[.:]\d)")
def time_of_day(place: Place) -> str | None:
    hour, minutes = int(place[1]), place[3]
    is_range = place.precedes(rf" ?(?:[-–]|to|and) ?\d\d?(?:[:.]\d\d)?{_HALF_DAY}")
    is_introduced = place.follows(r"\b(?:leaves?|departs?|arrives?|starts?|opens?|closes?|meet|begins?) at ")
    if place[2] == "." and not (is_range or (is_introduced and place.next_word not in table("units"))):
        return None
    full = f"{OH if hour < 10 else ''} {cardinal(hour)} {pair(minutes) if int(minutes) else 'hundred'}"
    if 1 <= hour <= 12:
        ways = [_clock(hour, minutes, bool(is_range or place.precedes(" ?(?:noon|midnight)"))), f"~{full}"]
    else:
        half_day = spelt("am" if hour % 24 == 0 else "pm")
        ways = [full if hour else f"zero (zero|) {pair(minutes) if int(minutes) else 'hundred'}"]
        ways += [f"~{_clock(hour % 12 or 12, minutes, True)} {half_day}", f"~{cardinal(hour)} {pair(minutes)}"]
        ways += ["~midnight"] * (hour % 24 == 0 and not int(minutes))
    ways += [f"{cardinal(hour)} point {digits(minutes)}"] * (place[2] == ".")
    seconds = f" ((and|) {cardinal(int(place[4]))} (seconds|second)|{pair(place[4])})" if place[4] else ""
    return either(*ways) + seconds


RULES = (
    month_and_day, day_and_month, short_month, short_weekday, iso_date, numeric_date, decade, time_with_half_day,
    time_of_day,
)  # fmt: skip
