"""The names and parameters of the `tl` API in each release.

`api.json` maps release, module and name to the parameter list, or to null for what is not a plain function.
3.2.0 was listed at run time. The others were read from source, so they lack submodules such as `tl.core`.
"""

from __future__ import annotations

import json
import os
from functools import cache

LANGUAGE = "triton.language"
METHODS = "tensor methods"

Modules = dict[str, dict[str, list[str] | None]]


@cache
def tables() -> dict[str, Modules]:
    with open(os.path.join(os.path.dirname(__file__), "api.json"), encoding="utf-8") as file:
        loaded: dict[str, Modules] = json.load(file)
    return loaded


@cache
def parameters(function: str) -> tuple[str, ...]:
    """The longest parameter list that any release gives a function, preferring `tl` itself to its extensions."""
    for only_language in (True, False):
        found = [
            names.get(function) or []
            for modules in tables().values()
            for module, names in modules.items()
            if module == LANGUAGE or not (only_language or module == METHODS)
        ]
        if longest := max(reversed(found), key=len):
            return tuple(longest)
    return ()
