"""What each release has: names and their parameters, the dtypes of its math functions, and its launch options.

A table's `modules` map each name to its parameters, or to null for what is not a plain function. The table of 3.2.0
was listed at run time, since that release replaces Triton's functions as it is imported.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from triton_ascend_lint.target.dtypes import BY_TL_NAME
from triton_ascend_lint.target.release import RELEASES, Release

LANGUAGE = "triton.language"
METHODS = "tensor methods"
_EXTRA = f"{LANGUAGE}.extra"
EXTENSION = f"{_EXTRA}.cann.extension"
_BACK_ENDS = ("ascend", "cann")
_SUBMODULES = ("core", "random", "semantic", "standard")

_GUIDE_REFUSES_BF16 = frozenset({"acos", "asin", "sinh", "cosh", "acosh", "asinh", "atanh", "atan2", "hypot"})
#: Launch options of GPU back ends, which no release has.
GPU_OPTIONS = frozenset({"waves_per_eu", "maxnreg", "kpack", "matrix_instr_nonkdim", "launch_pdl"})


class Table(NamedTuple):
    modules: dict[str, dict[str, list[str] | None]]
    #: The dtypes that a function insists on, by its dotted name.
    dtypes: dict[str, list[str]]
    #: The methods that are themselves written in Triton.
    jit_methods: list[str]
    options: list[str]
    #: The parameters of `triton.Config`.
    config: list[str]


@cache
def table_of(release: str) -> Table:
    with open(os.path.join(os.path.dirname(__file__), "tables", f"{release}.json"), encoding="utf-8") as file:
        return Table(**json.load(file))


@cache
def tables() -> dict[str, dict[str, dict[str, list[str] | None]]]:
    return {each.name: table_of(each.name).modules for each in RELEASES.values()}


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
    modules, parts = tables()[release.name], dotted.split(".")
    for length in range(3, len(parts) + 1):
        module, name = ".".join(parts[: length - 1]), parts[length - 1]
        prefix = f"{module}.{name}"
        if module == _EXTRA:
            is_there = any(each.startswith(prefix + ".") for each in modules)
            # Only a table that was listed at run time shows all that `extra` holds.
            is_known = name in _BACK_ENDS or (release.was_run and name != "libdevice")
            if is_known and not is_there:
                return prefix
        elif module in modules and name not in modules[module] and name not in _SUBMODULES and name[:1] != "_":
            return prefix
    return None


def is_generic_libdevice(dotted: str) -> bool:
    return f"{dotted}.".startswith(f"{_EXTRA}.libdevice.")


def names_dtype(dotted: str) -> bool:
    return dotted.rpartition(".")[2] in BY_TL_NAME


def is_stub(dotted: str, release: Release) -> bool:
    """Whether a function can be imported but does nothing, as those of the generic libdevice do in 3.2.0."""
    return release.stub_libdevice and dotted.rpartition(".")[0] == f"{_EXTRA}.libdevice"


def module_names(release: Release) -> list[str]:
    """The modules that hold a release's API, and the packages of its back end. The most specific come first."""
    modules = [each for each in tables()[release.name] if each != METHODS]
    packages = {each.rpartition(".")[0] for each in modules if each.startswith(_EXTRA)}
    return [*reversed(modules), *packages]


def has_name(dotted: str, release: Release) -> bool:
    """Whether the tables show that a release has a name or a module."""
    modules, (module, _, name) = tables()[release.name], dotted.rpartition(".")
    return dotted in modules or name in modules.get(module, ())


def homes(dotted: str, release: Release) -> list[str]:
    """The dotted names under which a release keeps a function or a libdevice module, the closest first."""
    module, _, name = dotted.rpartition(".")
    modules = [each for each in tables()[release.name] if each != METHODS]
    if name == "libdevice":
        return [each for each in modules if each.endswith(".libdevice")]
    is_math = module.endswith((".libdevice", ".math"))
    modules.sort(key=lambda each: is_math and not each.endswith(".libdevice"))
    return [f"{each}.{name}" for each in modules if tables()[release.name][each].get(name) is not None]


def keywords_of(called_as: str, release: Release) -> list[str] | None:
    """The parameters of a function, such as `triton.language.sum`, or of a method, such as `.to`."""
    module, _, name = called_as.rpartition(".")
    modules = tables()[release.name]
    # A method forwards its arguments to the function of the same name, which an extension may have replaced.
    owners = (module,) if module else (METHODS,) if name == "to" else (LANGUAGE, EXTENSION)
    lists = [found for each in owners if (found := modules.get(each, {}).get(name)) is not None]
    listed = [each for found in lists for each in found] if lists else None
    return None if listed is None or any(each.startswith("**") for each in listed) else listed


@cache
def lacks_keyword(called_as: str, keyword: str, release: Release) -> bool:
    """Whether a release has the function, but not this parameter of it."""
    listed = keywords_of(called_as, release)
    return listed is not None and keyword not in listed and not keyword.startswith("_")


@cache
def is_method(name: str) -> bool:
    """Whether tensors may have this method in some release. Extensions add theirs when they are imported."""
    return any(name in names for modules in tables().values() for names in modules.values())


def is_broken_method(name: str, release: Release) -> bool:
    return not release.jit_methods and name in table_of(release.name).jit_methods


def accepted_dtypes(called_as: str, release: Release) -> list[str] | None:
    """None when the function or method does not check."""
    return table_of(release.name).dtypes.get(LANGUAGE + called_as if called_as[:1] == "." else called_as)


def has_option(keyword: str, release: Release) -> bool:
    return keyword in table_of(release.name).options


def config_parameters(release: Release) -> list[str]:
    return table_of(release.name).config


def is_option(keyword: str) -> bool:
    """Whether it is meant for the compiler rather than for the kernel."""
    return keyword in GPU_OPTIONS or any(has_option(keyword, each) for each in RELEASES.values())


def refusing_bf16(called_as: str, releases: Iterable[Release]) -> list[str]:
    """Who says that a libdevice function refuses bf16: "the guide", and the names of releases."""
    module, _, name = called_as.rpartition(".")
    is_libdevice = module.endswith("libdevice")
    found = ["the guide"] if is_libdevice and name in _GUIDE_REFUSES_BF16 else []
    for release in releases:
        applies = is_libdevice or (module == f"{LANGUAGE}.math" and release.math_holds_libdevice)
        if applies and name in release.libdevice_refuses_bf16.split() and not missing_part(called_as, release):
            found.append(release.name)
    return found
