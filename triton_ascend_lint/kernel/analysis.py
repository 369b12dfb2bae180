"""Run every kernel of a file, for each launch that differs and each release that differs."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterator

from triton_ascend_lint.host import values as host
from triton_ascend_lint.host.launch import Launch
from triton_ascend_lint.host.search import LaunchSearch
from triton_ascend_lint.host.variety import outline, varied
from triton_ascend_lint.kernel.entry import Declared, Entry
from triton_ascend_lint.kernel.interpreter import Interpreter
from triton_ascend_lint.kernel.machine import GaveUpError, Machine
from triton_ascend_lint.kernel.trace import Trace
from triton_ascend_lint.kernel.usage import Usage, is_constexpr, usage_of
from triton_ascend_lint.kernel.values import unknown_value
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.target.platforms import Release

_FEW_LAUNCHES = 6


class Analysis:
    def __init__(self, search: LaunchSearch, releases: tuple[Release, ...], record_names: bool = False) -> None:
        self._search = search
        self._releases = releases
        self._record_names = record_names
        self._usages: dict[ast.FunctionDef, Usage] = {}
        #: The functions that some kernel or helper calls.
        self._helpers: set[ast.FunctionDef] = set()
        #: Every launch that was found of each kernel, not only those that differ.
        self.launches: dict[ast.FunctionDef, list[Launch]] = {}

    def traces(self, kernels: list[host.Kernel], declared: Callable[[host.Kernel], Declared]) -> list[Trace]:
        """A helper is analysed where it is called, and by itself only if nothing in its file calls it."""
        for kernel in kernels:
            self._usage(kernel)
        traces: list[Trace] = []
        for kernel in kernels:
            is_helper = kernel.node in self._helpers
            launches, complete = ([], False) if self._usage(kernel).returns_value else self._search.of(kernel)
            self.launches[kernel.node] = launches
            contexts: list[Launch | None] = [*varied(launches, _features, _FEW_LAUNCHES)]
            if not complete and (not is_helper or declared(kernel)):
                contexts.append(None)
            for launch in contexts:
                traces += self._for_each_release(kernel, launch, declared(kernel))
        return traces

    def _usage(self, kernel: host.Kernel) -> Usage:
        if kernel.node not in self._usages:
            self._usages[kernel.node] = Usage()  # What a recursive call sees.
            frame = kernel.scope.program.frame_at(kernel.scope)
            resolved: dict[tuple[str, str], str | tuple[ast.FunctionDef, Usage]] = {}

            def resolve(callee: ast.expr) -> str | tuple[ast.FunctionDef, Usage]:
                key = (walk.last_name(getattr(callee, "value", None)), walk.last_name(callee))
                if key not in resolved:
                    resolved[key] = self._callee(kernel, frame.value(callee))
                return resolved[key]

            try:
                self._usages[kernel.node] = usage_of(kernel.node, resolve)
            except RecursionError:
                return self._usages[kernel.node]
        return self._usages[kernel.node]

    def _callee(self, caller: host.Kernel, value: host.HostValue) -> str | tuple[ast.FunctionDef, Usage]:
        helpers = host.kernels_in(value)
        self._helpers.update(each.node for each in helpers if each.node is not caller.node)
        if helpers:
            return helpers[0].node, self._usage(helpers[0])
        names = (each.name for each in host.alternatives(value) if isinstance(each, host.External))
        return next(names, "").rpartition(".")[2]

    def _for_each_release(self, kernel: host.Kernel, launch: Launch | None, declared: Declared) -> Iterator[Trace]:
        remaining = self._releases
        while remaining:
            trace, first = Trace(kernel, launch), remaining[0]
            features = self._run(trace, first, declared)
            trace.releases = tuple(r for r in remaining if all(getattr(r, f) == getattr(first, f) for f in features))
            remaining = tuple(each for each in remaining if each not in trace.releases)
            yield trace

    def _run(self, trace: Trace, release: Release, declared: Declared) -> set[str]:
        kernel = trace.kernel
        entry = Entry(kernel, trace.launch, self._usage(kernel), declared)
        m = Machine(trace, release, entry.facts, self._record_names)
        trace.declared = frozenset(declared)
        try:
            for arg, _ in walk.parameters(kernel.node.args):
                op = trace.parameters[arg.arg] = m.begin("param", arg, {})
                op.label = arg.arg
                m.frame.names[arg.arg] = m.finish(op, entry.parameter(arg))
                m.note_name(arg.arg, arg, op.result, is_assignment=False)
            Interpreter(m).run(kernel.scope.module.kernel_body(kernel.node))
        except (GaveUpError, RecursionError) as error:
            trace.gave_up = str(error) if isinstance(error, GaveUpError) else "its code is nested too deeply"
            for op in (each for each in trace.ops if not hasattr(each, "result")):
                op.name, op.result = "unknown", unknown_value("analysis stopped")
        return m.features_used


def _features(launch: Launch) -> frozenset[Hashable]:
    """What can make a kernel's trace differ from one launch to the next."""
    features: set[Hashable] = set()
    for arg, _ in walk.parameters(launch.kernel.node.args):
        passed = launch.arguments.get(arg.arg)
        if passed and (
            is_constexpr(arg) or not isinstance(passed.value, host.Int) or passed.value.expr.constant is not None
        ):
            features.add((arg.arg, outline(passed.value, launch.facts)))
    features.add(("grid", *(each.constant for each in launch.grid or ())))
    return frozenset(features)
