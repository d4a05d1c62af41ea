"""Edits between two sentences, found and typed by ERRANT, and which of them a teacher may suggest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from l2sim.assessment.grammar.explanations import explain
from l2sim.runtime.errors import ModelError

LONGEST_EDIT = 4
_NAMED = {"PERSON", "NORP", "GPE", "LOC", "ORG", "FAC", "LANGUAGE", "PRODUCT", "EVENT"}


@dataclass(frozen=True)
class GrammarEdit:
    type: str
    original: str
    correction: str
    explanation: str
    start: int
    """Where `original` stands in the fluent text, in characters."""


@cache
def load_annotator() -> Any:
    try:
        import errant
        import spacy
    except ImportError:
        raise ModelError("Grammar feedback needs an extra. Run: pip install 'l2sim[feedback]'") from None
    try:
        return errant.load("en", spacy.load("en_core_web_sm"))
    except OSError:
        raise ModelError("spaCy's English model is missing. Run: python -m spacy download en_core_web_sm") from None


def _is_fixed(token: Any) -> bool:
    """A name or a number, by any sign: to leave an error is better than to change a fact."""
    is_capital = token.text != token.lower_ and token.text != "I" and not token.is_sent_start
    is_name = token.pos_ == "PROPN" or (token.ent_type_ in _NAMED and not token.is_stop and not token.is_punct)
    return bool(is_capital or is_name or token.like_num or re.search(r"\d|[^\x00-\x7f’“”]", token.text))


def _words(tokens: Any) -> list[str]:
    return [token.lower_.replace("’", "'") for token in tokens if not token.is_punct]


class Revision:
    """A sentence and a model's rewriting of it. Speech has no capitals or commas, so those are never edits."""

    def __init__(self, annotator: Any, source: str, rewritten: str) -> None:
        self._source, self._rewritten = (annotator.parse(text, tokenise=True) for text in (source, rewritten))
        self.edits = [edit for edit in annotator.annotate(self._source, self._rewritten) if self._is_allowed(edit)]

    def _is_allowed(self, edit: Any) -> bool:
        is_small = max(len(edit.o_toks), len(edit.c_toks)) <= LONGEST_EDIT
        is_respelling = edit.type == "R:SPELL" and edit.o_str.islower() and edit.c_str.islower()
        # The tagger takes many misspelt words for names; what they are mended to shows that they were none.
        checked = [*edit.c_toks, *(token for token in edit.o_toks if not is_respelling or token.ent_type_ in _NAMED)]
        is_first_and_capital = edit.o_start == 0 and edit.o_str[:1].isupper()
        opens_with_name = is_first_and_capital and edit.type in ("R:SPELL", "R:NOUN", "R:OTHER", "U:NOUN")
        touches_a_fact = opens_with_name or any(map(_is_fixed, checked))
        return is_small and _words(edit.o_toks) != _words(edit.c_toks) and not touches_a_fact

    def with_edits(self, edits: Sequence[Any]) -> str:
        pieces = [[token.text, token.whitespace_] for token in self._source]
        if (
            edits
            and edits[0].o_start == edits[0].o_end == 0
            and self._source[0].text != "I"
            and not _is_fixed(self._source[0])
        ):
            pieces[0][0] = self._source[0].lower_
        for edit in reversed(edits):
            pieces[edit.o_start : edit.o_end] = [[token.text, token.whitespace_] for token in edit.c_toks]
            if edit.o_start and edit.c_start:
                pieces[edit.o_start - 1][1] = self._rewritten[edit.c_start - 1].whitespace_
        text = "".join(word + space for word, space in pieces).strip()
        return text[:1].upper() + text[1:] if self._source.text[:1].isupper() else text

    def described(self, edit: Any, offset: int) -> GrammarEdit:
        before = self._source[: edit.o_start]
        start = offset + len(before.text_with_ws)
        explanation = explain(edit.type, edit.o_str, edit.c_str, before[-1].text if len(before) else "")
        return GrammarEdit(edit.type, edit.o_str, edit.c_str, explanation, start)
