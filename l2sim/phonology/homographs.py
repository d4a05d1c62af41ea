"""Chooses between the readings of a homograph from the words around it.

The word lists and cues are model-labelled. `experiments/g2p.py` measures them.
"""

import re
from collections.abc import Sequence

from l2sim.phonology.dictionary import look_up, variants
from l2sim.phonology.phones import Stressed, parse_phones


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Stressed early as nouns or adjectives, and late as verbs.
_STRESS_SHIFTS = _words("""
abstract addict ally annex attribute combat combine commune compact compound compress concert conduct
confine conflict conscript console consort construct content contest contract contrast converse convert
convict decrease defect desert digest discharge discount escort excerpt exploit export extract ferment
impact implant import imprint incense incline increase insert insult intern intrigue misprint object offset
overflow overlap perfect permit pervert present proceeds produce progress project protest rebel recall
record recount refill refund reject relay remake reprint retake rewrite segment subject survey suspect
torment transfer transplant transport upgrade upset
""")
# These end in -eɪt as verbs, and in a reduced vowel otherwise.
_ATE = _words("""
advocate affiliate aggregate alternate animate appropriate approximate articulate associate coordinate
degenerate delegate deliberate duplicate elaborate estimate graduate intimate moderate predicate separate
subordinate syndicate
""")
_VOICED_AS_VERBS = _words("abuse close diffuse excuse house misuse use uses")
# Mostly verbs, when nothing around them says otherwise.
_USUALLY_VERBS = _words("combine confine produce reject recall use uses close live refuse resume")
_NOUN_OR_VERB = {
    "live": ("L AY1 V", "L IH1 V"),
    "lives": ("L AY1 V Z", "L IH1 V Z"),
    "wind": ("W IH1 N D", "W AY1 N D"),
    "winds": ("W IH1 N D Z", "W AY1 N D Z"),
    "wound": ("W UW1 N D", "W AW1 N D"),
    "tear": ("T IH1 R", "T EH1 R"),
    "tears": ("T IH1 R Z", "T EH1 R Z"),
    "dove": ("D AH1 V", "D OW1 V"),
    "sow": ("S AW1", "S OW1"),
    "refuse": ("R EH1 F Y UW2 S", "R IH0 F Y UW1 Z"),
    "resume": ("R EH1 Z AH0 M EY2", "R IH0 Z UW1 M"),
}
# The usual reading, the other one, and a pattern for the other; `_` is the word itself.
_BY_SENSE = {
    "read": ("R IY1 D", "R EH1 D", r"\b(have|has|had|having|\w+'ve|was|were|been|is|are|be|he|she|it|well|widely)"
             r"( not| never| already| just| ever| you| we| they)? _|_.*\b(yesterday|ago|last)\b"
             r"|\b(yesterday|last \w+)\b.*_"),
    "lead": ("L IY1 D", "L EH1 D", r"\b(of|with|like|as|molten|contains?) _|_ (pipes?|paint|poisoning|pencils?|weights?"
             r"|levels?|is)\b|\b(metal|pencil|zinc|copper|toxic)\b"),
    "bass": ("B EY1 S", "B AE1 S", r"\b(fish\w*|caught|catch|lake|river|sea|striped|grilled|trout)\b"),
    "bow": ("B OW1", "B AW1", r"\b(to|will|must|should|i|we|they|took a|take a|takes a|deep|ship's) _"
            r"|_ (down|to|before|your|his|her|their|of the)\b"),
    "minute": ("M IH1 N AH0 T", "M AY0 N UW1 T", r"\b(very|most|so) _|_ (details?|amounts?|particles?|traces?"
               r"|quantit\w+|differences?|changes?)\b"),
    "polish": ("P AA1 L IH0 SH", "P OW1 L IH0 SH", r"\b(is|are|am|in|speaks?) _|_ (people|language|army|city|food"
               r"|government|man|woman)\b"),
    "used": ("Y UW1 Z D", "Y UW1 S T", r"(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bwas )(?<!\bwere )(?<!\bbeen )_ to\b"),
    "content": ("K AA1 N T EH0 N T", "K AH0 N T EH1 N T", r"\b(am|is|are|was|were|be|feel|felt|seems?|seemed|quite"
                r"|very|not|\w+'m) _|_ (with|to)\b"),
}  # fmt: skip

_DETERMINERS = _words("""
a an the this these those my your his her its our their no any some every each another one two three many
much several such what whose new old big good bad great high low large small first last own very too so more
most quite strong cold deep long best
""")
_PREPOSITIONS = _words("of in on at for with by from into about over under without through between against")
_BE = _words("am is are was were be been being i'm it's that's he's she's we're they're you're go went stay get")
_BEFORE_VERBS = _words("""
to i you we they he she who will would shall should can could may might must do does did don't doesn't didn't
won't can't cannot couldn't wouldn't shouldn't please let's i'll we'll you'll they'll he'll she'll i'd
""")
_SUBJECTS = _words("i you we they he she who")
_ADVERBS = _words("not never always often also just still now then really already sometimes")
_WHERE_AND_HOW = _words("here there near alone together well long longer and like forever abroad next close")
_OBJECTS = _words("the a an my your his her its our their me him us them it this these those some up")


def _is_verb(word: str, before: Sequence[str], after: Sequence[str]) -> bool:
    before = [earlier for earlier in before if earlier not in _ADVERBS and not earlier.endswith("ly")]
    previous, following = before[-1] if before else "", after[0] if after else ""
    if previous in _BEFORE_VERBS:
        return True
    if previous in _DETERMINERS | _PREPOSITIONS | _BE or previous.endswith("'s"):
        return False
    if following in _BE or following == "of":
        return False
    if word in ("live", "lives") and after:
        return following in _PREPOSITIONS | _ADVERBS | _OBJECTS | _WHERE_AND_HOW or following.endswith("ly")
    plural_subject = previous.endswith("s") and not previous.endswith(("ss", "ous")) and not word.endswith("s")
    return following in _OBJECTS or word in _USUALLY_VERBS or (plural_subject and previous != "has" and bool(after))


def _noun_and_verb(word: str) -> tuple[Stressed, Stressed] | None:
    if word in _NOUN_OR_VERB:
        noun, verb = _NOUN_OR_VERB[word]
        return parse_phones(noun), parse_phones(verb)
    stem = word.removesuffix("s")
    if word in _VOICED_AS_VERBS and (reading := look_up(word)):
        phones, stress = reading
        at = len(phones) - (3 if word == "uses" else 1)
        return ((*phones[:at], "s", *phones[at + 1 :]), stress), ((*phones[:at], "z", *phones[at + 1 :]), stress)
    readings = variants(word)
    if word in _STRESS_SHIFTS or stem in _STRESS_SHIFTS:
        lateness = [stress.index(1) if 1 in stress else 0 for _, stress in readings]
        return (readings[lateness.index(min(lateness))], readings[lateness.index(max(lateness))]) if readings else None
    if stem in _ATE and readings:
        return min(readings, key=lambda r: "eɪ" in r[0][-3:]), max(readings, key=lambda r: "eɪ" in r[0][-3:])
    return None


def reading_in_context(word: str, before: Sequence[str], after: Sequence[str]) -> Stressed | None:
    """The reading of a homograph between these lower-case words, or None for any other word."""
    if word in _BY_SENSE:
        usual, other, cue = _BY_SENSE[word]
        if word == "read" and before and before[-1] in _BEFORE_VERBS - _SUBJECTS:
            return parse_phones(usual)
        return parse_phones(other if re.search(cue, " ".join([*before, "_", *after])) else usual)
    if readings := _noun_and_verb(word):
        return readings[_is_verb(word, before, after)]
    return None
