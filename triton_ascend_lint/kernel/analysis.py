"""Run every kernel of a file, for each launch that differs and each release that differs."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from typing import NamedTuple

from triton_ascend_lint import budget
from triton_ascend_lint.kernel.entry import Declared, Entry
from triton_ascend_lint.kernel.interpreter import Interpreter, ObservedInterpreter
from triton_ascend_lint.kernel.machine import GaveUpError, Machine
from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.kernel.trace import Trace
from triton_ascend_lint.kernel.usage import Usage, usage_of
from triton_ascend_lint.kernel.values import unknown_value
from triton_ascend_lint.signature.globals import Globals, JitFunction
from triton_ascend_lint.signature.launch import Launch
from triton_ascend_lint.signature.values import External, HostValue, Int, KernelRef, Opaque, alternatives
from triton_ascend_lint.signature.variety import outline, varied
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target.release import Release
from triton_ascend_lint.target.ub_costs import RETILING_OPTIONS
from triton_ascend_lint.words import words


class Kernel(NamedTuple):
    """One kernel or helper of a file."""

    function: JitFunction
    #: Every launch that was found, also those too alike to get a trace of their own.
    launches: list[Launch]
    traces: list[Trace]
    ledger: budget.Ledger
    #: Whether it is never launched, and returns a value or is called.
    is_helper: bool

    @property
    def name(self) -> str:
        return self.function.name

    @property
    def site(self) -> Site:
        """Its name, in its `def`."""
        return self.function.module.name_site(self.function.node)

    @property
    def cuts(self) -> list[budget.Budget]:
        return sorted(self.ledger.cuts)


class Analysis:
    """`complete` is given each trace as it ends. `record` is "names" or "expressions" to keep their values."""

    def __init__(
        self, around: Globals, releases: tuple[Release, ...], complete: Callable[[Trace], None], record: str = ""
    ) -> None:
        self._around, self._releases, self._complete, self._record = around, releases, complete, record
        self._usages: dict[JitFunction, Usage] = {}
        #: The functions that some kernel or helper calls.
        self._helpers: set[KernelRef] = set()
        self._steps = 0

    def run(self, kernels: Mapping[JitFunction, Declared]) -> list[Kernel]:
        """A helper is analysed where it is called, and by itself only if nothing in its file calls it."""
        ledgers = {kernel: budget.Ledger(budget.QUERIES) for kernel in kernels}
        for kernel in kernels:
            with ledgers[kernel]:
                self._usage(kernel)
        return [self._analysed(kernel, declared, ledgers[kernel]) for kernel, declared in kernels.items()]

    def _analysed(self, kernel: JitFunction, declared: Declared, ledger: budget.Ledger) -> Kernel:
        traces: list[Trace] = []
        self._steps = 0
        with ledger:
            launches, complete = ([], False) if self._usage(kernel).returns_value else self._around.launches(kernel.ref)
            budget.repeat(cut for each in launches for cut in each.cuts)
            contexts: list[Launch | None] = [*varied(launches, _features, budget.LAUNCHES)]
            if not complete and (kernel.ref not in self._helpers or declared):
                contexts.append(None)
            for launch in contexts:
                traces += self._traces(kernel, launch, declared, ledger)
            is_helper = not launches and (
                self._usage(kernel).returns_value or kernel.ref in self._helpers or self._around.is_called(kernel.ref)
            )
        for trace in traces:
            trace.is_of_helper = is_helper
        return Kernel(kernel, launches, traces, ledger, is_helper)

    def of_foreign(self, launch: Launch) -> list[Trace]:
        """The traces of a kernel from another file. Its own file reports its cuts."""
        self._steps = 0
        with budget.Ledger(passes_on=set()):
            return self._traces(self._around.function(launch.kernel), launch, {}, budget.Ledger())

    def again(self, kernel: Kernel, launch: Launch | None, declared: Declared) -> list[Trace]:
        """More traces of a kernel, for the trial of a fix. Their cuts are not reported."""
        self._steps = 0
        with budget.Ledger(passes_on=set()):
            traces = self._traces(kernel.function, launch, declared, kernel.ledger)
        for trace in traces:
            trace.is_of_helper = kernel.is_helper
        return traces

    def _traces(
        self, kernel: JitFunction, launch: Launch | None, declared: Declared, ledger: budget.Ledger
    ) -> list[Trace]:
        tuning, remaining = launch.tuning if launch else self._around.tuning(kernel.ref), self._releases
        traces = []
        while remaining and budget.ALL_STEPS.allows(self._steps):
            traces.append(trace := Trace(kernel, launch, tuning, remaining, ledger))
            self._interpret(trace, declared)
            remaining = tuple(each for each in remaining if each not in trace.releases)
        return traces

    def _usage(self, kernel: JitFunction) -> Usage:
        if kernel not in self._usages:
            self._usages[kernel] = Usage()  # What a recursive call sees.
            resolved: dict[tuple[str, str], str | tuple[ast.FunctionDef, Usage]] = {}

            def resolve(callee: ast.expr) -> str | tuple[ast.FunctionDef, Usage]:
                key = (walk.last_name(getattr(callee, "value", None)), walk.last_name(callee))
                if key not in resolved:
                    resolved[key] = self._callee(kernel, self._global(kernel, callee))
                return resolved[key]

            try:
                self._usages[kernel] = usage_of(kernel.node, resolve)
            except RecursionError:
                budget.NESTING.cut()
        return self._usages[kernel]

    def _global(self, kernel: JitFunction, node: ast.expr) -> HostValue:
        if isinstance(node, ast.Attribute):
            return self._around.attribute(self._global(kernel, node.value), node.attr)
        return (self._around.read(kernel.ref, node.id) if isinstance(node, ast.Name) else None) or Opaque(None)

    def _callee(self, caller: JitFunction, value: HostValue) -> str | tuple[ast.FunctionDef, Usage]:
        helpers = [each for each in alternatives(value) if isinstance(each, KernelRef)]
        self._helpers.update(each for each in helpers if each != caller.ref)
        if helpers:
            helper = self._around.function(helpers[0])
            return helper.node, self._usage(helper)
        names = (each.name for each in alternatives(value) if isinstance(each, External))
        return next(names, "").rpartition(".")[2]

    def _interpret(self, trace: Trace, declared: Declared) -> None:
        entry = Entry(trace, self._usage(trace.kernel), declared)
        m = Machine(trace, self._around, entry.facts, bool(self._record))
        trace.declared = frozenset(declared)
        try:
            for arg, _ in walk.parameters(trace.kernel.node.args):
                op = trace.parameters[arg.arg] = m.begin("param", arg, {}, arg.arg)
                m.frame.names[arg.arg] = m.finish(op, entry.parameter(arg))
                entry.tie_to_flag(arg.arg, op.result)
                m.note_name(arg.arg, arg, op.result, is_assignment=False)
            (ObservedInterpreter if self._record == "expressions" else Interpreter)(m).run(trace.kernel.body)
        except (GaveUpError, RecursionError) as error:
            trace.gave_up = error.args[0] if isinstance(error, GaveUpError) else words("its code is nested too deeply")
            for op in (each for each in trace.ops if not hasattr(each, "result")):
                op.name, op.kinds, op.result = (
                    "unknown",
                    OPERATIONS["unknown"].kinds,
                    unknown_value(words("analysis stopped")),
                )
        self._steps += m.steps
        with suppress(budget.ExhaustedError):
            self._complete(trace)


def _features(launch: Launch) -> frozenset[Hashable]:
    """What can make a kernel's trace differ from one launch to the next."""
    features: set[Hashable] = set()
    for parameter in filter(None, launch.declared):
        value = launch.arguments[parameter.name].value if parameter.name in launch.arguments else None
        if value and (parameter.is_constexpr or not isinstance(value, Int) or value.expr.constant is not None):
            features.add((parameter.name, outline(value, launch.facts)))
    features.update((name, launch.constant(name)) for name in RETILING_OPTIONS if name in launch.arguments)
    features.add(("grid", *(each.constant for each in launch.grid or ())))
    return frozenset(features)
