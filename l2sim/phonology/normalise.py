"""Written text to the words that a reader says, each with the pause after it."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from anyascii import anyascii

from l2sim.phonology.numbers import CURRENCIES, MONTHS, spell_out
from l2sim.runtime.errors import InputError

_TITLES = {
    "mr": "mister", "mrs": "missus", "ms": "miz", "prof": "professor", "mt": "mount", "jr": "junior",
    "sr": "senior", "vs": "versus", "sgt": "sergeant", "capt": "captain", "lt": "lieutenant",
    "ave": "avenue", "blvd": "boulevard", "rd": "road", "dept": "department", "approx": "approximately",
    "etc": "et cetera", "inc": "incorporated", "ltd": "limited", "corp": "corporation", "govt": "government",
}  # fmt: skip
# These are also words or names, so they are expanded only before a name or a number.
_BEFORE_NAME = {
    "dr": "doctor", "st": "saint", "gen": "general", "gov": "governor", "sen": "senator", "rev": "reverend",
    "col": "colonel", "rep": "representative",
}  # fmt: skip
_BEFORE_NUMBER = {"no": "number", "fig": "figure", "vol": "volume", "p": "page", "pp": "pages", "apt": "apartment"}
_MONTHS = {month[:3]: month.title() for month in MONTHS if month != "may"} | {"sept": "September"}
_SYMBOLS = {
    "&": "and", "%": "percent", "+": "plus", "=": "equals", "@": "at", "#": "hash", "°": "degrees",
    "×": "times", "÷": "divided by", "±": "plus or minus", "<": "less than", ">": "greater than",
    "§": "section", "©": "copyright", "®": "registered", "~": "about", "/": "slash", "\\": "backslash",
    "¢": "cents", **{sign: names[1] for sign, names in CURRENCIES.items()},
}  # fmt: skip
_ROMAN = {
    "II": "two", "III": "three", "IV": "four", "VI": "six", "VII": "seven", "VIII": "eight", "IX": "nine",
    "XII": "twelve", "XIV": "fourteen",
}  # fmt: skip
_PAUSES = dict.fromkeys([*",;:—–()", "--"], ",") | {mark: mark for mark in ".!?"}
_PUNCTUATION = str.maketrans({
    "’": "'", "‘": "'", "ʼ": "'", "`": "'", "´": "'", "′": "'", "−": "-", "‐": "-", "‑": "-", "⁄": "/",
    "。": ".", "、": ",", "™": " trademark ",
})  # fmt: skip
_TOKEN = re.compile(r"[ap]\.m\.|(?<![\w.])(?:[A-Za-z]\.){2,}|[A-Za-z]+(?:['-][A-Za-z]+)*|--|\S")
_EDGES = "\"'“”«»()[]{},.;:!?*_"
LONGEST_ENTRY = 6
# Stands in for a lexicon entry while the rest of the text is rewritten.
_KEPT = "\ue000"


@dataclass(frozen=True)
class Token:
    text: str
    pause: str = ""


def fold(text: str) -> str:
    """Straight quotes, and Latin letters without their accents."""
    if text.isascii():
        return text
    text = re.sub("(?<=\\d)(?=[¼-¾⅐-⅞])", " ", text.translate(_PUNCTUATION))
    text = re.sub("(?<=\\w)([²³])", lambda match: {"²": " squared", "³": " cubed"}[match[1]], text)

    def plain(character: str) -> str:
        if unicodedata.category(character) in ("Mn", "Cf"):
            return ""
        is_latin = character.isalpha() and unicodedata.name(character, "").startswith("LATIN")
        return anyascii(character) if is_latin or character.isdecimal() else character

    return "".join(map(plain, unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)))


def entry_key(text: str) -> str:
    """The form under which a lexicon finds a word."""
    return " ".join(fold(text).lower().split()).strip(_EDGES)


def tokens(text: str, lexicon: Collection[str] = ()) -> list[Token]:
    """The spoken words. Those whose `entry_key` is in the lexicon are left as written."""
    if _KEPT in text:
        raise InputError(f"No pronunciation for {_KEPT!r}. Remove it.")
    text, kept = _set_aside(fold(text), lexicon)
    entries = iter(kept)
    result: list[Token] = []
    for piece in _TOKEN.findall(spell_out(_expand(text))):
        if piece == _KEPT:
            result.append(Token(next(entries)))
        elif piece in _PAUSES:
            if result and result[-1].pause in ("", ","):
                result[-1] = Token(result[-1].text, _PAUSES[piece])
        elif piece in _SYMBOLS:
            result += map(Token, _SYMBOLS[piece].split())
        elif piece[0].isascii() and piece[0].isalpha():
            result.append(Token(piece))
        elif unicodedata.category(piece)[0] != "P" and piece not in "|^":
            raise InputError(f"No pronunciation for {piece!r}. Remove it, or give its word in a lexicon.")
    return result


def _set_aside(text: str, lexicon: Collection[str]) -> tuple[str, list[str]]:
    chunks, kept = text.split(), []
    result, at = [], 0
    while at < len(chunks):
        runs = (" ".join(chunks[at : at + size]) for size in range(LONGEST_ENTRY if lexicon else 0, 0, -1))
        run = next((run for run in runs if entry_key(run) in lexicon), chunks[at])
        if entry_key(run) in lexicon:
            kept.append(run.strip(_EDGES))
            result.append(run.replace(kept[-1], _KEPT, 1))
        else:
            result.append(run)
        at += run.count(" ") + 1
    return " ".join(result), kept


def _expand(text: str) -> str:
    """Abbreviations, addresses and numerals, in words."""

    def abbreviation(match: re.Match[str]) -> str:
        word, dot = match[1].lower(), match[2]
        before, after = text[max(0, match.start() - 30) : match.start()], text[match.end() : match.end() + 3]
        if re.match(r" ?\d", after):
            if word in _MONTHS and match[1].istitle():
                return _MONTHS[word] + " " * after[0].isdigit()
            if word in _BEFORE_NUMBER and dot:
                return f"{_BEFORE_NUMBER[word]} "
        name_follows = re.match(r" [A-Z]", after)
        if word in ("st", "dr") and not re.search(r"\d$", before):
            name_precedes = re.search(r"(\S [A-Z]\w+|\d\w*) $", before)
            if not name_follows or (name_precedes and word == "st"):
                return {"st": "street", "dr": "drive" if name_precedes else "doctor"}[word] + dot * bool(name_follows)
            return _BEFORE_NAME[word]
        if word in _BEFORE_NAME and dot and name_follows and match[1].istitle():
            return _BEFORE_NAME[word]
        if word in _TITLES and not re.search(r"\d ?$", before) and (dot or match[1] != "MS"):
            return _TITLES[word] + dot * bool(name_follows and word in ("etc", "inc", "ltd"))
        return match[0]

    text = re.sub(r"(?<![A-Za-z'])([A-Za-z]{1,6})(?![A-Za-z'])(\.?)", abbreviation, text)
    text = re.sub(r"(?<=\w)\.(?=(?:com|org|net|edu|gov|io|co|uk)\b)|(?<=\bwww)\.", " dot ", text)
    text = re.sub(r"#(?=\d)", " number ", text)
    text = re.sub(r"(?<=\d) ?\* ?(?=\d)", " times ", text)
    text = re.sub(r"(?<= )-(?= )", ",", text)
    text = re.sub(r"(?<![\w.])([A-HJ-Z])\.(?= [A-Z])", r"\1", text)  # an initial ends no sentence
    return re.sub(rf"(?<=[a-z] )({'|'.join(_ROMAN)})\b", lambda match: _ROMAN[match[1]], text)
