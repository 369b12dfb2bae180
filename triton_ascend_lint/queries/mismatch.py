"""Compare what a launch passes with the parameters of its kernel."""

from __future__ import annotations

import ast
from typing import NamedTuple

from triton_ascend_lint.signature.launch import Launch
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target.api import is_option


class Mismatch(NamedTuple):
    #: The parameters that get no value.
    missing: list[str]
    #: The keywords that name no parameter, each with the place where it is written; None for one in a decorator.
    unknown: dict[str, Site | None]
    #: The parameters that get two values, each with what gives the second.
    doubled: dict[str, str]
    #: How many positional arguments are left over.
    surplus: int
    #: The keywords that are meant for the compiler, likewise.
    options: dict[str, Site | None]
    #: Where each parameter is declared.
    declared: dict[str, Site]


def mismatch_of(launch: Launch) -> Mismatch | None:
    """Only what is certain: whatever a `*`, a `**` or an unknown decorator may mend is left out."""
    tuning, written = launch.tuning, launch.written
    if tuning.foreign or None in launch.declared:
        return None
    names, keywords, configs = launch.parameters, written.keyword_sites, [each.by_name() for each in tuning.configs]
    positional = names[: written.positional]
    tuned = dict.fromkeys(name for config in configs for name in config)
    seconds = {
        "`heuristics`": [name for name in positional if name in tuning.heuristics],
        "`autotune`": [name for name in (*positional, *keywords) if name in tuned and name in names],
        "a keyword": [name for name in positional if name in keywords],
    }
    # A pruning function that tal cannot read may turn keys of its own into the kernel's.
    is_rewritten = tuning.pruned and any(name not in names and not is_option(name) for name in tuned)
    supplied = (*(() if is_rewritten else tuned), *tuning.heuristics)
    named: dict[str, Site | None] = {**dict.fromkeys(supplied), **keywords}
    missing = []
    if written.is_whole and not (tuning.opaque or is_rewritten):
        always = {name for name in tuned if tuning.pruned or all(name in config for config in configs)}
        given = {*positional, *written.keywords, *always, *tuning.heuristics}
        missing = [each.name for each in launch.declared if each and not each.has_default and each.name not in given]
    found = Mismatch(
        missing,
        {name: site for name, site in named.items() if name not in names and not is_option(name)},
        {name: second for second, doubled in seconds.items() for name in doubled},
        max(written.positional - len(names), 0),
        # The configs of a GPU may stand in one list with those for Ascend.
        {
            name: site
            for name, site in named.items()
            if name not in names and is_option(name) and (site or all(name in each for each in configs))
        },
        {each.name: each.site for each in launch.declared if each},
    )
    return found if any(found[:-1]) else None


def survives_unknown_option(launch: Launch, module: Module) -> bool:
    """Whether a `try` in its own function catches the `KeyError`, and does not raise again."""
    line = launch.site.line
    around = (each for each in module.chain_at(line) if isinstance(each, ast.Try))
    trying = (each for each in around if launch.function.line <= each.lineno and line < _first_handler(each))
    return any(map(_swallows_key_error, (handler for each in trying for handler in each.handlers)))


def _first_handler(statement: ast.Try) -> int:
    return min((each.lineno for each in statement.handlers), default=0)


def _swallows_key_error(handler: ast.ExceptHandler) -> bool:
    caught = set(map(walk.last_name, getattr(handler.type, "elts", [handler.type])))
    catches = handler.type is None or not caught.isdisjoint(("KeyError", "LookupError", "Exception", "BaseException"))
    return catches and not any(isinstance(each, ast.Raise) for each in walk.statements(handler.body))
