"""Evaluate host calls, and record the launches and the calls of project functions among them."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from triton_ascend_lint.host import launch, library
from triton_ascend_lint.host.coerce import as_cond, present
from triton_ascend_lint.host.launch import Arguments, Passed
from triton_ascend_lint.host.merge import join, under
from triton_ascend_lint.host.values import (
    NONE,
    Bool,
    Class,
    Either,
    External,
    Function,
    HostValue,
    Instance,
    Int,
    Items,
    Kernel,
    Launcher,
    Opaque,
    Partial,
    Record,
    Shape,
    Table,
    Tensor,
    kernels_in,
    named_table,
    sequence,
)
from triton_ascend_lint.symbolic.facts import NO_FACTS, Facts
from triton_ascend_lint.syntax import walk

if TYPE_CHECKING:
    from triton_ascend_lint.host.frame import Frame
    from triton_ascend_lint.host.scope import Scope


class Call(NamedTuple):
    """One way in which a function of the project is entered."""

    function: Function
    arguments: dict[str, HostValue]
    facts: Facts
    #: Whether only tests and scripts come this way.
    incidental: bool = False


def spread(frame: Frame, nodes: Sequence[ast.expr]) -> tuple[list[Passed], bool]:
    """The values of a list of expressions up to the first `*` that is not visible, and whether that is all."""
    values: list[Passed] = []
    for node in nodes:
        value = frame.value(node.value if isinstance(node, ast.Starred) else node)
        if not isinstance(node, ast.Starred):
            values.append(Passed(value, frame.site(node)))
        elif isinstance(value, Items):
            values += (Passed(item, frame.site(node)) for item in value.items)
        else:
            return values, False
    return values, True


def _arguments(frame: Frame, node: ast.Call) -> Arguments:
    positional, all_positional = spread(frame, node.args)
    keywords: dict[str, Passed] = {}
    all_keywords = True
    for keyword in node.keywords:
        value = frame.value(keyword.value)
        if keyword.arg:
            keywords[keyword.arg] = Passed(value, frame.site(keyword.value))
            continue
        all_keywords &= isinstance(value, Table) and value.complete
        if isinstance(value, Table):
            keywords.update({name: Passed(item, frame.site(keyword)) for name, item in value.by_name().items()})
    return Arguments(positional, keywords, all_positional, all_keywords)


def evaluate(frame: Frame, node: ast.Call) -> HostValue:
    if not isinstance(node.func, ast.Attribute):
        return call(frame, frame.value(node.func), _arguments(frame, node), node)
    receiver, name = present(frame.value(node.func.value)), node.func.attr
    arguments = _arguments(frame, node)
    owner = node.func.value.id if isinstance(node.func.value, ast.Name) else None
    if owner and name in ("save_for_backward", "register_buffer"):
        _save_attribute(frame, owner, name, arguments)
        return NONE
    if owner and f"{owner}.{name}" in frame.names:
        return call(frame, frame.names[f"{owner}.{name}"], arguments, node)
    if owner and (changed := library.mutated(receiver, name, *arguments.values())):
        frame.names[owner] = changed
    return _method(frame, receiver, name, arguments, node)


def _save_attribute(frame: Frame, owner: str, method: str, arguments: Arguments) -> None:
    args, _ = arguments.values()
    if method == "save_for_backward" and arguments.all_positional:
        frame.names[f"{owner}.saved_tensors"] = sequence(under(each, frame.facts) for each in args)
    elif method == "register_buffer" and len(args) > 1:
        frame.names[f"{owner}.{getattr(args[0], 'value', '')}"] = args[1]


def _method(frame: Frame, receiver: HostValue, name: str, arguments: Arguments, node: ast.Call) -> HostValue:
    if isinstance(receiver, Either):
        sides = (_method(frame, present(each), name, arguments, node) for each in (receiver.first, receiver.second))
        return join(receiver.test, *sides)
    if isinstance(receiver, Kernel) and name == "run" and "grid" in arguments.keywords:
        passed = {key: each for key, each in arguments.keywords.items() if key not in ("grid", "warmup")}
        launcher = Launcher(receiver, arguments.keywords["grid"].value, frame.site(node))
        return call(frame, launcher, arguments._replace(keywords=passed), node)
    if not isinstance(receiver, (Tensor, Opaque, Items, Table, Shape, Int, Bool)):
        return call(frame, frame.attribute(receiver, name), arguments, node)
    args, keywords = arguments.values()
    result = library.container_method(receiver, name, args)
    if result is None and not isinstance(receiver, (Items, Table, Shape)):
        tensor = library.tensor_behind(receiver, frame.site(node))
        sizes = args if arguments.all_positional else [frame.unknown(node)]
        # `x.where(condition, y)` is `torch.where(condition, x, y)`.
        given = [*sizes[:1], tensor, *sizes[1:]] if name == "where" else [tensor, *sizes]
        result = library.tensor_method(name, given, keywords, frame.key(node), frame.site(node))
    if result is None:
        frame.escaped += [kernel for each in args for kernel in kernels_in(each)]
    return result or frame.unknown(node)


def call(frame: Frame, callee: HostValue, arguments: Arguments, node: ast.Call) -> HostValue:
    callee = present(callee)
    if isinstance(callee, Either):
        before, results = frame.facts, []
        for test, side in ((callee.test, callee.first), (~callee.test, callee.second)):
            frame.facts = before.assume(test)
            results.append(call(frame, side, arguments, node))
        frame.facts = before
        return join(callee.test, *results)
    if isinstance(callee, Partial):
        site = frame.site(node)
        positional = [*(Passed(each, site) for each in callee.args), *arguments.positional]
        keywords = {**{name: Passed(each, site) for name, each in callee.keywords}, **arguments.keywords}
        return call(frame, callee.callee, arguments._replace(positional=positional, keywords=keywords), node)
    if isinstance(callee, Launcher):
        frame.launches.append(launch.bind(frame, callee, arguments, node))
        return frame.unknown(node)
    if isinstance(callee, Function):
        return _call_function(frame, callee, arguments, node)
    args, keywords_given = arguments.values()
    if len(args) == 1 and isinstance(args[0], Kernel) and not isinstance(callee, (External, Class)):
        return replace(args[0], wrappers=(callee, *args[0].wrappers))
    if isinstance(callee, External):
        if callee.name in ("torch._check", "torch._assert") and args:
            frame.facts = frame.facts.assume(as_cond(args[0]))
        if not arguments.all_positional:
            args = [frame.unknown(node)]
        result = library.call(callee, args, keywords_given, frame.key(node), frame.site(node))
    else:
        result = _constructed(callee.body, arguments) if isinstance(callee, Class) else frame.unknown(node)
    if not kernels_in(result):
        frame.escaped += [kernel for each in (*args, *keywords_given.values()) for kernel in kernels_in(each)]
    return result


def _constructed(body: Scope, arguments: Arguments) -> HostValue:
    """A dataclass or named tuple with no methods is the record of its arguments."""
    statements = body.node.body
    fields = [walk.last_name(each.target) for each in statements if isinstance(each, ast.AnnAssign)]
    inherits = any(walk.last_name(each) != "NamedTuple" for each in getattr(body.node, "bases", ()))
    if not fields or inherits or any(isinstance(each, ast.FunctionDef) for each in statements):
        return Instance(body)
    args, keywords = arguments.values()
    given = {**dict(zip(fields, args, strict=False)), **keywords}
    if not given.keys() >= set(fields):
        given = {**{name: value for name in fields if (value := body.own(name)) and "**" not in given}, **given}
    return Record(named_table({name: given[name] for name in fields if name in given}, given.keys() >= set(fields)))


def bind(function: Function, arguments: Arguments, key: int) -> dict[str, HostValue]:
    """Bind as Python does. What cannot be seen stays unknown."""
    signature, program = function.node.args, function.scope.program
    args, keywords = arguments.values()
    keywords.pop("**", None)
    slots = len(signature.posonlyargs) + len(signature.args)
    visible = arguments.all_positional and arguments.all_keywords
    bound: dict[str, HostValue] = {}
    for index, (arg, default) in enumerate(walk.parameters(signature)):
        value = args[index] if index < min(slots, len(args)) else keywords.pop(arg.arg, None)
        if value is None and default is not None and visible:
            value = program.frame_at(function.scope, function.node.lineno).value(default)
        bound[arg.arg] = value or Opaque(hash((key, arg.arg)), arg.arg)
    if signature.vararg:
        bound[signature.vararg.arg] = sequence(args[slots:]) if arguments.all_positional else Opaque(key)
    if signature.kwarg:
        bound[signature.kwarg.arg] = named_table(keywords, arguments.all_keywords)
    return bound


def _call_function(frame: Frame, function: Function, arguments: Arguments, node: ast.Call) -> HostValue:
    bound = {name: under(value, frame.facts) for name, value in bind(function, arguments, frame.key(node)).items()}
    frame.calls.append(Call(function, bound, frame.facts, frame.in_script))
    given = [kernel for value in bound.values() for kernel in kernels_in(value)]
    # Launches inside belong to this caller when it chose the kernel or defined the function.
    owns_launches = bool(given) or function.closure is not None
    facts = frame.facts if owns_launches else NO_FACTS
    program = frame.scope.program
    if not owns_launches and (blank := program.blank_result(function, bound, max(frame.depth - 1, 0))):
        frame.was_cut_short = True
        return blank
    callee = program.run(function, bound, facts, frame.depth - 1, not owns_launches) if frame.depth > 0 else None
    frame.was_cut_short |= callee is None or callee.was_cut_short
    if callee is None:
        frame.escaped += given
        return frame.unknown(node)
    if owns_launches:
        frame.launches += callee.launches
        frame.escaped += callee.escaped
        frame.calls += callee.calls
    frame.facts = frame.facts.assume(*callee.facts.conditions)
    return callee.result


def call_with(frame: Frame, callee: HostValue, argument: HostValue, node: ast.Call) -> HostValue:
    """Call a grid or heuristic function. Its calls are not limited by how deep the launch lies."""
    depth, frame.depth = frame.depth, max(frame.depth, 2)
    try:
        return call(frame, callee, Arguments([Passed(argument, None)], {}, True, True), node)
    finally:
        frame.depth = depth


def autograd_apply(body: Scope, forward: HostValue) -> HostValue:
    """`Function.apply` calls `forward` with a fresh `ctx`, unless the class has `setup_context`."""
    if body.own("setup_context"):
        return forward
    return Partial(forward, (Opaque((body.module.path, "ctx"), "ctx"),))
