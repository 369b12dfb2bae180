"""Errors that the user can mend, each told in one line."""

from __future__ import annotations

from collections.abc import Iterable


class UsageError(Exception):
    """A bad path, option, config file or baseline."""


def did_you_mean(word: str, valid: Iterable[str]) -> str:
    """A clause that names the nearest valid spelling, or nothing when none is near."""
    from difflib import get_close_matches

    spellings = {each.lower(): each for each in valid}
    nearest = get_close_matches(word.lower()[:200], spellings, n=1, cutoff=0.5)
    return f"; did you mean `{spellings[nearest[0]]}`?" if nearest else ""


def one_of(word: str, valid: Iterable[str], what: str) -> str:
    """`word` in lower case, if that is valid."""
    choices = list(valid)
    if word.strip().lower() not in choices:
        advice = did_you_mean(word, choices) or ";"
        raise UsageError(
            f"unknown {what} `{word}`{advice} The choices are {', '.join(choices)}".replace("; The", "; the")
        )
    return word.strip().lower()
