"""What a reader was meant to say: each word, with every pronunciation that counts as right."""

from dataclasses import dataclass

from l2sim.phonology import dictionary
from l2sim.phonology.g2p import Lexicon, pronounce
from l2sim.phonology.normalise import entry_key
from l2sim.phonology.phones import Stressed, parse_phones
from l2sim.runtime.errors import InputError


@dataclass(frozen=True)
class Target:
    text: str
    readings: tuple[Stressed, ...]
    """The usual one first."""
    pause: str = ""
    guessed: bool = False


def targets_of(text: str, phones: str = "", lexicon: Lexicon | None = None) -> list[Target]:
    """`phones` has the words split by `|`. It and the lexicon each rule out the dictionary's variants."""
    if phones:
        groups = [group.strip() for group in phones.split("|") if group.strip()]
        words = [word for word in text.split() if any(map(str.isalnum, word))] if len(groups) > 1 else [text]
        if len(words) != len(groups):
            raise InputError(f"the text has {len(words)} words, but the phones have {len(groups)}.")
        pauses = [word[-1] if word.endswith(tuple(",.?!")) else "" for word in words]
        return list(map(Target, words, [(parse_phones(group),) for group in groups], pauses))
    targets = []
    for word in pronounce(text, lexicon).words:
        others = [] if entry_key(word.text) in (lexicon or {}) else dictionary.variants(word.text.lower())
        readings = {word.phones: word.stress} | {each[0]: each[1] for each in others if each[0] != word.phones}
        targets.append(Target(word.text, tuple(readings.items()), word.pause, word.guessed))
    return targets
