"""Errors that the user can mend, each told in one line."""

from __future__ import annotations

from collections.abc import Iterable


class UsageError(Exception):
    """A bad path, option, config file or baseline."""


def nearest(word: str, valid: Iterable[str]) -> str:
    """The nearest valid spelling, or nothing when none is near."""
    from difflib import get_close_matches

    spellings = {each.lower(): each for each in valid}
    close = get_close_matches(word.lower()[:200], spellings, n=1, cutoff=0.5)
    return spellings[close[0]] if close else ""


def did_you_mean(word: str, valid: Iterable[str]) -> str:
    return f"; did you mean `{near}`?" if (near := nearest(word, valid)) else ""


def one_of(word: str, valid: Iterable[str], what: str) -> str:
    """`word` in lower case, if that is valid."""
    choices = list(valid)
    if word.strip().lower() not in choices:
        advice = did_you_mean(word, choices) or ";"
        raise UsageError(
            f"unknown {what} `{word}`{advice} The choices are {', '.join(choices)}".replace("; The", "; the")
        )
    return word.strip().lower()
