"""Read the sizes, dtypes and programs that flags and the config state."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from triton_ascend_lint.errors import UsageError, nearest, suggesting
from triton_ascend_lint.syntax.sizes import Size, Sizes, parse_size, with_size
from triton_ascend_lint.target.dtypes import BY_ANY_NAME, DType, in_signature
from triton_ascend_lint.words import words


def sizes_from(entries: Iterable[str], where: str) -> tuple[Size, ...]:
    sizes: Sizes = {}
    for entry in entries:
        if (size := parse_size(entry)) is None:
            raise UsageError(
                words(
                    "`{entry}` in {where} is no size; write a name with `=4096` or `<=8192`", entry=entry, where=where
                )
            )
        if (narrowed := with_size(sizes, size)) is None:
            raise UsageError(words("no number meets all that {where} states of `{name}`", where=where, name=size.name))
        sizes = narrowed
    return tuple(sizes.values())


def sizes_in_table(table: dict[str, Any]) -> tuple[Size, ...]:
    """`hidden = 4096`, `head_dim = "<=256"` or `n = ">=1, <=8192"`."""
    parts = ((name, each.strip()) for name, value in table.items() for each in str(value).split(","))
    return sizes_from((f"{name}{'=' * each[:1].isdigit()}{each}" for name, each in parts), "`sizes`")


def dtype_from(entry: str) -> tuple[str, DType]:
    name, equals, written = (each.strip() for each in entry.partition("="))
    spelling = written.lower().lstrip("*").removeprefix("tl.").removeprefix("torch.")
    if not equals or not name.isidentifier():
        raise UsageError(words("`{entry}` in --dtype needs a name and a dtype, as in `x_ptr=bf16`", entry=entry))
    spellings = {**BY_ANY_NAME, **{in_signature(each): each for each in BY_ANY_NAME.values()}}
    if spelling not in spellings:
        raise UsageError(suggesting(words("unknown dtype `{name}`", name=written), nearest(spelling, spellings)))
    return name, spellings[spelling]


def program_at(root: str, written: str) -> str | None:
    """A path is relative to the config, and a bare name is sought in `PATH`."""
    path = os.path.expanduser(written.replace("\\", "/"))
    return os.path.join(root, path) if "/" in path else path or None
