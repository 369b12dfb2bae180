"""Errors that the user can mend, each told in one line."""

from __future__ import annotations

from collections.abc import Iterable

from triton_ascend_lint.translation import LANGUAGES, language_of
from triton_ascend_lint.words import Words, series, words

#: Python gives the system's reasons in English in every locale.
_COMMON_REASONS = (
    words("No such file or directory"),
    words("Permission denied"),
    words("No space left on device"),
    words("Read-only file system"),
    words("Is a directory"),
    words("Not a directory"),
)


class UsageError(Exception):
    """A bad path, option, config file or baseline."""


def message_in(error: Exception) -> str:
    """Unlike `str(error)`, it can still be translated."""
    return error.args[0] if error.args and isinstance(error.args[0], Words) else str(error)


def reason_of(error: OSError) -> str:
    return next((each for each in _COMMON_REASONS if each == error.strerror), error.strerror or str(error))


def cannot_read(path: str, error: OSError) -> Words:
    return words("cannot read {path}: {reason}", path=path, reason=reason_of(error))


def nearest(word: str, valid: Iterable[str]) -> str:
    """The nearest valid spelling, or nothing when none is near."""
    from difflib import get_close_matches

    spellings = {each.lower(): each for each in valid}
    close = get_close_matches(word.lower()[:200], spellings, n=1, cutoff=0.5)
    return spellings[close[0]] if close else ""


def suggesting(problem: Words, near: str, otherwise: Words | None = None) -> Words:
    """`near` is from `nearest`. `otherwise` is the advice when nothing is near."""
    if near:
        return problem.within(words("{problem}; did you mean `{nearest}`?", problem=problem, nearest=near))
    return problem.within(words("{problem}; {advice}", problem=problem, advice=otherwise)) if otherwise else problem


def one_of(word: str, valid: Iterable[str], what: Words) -> str:
    """`word` in lower case, if that is valid."""
    choices = list(valid)
    if word.strip().lower() not in choices:
        raise UsageError(not_among(what, word, choices, nearest(word, choices)))
    return word.strip().lower()


def language_named(word: str) -> str:
    return language_of(word) or one_of(word, LANGUAGES, words("language"))


def not_among(what: Words, word: object, choices: Iterable[str], near: str) -> Words:
    problem = words("unknown {what} `{word}`", what=what, word=word)
    if near:
        return words(
            "{question} The choices are {choices}", question=suggesting(problem, near), choices=series(choices)
        )
    return suggesting(problem, "", words("the choices are {choices}", choices=series(choices)))
