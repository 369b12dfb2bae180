"""The names and parameters of the `tl` API in each release.

`api.json` maps release, module and name to the parameter list, or to null for what is not a plain function.
3.2.0 was listed at run time. The others were read from source, so they lack submodules such as `tl.core`.
The Ascend back end adds `tl.math.tanh` when it is imported.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from functools import cache

from triton_ascend_lint.target.platforms import COMPILED_RELEASE, Release

LANGUAGE = "triton.language"
METHODS = "tensor methods"
_EXTRA = f"{LANGUAGE}.extra"
_BACK_ENDS = ("ascend", "cann")
_SUBMODULES = ("core", "random", "semantic", "standard")

_GUIDE_REFUSES_BF16 = frozenset({"acos", "asin", "sinh", "cosh", "acosh", "asinh", "atanh", "atan2", "hypot"})
_REFUSES_BF16 = {
    "3.2.0": frozenset(
        {"asin", "atan", "tan", "tanh", "log1p", "log10", "erfinv", "gamma", "lgamma", "cyl_bessel_i0", "ilogb"}
        | {"relu", "reciprocal", "round", "trunc", "nearbyint", "signbit", "copysign", "ldexp"}
    ),
    # Only on the SIMT path of 910_95.
    "3.2.1": _GUIDE_REFUSES_BF16 - {"asin"} | {"expm1", "cyl_bessel_i0"},
}
MAY_REFUSE_BF16 = _GUIDE_REFUSES_BF16.union(*_REFUSES_BF16.values())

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


@cache
def missing_part(dotted: str, release: Release) -> str | None:
    """The shortest prefix of a dotted name that a release lacks. None if it has the name, or that is not known."""
    modules, parts = tables()[release.api], dotted.split(".")
    for length in range(3, len(parts) + 1):
        module, name = ".".join(parts[: length - 1]), parts[length - 1]
        prefix = f"{module}.{name}"
        if module == _EXTRA:
            is_there = any(each.startswith(prefix + ".") for each in modules)
            is_known = name in _BACK_ENDS or (release == COMPILED_RELEASE and name != "libdevice")
            if is_known and not is_there:
                return prefix
        elif module.endswith(".libdevice") and release.growing_libdevice:
            return None
        elif module in modules and name not in modules[module] and name not in _SUBMODULES and name[:1] != "_":
            return prefix
    return None


def is_stub(dotted: str, release: Release) -> bool:
    """Whether a function can be imported but does nothing, as those of the generic libdevice do in 3.2.0."""
    return release == COMPILED_RELEASE and dotted.rpartition(".")[0] == f"{_EXTRA}.libdevice"


def module_names(release: Release) -> list[str]:
    """The modules that hold a release's API, and the packages of its back end. The most specific come first."""
    modules = [each for each in tables()[release.api] if each != METHODS]
    packages = {each.rpartition(".")[0] for each in modules if each.startswith(_EXTRA)}
    return [*reversed(modules), *packages]


def has(dotted: str, release: Release) -> bool:
    """Whether the tables show that a release has a name or a module."""
    modules, (module, _, name) = tables()[release.api], dotted.rpartition(".")
    return dotted in modules or name in modules.get(module, ())


def homes(dotted: str, release: Release) -> list[str]:
    """The dotted names under which a release keeps a function or a libdevice module, the closest first."""
    module, _, name = dotted.rpartition(".")
    modules = [each for each in tables()[release.api] if each != METHODS]
    if name == "libdevice":
        return [each for each in modules if each.endswith(".libdevice")]
    is_math = module.endswith((".libdevice", ".math"))
    modules.sort(key=lambda each: is_math and not each.endswith(".libdevice"))
    return [f"{each}.{name}" for each in modules if tables()[release.api][each].get(name) is not None]


def keywords_of(called_as: str, release: Release) -> list[str] | None:
    """The parameters of a function, such as `triton.language.sum`, or of a method, such as `.to`."""
    module, _, name = called_as.rpartition(".")
    modules = tables()[release.api]
    # A method forwards its arguments to the function of the same name, which an extension may have replaced.
    owners = (module,) if module else (METHODS,) if name == "to" else (LANGUAGE, f"{_EXTRA}.cann.extension")
    lists = [found for each in owners if (found := modules.get(each, {}).get(name)) is not None]
    listed = [each for found in lists for each in found] if lists else None
    if listed is None or any(each.startswith("**") for each in listed):
        return None
    return [each for each in listed if each != "care_padding" or release.zero_padding]


@cache
def lacks_keyword(called_as: str, keyword: str, release: Release) -> bool:
    """Whether a release has the function, but not this parameter of it."""
    listed = keywords_of(called_as, release)
    return listed is not None and keyword not in listed and not keyword.startswith("_")


@cache
def is_method(name: str) -> bool:
    """Whether tensors may have this method in some release. Extensions add theirs when they are imported."""
    return any(name in names for modules in tables().values() for names in modules.values())


@cache
def broken_methods() -> tuple[str, ...]:
    """The functions that are themselves written in Triton. Their method forms, such as `x.sum(0)`, fail in 3.2.0."""
    return tuple(name for name, listed in tables()[COMPILED_RELEASE.api][METHODS].items() if listed == ["**kwargs"])


def refusing_bf16(called_as: str, releases: Iterable[Release]) -> list[str]:
    """Who says that a libdevice function refuses bf16: "the guide", and the names of releases."""
    module, _, name = called_as.rpartition(".")
    is_libdevice = module.endswith("libdevice")
    found = ["the guide"] if is_libdevice and name in _GUIDE_REFUSES_BF16 else []
    for release in releases:
        # In 3.2.0 `tl.math` lends its name to some of libdevice's functions.
        applies = is_libdevice or (module == f"{LANGUAGE}.math" and release == COMPILED_RELEASE)
        if applies and name in _REFUSES_BF16.get(release.api, ()) and not missing_part(called_as, release):
            found.append(release.name)
    return found
