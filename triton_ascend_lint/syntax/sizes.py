"""A size that the user states, such as `hidden=4096` or `n<=8192`."""

from __future__ import annotations

import math
import re
import unicodedata
from typing import NamedTuple

from triton_ascend_lint.syntax.source import Span

_ENTRY = re.compile(r"\s*([^\W\d]\w*)\s*(==?|[<>]=?)\s*(-?[0-9](?:_?[0-9]){0,18})\s*")


class Size(NamedTuple):
    name: str
    #: Both are included.
    low: float
    high: float
    #: The file and the place of its comment; None for the config and the command line.
    comment: tuple[str, Span] | None = None

    @property
    def exactly(self) -> int | None:
        return int(self.low) if self.low == self.high else None

    def __str__(self) -> str:
        return f"{self.name}{describe_range(self.low, self.high)}"


Sizes = dict[str, Size]


def describe_range(low: float, high: float) -> str:
    if low == high:
        return f"={int(low)}"
    return ",".join([f">={low:.0f}"] * (low > -math.inf) + [f"<={high:.0f}"] * (high < math.inf))


def parse_size(text: str) -> Size | None:
    match = _ENTRY.fullmatch(unicodedata.normalize("NFKC", text).replace("≤", "<=").replace("≥", ">="))
    if match is None:
        return None
    name, sign, number = match[1], match[2], int(match[3])
    low = -math.inf if sign[0] == "<" else number + (sign == ">")
    return Size(name, low, math.inf if sign[0] == ">" else number - (sign == "<"))


def with_size(sizes: Sizes, new: Size) -> Sizes | None:
    """None when no number meets both what was stated of that name and this."""
    old = sizes.get(new.name, new)
    both = new._replace(low=max(old.low, new.low), high=min(old.high, new.high))
    return {**sizes, new.name: both} if both.low <= both.high else None
