"""The one exception that bad input raises."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches

from triton_ascend_lint.errors import not_among
from triton_ascend_lint.words import Words


class VerifyError(ValueError):
    """Input that cannot be judged. The message names the cause."""


def unknown(what: Words, word: object, choices: Iterable[str]) -> VerifyError:
    spellings = {each.lower(): each for each in choices}
    nearest = get_close_matches(str(word).lower()[:100], spellings, n=1)
    return VerifyError(not_among(what, word, spellings.values(), spellings[nearest[0]] if nearest else ""))


def chosen(what: Words, word: object, choices: Iterable[str]) -> str:
    """The choice that `word` spells, in any letter case."""
    spellings = {each.lower(): each for each in choices}
    if not isinstance(word, str) or word.strip().lower() not in spellings:
        raise unknown(what, word, spellings.values())
    return spellings[word.strip().lower()]
