"""Make the signature of one `kernel[grid](...)`."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable

from triton_ascend_lint import budget
from triton_ascend_lint.host.frame import Frame, Names, World
from triton_ascend_lint.host.objects import Arguments, Function, Kernel, Launcher, Partial, is_from_outside
from triton_ascend_lint.host.results import is_result
from triton_ascend_lint.signature.coerce import as_extents
from triton_ascend_lint.signature.launch import Launch, Parameter, Passed, Written
from triton_ascend_lint.signature.merge import under
from triton_ascend_lint.signature.values import Either, HostValue, named_table
from triton_ascend_lint.symbolic.arithmetic import select
from triton_ascend_lint.symbolic.expr import ONE, Expr
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import bind_arguments
from triton_ascend_lint.syntax.site import site_of
from triton_ascend_lint.target.guesses import TEST_FUNCTION


def defaults_of(world: World, kernel: Kernel) -> Names:
    frame = world.frame_at(kernel.scope, kernel.node.lineno)
    return {arg.arg: frame.value(default) for arg, default in walk.parameters(kernel.node.args) if default}


def signature_of(
    frame: Frame,
    launcher: Launcher,
    written: Arguments,
    node: ast.Call,
    call: Callable[[HostValue, HostValue], HostValue],
) -> Launch:
    """`call` calls a grid or heuristic function with its one argument."""
    kernel, world = launcher.kernel, frame.world
    tuning, heuristics = world.tuning(kernel)
    supplied = tuning.constants()
    if written.all_positional and written.all_keywords and not tuning.opaque:
        supplied = {**defaults_of(world, kernel), **supplied}
    arguments = {name: Passed(value) for name, value in supplied.items()}
    for name, each in bind_arguments(kernel.node.args, written.positional, written.keywords).items():
        arguments[name] = Passed(under(each.value, frame.facts), each.site)
        arguments[name].is_result = is_result(frame, arguments[name], node)
        arguments[name].is_from_outside = is_from_outside(each.value, frame.function)

    before, sizes = frame.facts, world.sizes_in(kernel.scope, kernel.node)

    def apply_sizes(names: Iterable[str]) -> None:
        for name in (each for each in names if each in sizes):
            passed = arguments[name]
            passed.value = frame.sized(sizes[name], passed.value, passed.site or frame.site(node))

    def meta() -> HostValue:
        # What unseen configs supply is the same unknown as in the kernel.
        unseen = (arg.arg for arg, _ in walk.parameters(kernel.node.args)) if tuning.opaque else ()
        known = {name: each.value for name, each in arguments.items()}
        return named_table({**{name: kernel.ref.unknown(name) for name in unseen}, **known}, complete=False)

    apply_sizes([name for name in arguments if name not in tuning.constants()] if sizes else ())
    for name, heuristic in heuristics.items():
        arguments[name] = Passed(call(heuristic, meta()))
    apply_sizes(heuristics)
    grid = launcher.grid
    if isinstance(grid, (Function, Partial)) or (isinstance(grid, Either) and isinstance(grid.first, Function)):
        grid = call(grid, meta())
    for each in arguments.values():
        each.value = world.plain(each.value)
    spelled = {each.arg: frame.site(each) for each in node.keywords if each.arg}
    is_whole = written.all_positional and len(spelled) == len(node.keywords)
    switches = frame.scope.module.environment_values("TRITON_ALL_BLOCKS_PARALLEL")
    # What is stated of one kernel says nothing of the launches after it.
    conditions, frame.facts = tuple(frame.facts.conditions), before
    world.plain(kernel)  # So that its reference can be followed back.
    return Launch(
        kernel.ref,
        _declared(kernel),
        tuple(arguments.items()),
        _extents(grid),
        conditions,
        tuning,
        Written(len(written.positional), tuple(written.keywords), is_whole, spelled),
        frame.site(node),
        launcher.grid_site,
        site_of(frame.scope.module.source, frame.function.node if frame.function else node),
        any(str(each).lower() in ("1", "true") for each in switches) if switches else None,
        frame.in_script,
        budget.cuts_so_far(),
        frame.scope.module is kernel.scope.module and getattr(frame.function, "name", "").startswith(TEST_FUNCTION),
    )


def _declared(kernel: Kernel) -> tuple[Parameter | None, ...]:
    source, signature = kernel.scope.module.source, kernel.node.args
    named = [
        Parameter(arg.arg, default is not None, walk.is_constexpr(arg), site_of(source, arg))
        for arg, default in walk.parameters(signature)
    ]
    return (*named, None) if signature.vararg or signature.kwarg else tuple(named)


def _extents(grid: HostValue) -> tuple[Expr, ...] | None:
    if not isinstance(grid, Either):
        return as_extents(grid)
    first, second = _extents(grid.first), _extents(grid.second)
    if first is None or second is None:
        return None
    rank = max(len(first), len(second))
    padded = [(*side, *[ONE] * (rank - len(side))) for side in (first, second)]
    return tuple(select(grid.test, a, b) for a, b in zip(*padded, strict=True))
