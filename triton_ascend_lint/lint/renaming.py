"""Whether an expression is an older one with some of its function's local names changed."""

from __future__ import annotations

import keyword
import re

#: A finding's expression is cut to this length.
MAX_EXPRESSION = 240
#: An attribute keeps its dot, so it is never taken for a local. Parentheses and quotes are layout.
_TOKEN = re.compile(r"""\.?\w+|[^\s()'"]""")


def is_renamed(old: str, new: str, local_names: str) -> bool:
    """An old name must be gone from the function. While it is there, the new expression is about something else."""
    before, after, present = _TOKEN.findall(old), _TOKEN.findall(new), local_names.split()
    if MAX_EXPRESSION in (len(old), len(new)):
        whole = min(len(before), len(after)) - 1
        before, after = before[:whole], after[:whole]
    if len(before) != len(after):
        return False
    changes = {(was, now) for was, now in zip(before, after, strict=True) if was != now}
    is_one_to_one = len(changes) == len(dict(changes)) == len({now for _, now in changes})
    return is_one_to_one and all(
        was.isidentifier() and not keyword.iskeyword(was) and was not in present and now in present
        for was, now in changes
    )
