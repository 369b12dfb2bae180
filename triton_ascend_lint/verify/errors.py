"""The one exception that bad input raises."""

from __future__ import annotations

from collections.abc import Iterable

from triton_ascend_lint.errors import nearest, not_among
from triton_ascend_lint.words import Words


class VerifyError(ValueError):
    """Input that cannot be judged. The message names the cause."""


def unknown(what: Words, word: object, choices: Iterable[str]) -> VerifyError:
    listed = list(choices)
    return VerifyError(not_among(what, word, listed, nearest(str(word), listed)))


def chosen(what: Words, word: object, choices: Iterable[str]) -> str:
    """The choice that `word` spells, in any letter case."""
    spellings = {each.lower(): each for each in choices}
    if not isinstance(word, str) or word.strip().lower() not in spellings:
        raise unknown(what, word, spellings.values())
    return spellings[word.strip().lower()]
