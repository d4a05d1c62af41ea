"""Brings typographic variants of a character to one form."""

import re
import unicodedata

from anyascii import anyascii

EDGES = "\"'“”«»()[]{},.;:!?*_"
_PUNCTUATION = str.maketrans({
    "’": "'", "‘": "'", "ʼ": "'", "`": "'", "´": "'", "′": "'", "″": '"', "“": '"', "”": '"', "−": "-", "‐": "-",
    "‑": "-", "‒": "-", "⁄": "/", "。": ".", "、": ",", "™": " trademark ", "º": "°", "˚": "°",
})  # fmt: skip


def fold(text: str) -> str:
    """Straight quotes, and Latin letters without their accents."""
    if text.isascii():
        return text
    text = re.sub("(?<=\\d)(?=[¼-¾⅐-⅞])", " ", text.translate(_PUNCTUATION))
    text = re.sub("(?<=\\w)(?=[²³])", "^", text)

    def plain(character: str) -> str:
        if unicodedata.category(character) in ("Mn", "Cf"):
            return ""
        is_latin = character.isalpha() and unicodedata.name(character, "").startswith("LATIN")
        return anyascii(character) if is_latin or character.isdecimal() else character

    return "".join(map(plain, unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)))


def entry_key(text: str) -> str:
    """The form under which a lexicon finds a word."""
    return " ".join(fold(text).lower().split()).strip(EDGES)
