"""The code of a kernel that its launches do not take, and that a fix must not break either.

A trace folds each test that its launch decides. But the compiler compiles both sides of a run-time test, and another
caller may pass another flag. So the kernel is interpreted again with those arguments left *open*. Code that is still
not reached, such as that behind a test of a dtype or a global, is *unseen*.
"""

from __future__ import annotations

import ast
import copy
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from triton_ascend_lint.kernel.analysis import Kernel
from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.signature.launch import Launch, Passed
from triton_ascend_lint.signature.values import NONE, Either, HostValue, Opaque, Tensor
from triton_ascend_lint.symbolic.conditions import opaque
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.source import Span

#: How many times a branch that was opened is searched for folded tests of its own.
_DEPTH = 4


def with_every_branch(kernel: Kernel, file: CheckedFile) -> Kernel:
    """With its open traces after its own."""
    return kernel._replace(traces=[*kernel.traces, *_open_traces(file, kernel)])


def only_open(kernel: Kernel) -> Kernel:
    """Without the traces that its open ones stand for."""
    return kernel._replace(traces=[each for each in kernel.traces if each.names or not folded(each)])


def view_of(file: CheckedFile, kernels: Iterable[Kernel]) -> CheckedFile:
    """The file as rules would see it with only these kernels."""
    view = copy.copy(file)
    for cached in ("_answers", "gaps"):
        vars(view).pop(cached, None)
    view.kernels = list(kernels)
    view.traces = [trace for each in view.kernels for trace in each.traces]
    return view


def _open_traces(file: CheckedFile, kernel: Kernel) -> list[Trace]:
    done: dict[Launch | None, list[Trace]] = {}
    opened: dict[Launch | None, list[Trace]] = {}
    for trace in (each for each in kernel.traces if folded(each)):
        launch, traces = trace.launch, [trace]
        for _ in range(_DEPTH):
            wider = launch and _opened(launch, {name for each in traces for name in _deciding(each)})
            if wider == launch and launch in done:
                break
            if (launch := wider) not in done:
                done[launch] = file.interpret_again(kernel, launch)
            traces = done[launch]
        opened[launch] = done[launch]
    return [trace for each in opened.values() for trace in each]


@remembered
def folded(trace: Trace) -> list[Op]:
    """The tests that were decided, and the loops that were found to be empty."""
    ops = [op for op in trace.ops if op.name in ("branch", "loop")]
    entered = {loop for op in trace.ops for loop in op.loops} if ops else set()
    return [
        op
        for op in ops
        if (op not in entered if op.name == "loop" else op.facts.decide(op.operand.as_cond()) is not None)
    ]


def _deciding(trace: Trace) -> set[str]:
    """A parameter that sizes a tile or names a dtype stays as it is: little could be judged without it."""
    sizes = (op.args[name] for op in trace.ops if (name := OPERATIONS[op.name].sized_by) and name in op.args)
    tested = _parameters_behind(each for op in folded(trace) for each in op.inputs) - _parameters_behind(sizes)
    return {name for name in tested if trace.parameters[name].result.denotes is None}


def _parameters_behind(values: Iterable[Value]) -> set[str]:
    pending = list({part.op: None for each in values for part in each.parts if part.op})
    seen = set(pending)
    for op in pending:
        fresh = {each.op for each in op.inputs if each.op and not each.is_tensor} - seen if op.name != "load" else set()
        seen |= fresh
        pending += fresh
    return {op.label for op in seen if op.name == "param"}


def _opened(launch: Launch, names: set[str]) -> Launch:
    def unknown(name: str, value: HostValue) -> HostValue:
        key = ("open", launch.kernel, name)
        if isinstance(value, Tensor):
            return Either(opaque(key), value, NONE, 2)
        return value if isinstance(value, Either) else Opaque(key, name)

    passed = (
        (name, Passed(unknown(name, each.value), each.site) if name in names else each) for name, each in launch.passed
    )
    return replace(launch, passed=tuple(passed))


def reaches_unseen_code(before: Kernel, after: Kernel, edited: Iterable[Span]) -> bool:
    """Whether edits at these places may matter to code that no trace reaches. Both kernels have their open traces."""
    recorded = [each for each in before.traces if each.names]
    if not recorded or not all(map(folded, before.traces)):
        return False
    source, body = before.function.module.source, before.function.body
    local = {*before.function.parameters, *walk.assigned_names(body)}
    seen = {each.site.span for trace in recorded for each in trace.names if each.function == before.name}
    undecided = {op.node for trace in recorded for op in {*trace.find("branch")} - {*folded(trace)}}
    touched, read, unseen, maybe_none = _retyped(before, after), set[str](), set[str](), set[str]()
    for statement in walk.statements(body):
        nodes = [node for each in _own_expressions(statement) for node in ast.walk(each)]
        names = [each for each in nodes if isinstance(each, ast.Name) and each.id in local]
        assigned = {name.id for each in walk.targets(statement) for name in walk.target_names(each)}
        missed = {each.id for each in names if source.span(each) not in seen}
        unseen |= missed
        # A mask that is None takes no `other=`.
        is_partial = missed or any(isinstance(each, ast.IfExp) and each.test not in undecided for each in nodes)
        gives_none = is_partial and any(map(_is_none, _outcomes(statement, nodes)))
        maybe_none |= assigned if gives_none else set()
        if any(source.span(each).contains(span) for each in _own_expressions(statement) for span in edited):
            if gives_none:
                return True
            touched |= assigned
            read |= {each.id for each in names}
    return bool(touched & unseen or read & maybe_none)


def _own_expressions(statement: ast.stmt) -> list[ast.expr]:
    return [each for each in ast.iter_child_nodes(statement) if isinstance(each, ast.expr)]


def _outcomes(statement: ast.stmt, nodes: list[ast.AST]) -> Iterator[object]:
    yield getattr(statement, "value", None)
    yield from (arm for each in nodes if isinstance(each, ast.IfExp) for arm in (each.body, each.orelse))


def _is_none(node: object) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _retyped(before: Kernel, after: Kernel) -> set[str]:
    """The variables that some assignment gives another dtype."""

    def assignments(kernel: Kernel) -> list[tuple[str, object]]:
        named = (each for trace in kernel.traces for each in trace.names if each.is_assignment)
        return [(each.name, each.value.types.possible) for each in named if each.function == kernel.name]

    old, new = Counter(assignments(before)), Counter(assignments(after))
    return {name for name, _ in (old - new) + (new - old)}
