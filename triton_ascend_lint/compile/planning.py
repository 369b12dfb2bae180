"""Decide what to compile for each kernel of a file."""

from __future__ import annotations

import json
from collections.abc import Mapping

from triton_ascend_lint import budget
from triton_ascend_lint.compile.guessing import STYLES
from triton_ascend_lint.compile.lifting import Lifter, UnliftableError
from triton_ascend_lint.compile.request import Attempt, Case, Plan
from triton_ascend_lint.compile.specialising import Specialiser
from triton_ascend_lint.errors import message_in
from triton_ascend_lint.kernel.analysis import Kernel
from triton_ascend_lint.kernel.trace import Trace
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.signature.globals import Globals
from triton_ascend_lint.words import words


def plans_of(file: CheckedFile, forced: Mapping[str, int]) -> tuple[Plan, ...]:
    """A file that could not be read gives one plan, which is skipped."""
    if file.around is None:
        return tuple(_empty("", file.path, each.span.line, each.message) for each in file.unreadable)
    return tuple(_plan(each, file.around, forced) for each in file.kernels if each.traces and not each.is_helper)


def _empty(kernel: str, path: str, line: int, skipped: str = "") -> Plan:
    return Plan(kernel=kernel, path=path, line=line, functions=[], cases=[], stepped=[], whole=[], skipped=skipped)


def _plan(kernel: Kernel, around: Globals, forced: Mapping[str, int]) -> Plan:
    plan, lifter = _empty(kernel.name, kernel.site.path, kernel.site.line), Lifter(around, kernel.function)
    cases: dict[str, Case] = {}
    try:
        for trace in _telling(kernel.traces):
            kernel.ledger.refill()
            with budget.Ledger():
                specialiser = Specialiser(trace, around, lifter, forced)
                for config in range(len(trace.tuning.configs)) or [None]:
                    tuned = [] if config is None else list(trace.tuning.configs[config].by_name())
                    _add_case(cases, specialiser, config, tuned)
            for name in specialiser.roles.tile_ranks:
                if name not in plan["stepped"] + plan["whole"]:
                    (plan["stepped"] if specialiser.roles.is_stepped(name) else plan["whole"]).append(name)
        plan["functions"], plan["cases"] = lifter.functions, list(cases.values())
    except UnliftableError as error:
        plan["skipped"] = message_in(error)
    except budget.ExhaustedError:
        plan["skipped"] = words("it is past the budget for analysing one kernel")
    return plan


def _telling(traces: list[Trace]) -> list[Trace]:
    """The project's own launches; else those of its tests; else the trace for any caller."""
    launched = {each.launch: each for each in traces if each.launch}
    return [trace for launch, trace in launched.items() if not launch.incidental] or [*launched.values()] or traces[:1]


def _add_case(cases: dict[str, Case], specialiser: Specialiser, config: int | None, tuned: list[str]) -> None:
    first = specialiser.attempt(STYLES[0], config)
    # Launches that compile alike are one case, which rests on as few guesses as any of them.
    if (known := cases.get(_key(first))) and len(known["attempts"][0]["guessed"]) <= len(first["guessed"]):
        return
    others = [specialiser.attempt(each, config) for each in STYLES[1:]] if first["guessed"] else []
    attempts: dict[str, Attempt] = {}
    for each in (first, *others):
        attempts.setdefault(_key(each), each)
    cases[_key(first)] = Case(attempts=list(attempts.values()), tuned=tuned)


def _key(attempt: Attempt) -> str:
    return json.dumps([attempt["signature"], attempt["constants"], attempt["options"], attempt["globals"]])
