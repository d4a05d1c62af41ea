"""Cuts a text into tokens, and has the rules read those that are not plain words."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache

from l2sim.phonology.text import abbreviations, codes, dates, fractions, measures, money, symbols, whole_numbers
from l2sim.phonology.text.folding import EDGES, entry_key, fold
from l2sim.phonology.text.lattice import PAUSE, Wording, first_words, parse
from l2sim.phonology.text.numbers import NUMBER_WORDS, ONE
from l2sim.phonology.text.rules import Guess, Place, Rule
from l2sim.phonology.text.vocabulary import table

LONGEST_ENTRY = 6
_PAUSES = dict.fromkeys([*",;:—–()", "--"], ",") | {mark: mark for mark in ".!?"}
_PIECE = re.compile(
    r"(?P<initials>[ap]\.m\.|(?<![\w.])(?:[A-Za-z]\.)+[A-Za-z](?:\.(?:'s)?|(?![\w-])))"
    r"|(?P<word>[^\W\d_]+(?:['-][^\W\d_]+)*)(?P<joined>(?=[-.@_$+/:&]?[^\W_]|[$/]))?|--|\S"
)
_NUMERAL_OR_INITIALS = re.compile(r"[IVXLCDM]+(?:'s|[a-cAB])?(?:-.*)?|[A-Z]{1,3}")
_STOP_OR_DIGIT = re.compile(r"\.| ?#?\d")
# The first rule that reads a place wins it.
_RULES = (
    abbreviations.fixed_form, codes.web_address, *dates.RULES, money.money, *codes.RULES, money.money_after,
    *measures.RULES, money.scaled_number, whole_numbers.ordinal_number, *fractions.RULES, whole_numbers.plain_number,
    symbols.times, codes.letters_in_a_code, *abbreviations.RULES, *symbols.RULES,
)  # fmt: skip


@dataclass(slots=True)
class Token:
    written: str
    start: int
    wording: Wording | None = None
    """None for a word that is said as it is written, and for a character that cannot be said."""
    pause: str = ""
    is_guess: bool = False


@cache
def _rules(starts: str) -> list[Rule]:
    return [rule for rule in _RULES if starts in rule.starts]


@cache
def _triggers() -> frozenset[str]:
    """The words at which a rule can begin, which spares all other words the rules."""
    names = "abbreviations after_names before_numbers titles with_stops units sure_units weekdays fixed"
    words = [re.split(r"[^a-zμ]", word.lower())[0] for name in names.split() for word in table(name)]
    months = [month.lower()[:size] for month in dates.MONTHS for size in (3, 4, None)]
    return frozenset([*words, *months, "st", "dr", "sq", "cu", "x"])


@cache
def _cues() -> frozenset[str]:
    things = table("numbered_things")
    return frozenset([*NUMBER_WORDS, "per", *table("rulers"), *things, *(f"{thing}s" for thing in things)])


def tidied(text: str) -> str:
    """The text that tokens' starts count in."""
    return " ".join(fold(text).split())


def read(text: str, lexicon: Collection[str] = ()) -> list[Token]:
    """Whatever has its `entry_key` in the lexicon is left as it is written."""
    text, tokens, at = tidied(text), list[Token](), 0
    for start, stop in [*_lexicon_entries(text, lexicon), (len(text), len(text))]:
        _scan(text, at, start, tokens)
        tokens += [Token(text[start:stop], start)] if stop > start else []
        at = stop
    return tokens


def _lexicon_entries(text: str, lexicon: Collection[str]) -> Iterator[tuple[int, int]]:
    chunks, at = [chunk.span() for chunk in re.finditer(r"\S+", text)] if lexicon else [], 0
    while at < len(chunks):
        runs = (text[chunks[at][0] : stop] for _, stop in reversed(chunks[at : at + LONGEST_ENTRY]))
        if run := next((run for run in runs if entry_key(run) in lexicon), ""):
            start = chunks[at][0] + len(run) - len(run.lstrip(EDGES))
            yield start, start + len(run.strip(EDGES))
        at += run.count(" ") + 1


def _is_plain(word: str, text: str, end: int, before: Token | None) -> bool:
    """Whether no rule can begin at this word. It only saves time."""
    lowered, is_short = word.lower(), len(word) <= 3
    is_trigger = lowered.partition("-")[0] in _triggers()
    if not is_trigger and (word.islower() or not _NUMERAL_OR_INITIALS.fullmatch(word)):
        return True
    # Words such as "in" and "I" are common, and mean something else only next to a number or a cue.
    is_common = (lowered in table("function_words") and lowered != "may") or (
        is_short and lowered in table("short_words")
    )
    has_cue = before is not None and (before.wording is not None or before.written.lower() in _cues())
    is_state = word in table("states") and before is not None and before.pause == ","
    return is_common and not (has_cue or is_state or _STOP_OR_DIGIT.match(text, end))


def _scan(text: str, at: int, stop: int, tokens: list[Token]) -> None:
    while piece := _PIECE.search(text, at, stop):
        written, start, at = piece[0], piece.start(), piece.end()
        if piece.lastgroup == "word" and _is_plain(written, text, at, tokens[-1] if tokens else None):
            tokens.append(Token(written, start))
            continue
        is_plain_pause = written in ",!?;" or (written == "." and not text[at : at + 1].isdigit())
        if not is_plain_pause and (token := _by_rule(text, start, stop, bool(piece["initials"]))):
            tokens.append(token)
            at = start + len(token.written)
        elif written in _PAUSES or (written == "-" and text[start - 1 : at + 1] == " - "):
            if tokens and tokens[-1].pause in ("", ","):
                tokens[-1].pause = _PAUSES.get(written, ",")
        elif unicodedata.category(written[0])[0] != "P" and written not in "|^":
            tokens.append(Token(written, start))


def _by_rule(text: str, start: int, stop: int, is_initials: bool) -> Token | None:
    kind = "0" if text[start].isdigit() else "a" if text[start].isalpha() else "$"
    for rule in (abbreviations.fixed_form, codes.web_address) if is_initials else _rules(kind):
        match = rule.pattern.match(text, start, stop)
        if match and (pattern := rule.read(place := Place(match))) is not None:
            is_guess, plain = isinstance(pattern, Guess), match[0].replace(".", "")
            if ONE in pattern and place.follows(r"\b(?:an?|the|my|your|his|her|our|their) "):
                pattern = pattern.replace(ONE, "(one|a|)", 1)
            # Any abbreviation may also be said, or written by a recogniser, as it stands.
            wording = parse(f"{pattern}|{plain}" if plain.isalpha() and plain.isascii() else pattern)
            return Token(match[0], start, wording, is_guess=is_guess)
    return None


def spoken(words: list[str], pause: str) -> list[tuple[str, str]]:
    """One token's words, each with the pause after it."""
    following = [*words[1:], None] if words else []
    pauses = (pause if word is None else PAUSE if word == PAUSE else "" for word in following)
    return [(word, own) for word, own in zip(words, pauses, strict=True) if word != PAUSE]


def likeliest(token: Token) -> list[str]:
    return [token.written] if token.wording is None else first_words(token.wording)
