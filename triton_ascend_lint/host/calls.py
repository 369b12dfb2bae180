"""Evaluate host calls, and record the launches and the calls of project functions among them."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import compress

from triton_ascend_lint import budget
from triton_ascend_lint.host import library, strings
from triton_ascend_lint.host.attributes import attribute_of
from triton_ascend_lint.host.frame import AS_PASSED, Frame, Names
from triton_ascend_lint.host.launches import signature_of
from triton_ascend_lint.host.objects import (
    Arguments,
    Call,
    Class,
    Function,
    Instance,
    Kernel,
    Launcher,
    Partial,
    kernels_in,
)
from triton_ascend_lint.host.slicing import WHOLE, for_result
from triton_ascend_lint.host.torch_rules import Place
from triton_ascend_lint.signature.coerce import as_cond, present, tensor_behind
from triton_ascend_lint.signature.launch import Passed
from triton_ascend_lint.signature.merge import join, under
from triton_ascend_lint.signature.values import (
    NONE,
    Bool,
    Either,
    External,
    HostValue,
    Int,
    Items,
    Opaque,
    Record,
    Shape,
    Table,
    Tensor,
    named_table,
    sequence,
)
from triton_ascend_lint.symbolic.facts import NO_FACTS
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import MUTATED, PASSED, bind_arguments
from triton_ascend_lint.syntax.scope import Scope

#: Packages whose functions leave the dicts that they are given as they are.
_HARMLESS = ("builtins.", "math.", "triton.", "torch.", "functools.", "copy.", "json.", "logging.")
_GRADIENT_MODES = ("no_grad", "inference_mode", "enable_grad")
_ON_EACH = ("builtins.map", "builtins.filter")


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
    if changed := library.mutated(receiver, name, *arguments.values()):
        frame.change(receiver, changed)
        frame.names.update({owner: changed} if owner else {})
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
    if text := strings.method(receiver, name, [each.value for each in arguments.positional]):
        return text
    if not isinstance(receiver, (Tensor, Opaque, Items, Table, Shape, Int, Bool)):
        return call(frame, attribute_of(frame.world, receiver, name), arguments, node)
    args, keywords = arguments.values()
    result = library.container_method(receiver, name, args)
    if result is None and not isinstance(receiver, (Items, Table, Shape)):
        tensor = tensor_behind(receiver, frame.site(node))
        sizes = args if arguments.all_positional else [frame.unknown(node)]
        # `x.where(condition, y)` is `torch.where(condition, x, y)`.
        given = [*sizes[:1], tensor, *sizes[1:]] if name == "where" else [tensor, *sizes]
        result = library.tensor_method(name, given, keywords, _place(frame, node))
    if result is None:
        _escape(frame, args, may_change=isinstance(receiver, Opaque))
    return result or frame.unknown(node)


def _place(frame: Frame, node: ast.Call) -> Place:
    return Place(frame.key(node), frame.site(node), frame.scope.module.sets_default_dtype)


def _escape(frame: Frame, values: Sequence[HostValue], may_change: bool) -> None:
    """Values go to code that tal cannot follow, which may launch a kernel or fill a dict."""
    for each in values:
        frame.escaped += kernels_in(each)
        if may_change and isinstance(each, Table):
            frame.change(each, named_table({}, complete=False))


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
        if not frame.facts.is_contradictory:
            frame.launches.append(signature_of(frame, callee, arguments, node, partial(_call_with, frame, node)))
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
        if callee.name in _ON_EACH and (made := _mapped_or_filtered(frame, callee.name, args, node)):
            return made
        result = library.call(callee, args, keywords_given, _place(frame, node))
    else:
        result = _constructed(frame, callee.body, arguments) if isinstance(callee, Class) else frame.unknown(node)
    if not kernels_in(result):
        is_harmless = isinstance(callee, Class) or (isinstance(callee, External) and callee.name.startswith(_HARMLESS))
        _escape(frame, [*args, *keywords_given.values()], may_change=not is_harmless)
    return result


def _constructed(frame: Frame, body: Scope, arguments: Arguments) -> HostValue:
    """A dataclass or named tuple with no methods is the record of its arguments."""
    statements = body.node.body
    fields = [walk.last_name(each.target) for each in statements if isinstance(each, ast.AnnAssign)]
    inherits = any(walk.last_name(each) != "NamedTuple" for each in getattr(body.node, "bases", ()))
    if not fields or inherits or any(isinstance(each, ast.FunctionDef) for each in statements):
        return Instance(body)
    args, keywords = arguments.values()
    given = {**dict(zip(fields, args, strict=False)), **keywords}
    if not given.keys() >= set(fields):
        defaults = {name: value for name in fields if (value := frame.world.own(body, name)) and "**" not in given}
        given = {**defaults, **given}
    return Record(named_table({name: given[name] for name in fields if name in given}, given.keys() >= set(fields)))


def _bind(frame: Frame, function: Function, arguments: Arguments, key: int) -> Names:
    """What cannot be seen stays unknown."""
    signature, (args, keywords) = function.node.args, arguments.values()
    keywords.pop("**", None)
    given = bind_arguments(signature, args, keywords)
    bound: Names = {}
    for arg, default in walk.parameters(signature):
        value = given.pop(arg.arg, None)
        if value is None and default is not None and arguments.all_positional and arguments.all_keywords:
            value = frame.world.frame_at(function.scope, function.node.lineno).value(default)
        bound[arg.arg] = under(value or Opaque(hash((key, arg.arg)), arg.arg), frame.facts)
    if signature.vararg:
        rest = args[len(signature.posonlyargs) + len(signature.args) :]
        bound[signature.vararg.arg] = sequence(rest) if arguments.all_positional else Opaque(key)
    if signature.kwarg:
        bound[signature.kwarg.arg] = named_table(given, arguments.all_keywords)
    return bound


def _lacks_arguments(function: Function, arguments: Arguments) -> bool:
    """Such a call raises, as in a test that has fallen behind its function, and its arguments may be out of place."""
    # Another decorator may supply arguments.
    decorators = (getattr(each, "func", each) for each in getattr(function.node, "decorator_list", ()))
    is_plain = not function.scope.parent and all(walk.last_name(each) in _GRADIENT_MODES for each in decorators)
    if not is_plain or not arguments.all_positional or not arguments.all_keywords:
        return False
    given = bind_arguments(function.node.args, arguments.positional, arguments.keywords)
    return any(default is None and arg.arg not in given for arg, default in walk.parameters(function.node.args))


def _mapped_or_filtered(frame: Frame, name: str, args: list[HostValue], node: ast.Call) -> HostValue | None:
    """`map` and `filter` of known items, as over autotune configs."""
    if len(args) != 2 or not isinstance(args[0], Function) or not isinstance(args[1], Items):
        return None
    results = [_call_with(frame, node, args[0], each) for each in args[1].items]
    if name == "builtins.map":
        return sequence(results)
    verdicts = [frame.facts.decide(as_cond(each)) for each in results]
    return None if None in verdicts else sequence(compress(args[1].items, verdicts))


def _call_function(frame: Frame, function: Function, arguments: Arguments, node: ast.Call) -> HostValue:
    if _lacks_arguments(function, arguments):
        return frame.unknown(node)
    bound = _bind(frame, function, arguments, frame.key(node))
    frame.calls.append(Call(function, bound, frame.facts, frame.in_script, budget.cuts_so_far()))
    if node is frame.part.last_call:
        return frame.unknown(node)
    # Launches inside belong to this caller when it chose the kernel or defined the function.
    owns_launches = function.closure is not None or any(map(kernels_in, bound.values()))
    at_risk = _at_risk(function, bound)
    entry = Call(function, bound, frame.facts if owns_launches else NO_FACTS)
    part = WHOLE
    if not owns_launches and not at_risk and isinstance(function.node, ast.FunctionDef):
        part = for_result(function.scope.module, function.node)
    callee = frame.world.run(entry, frame.depth - 1, part)
    if callee is None:
        _escape(frame, list(bound.values()), may_change=bool(at_risk))
        return frame.unknown(node)
    if owns_launches:
        frame.launches += callee.launches
        frame.escaped += callee.escaped
        frame.calls += callee.calls
    for name in at_risk:
        old = bound.get(name) or frame.names.get(name)
        new = callee.names.get(name + AS_PASSED, old) if name in bound else frame.unknown(node)
        if isinstance(old, (Items, Table)) and new and new != old:
            frame.change(old, copy(new))
    frame.facts = frame.facts.assume(*callee.facts.conditions)
    # The run is remembered, and two callers must not come to share one container.
    return copy(callee.result) if isinstance(callee.result, (Items, Table)) else callee.result


def _at_risk(function: Function, arguments: Names) -> list[str]:
    """The containers that a function may change: its arguments, and the variables of the function around it."""
    containers = [name for name, value in arguments.items() if isinstance(value, (Items, Table))]
    if isinstance(function.node, ast.Lambda) or (not containers and function.closure is None):
        return []
    mutated, passed = (function.scope.module.words(function.node, role) for role in (MUTATED, PASSED))
    outer = mutated.difference(arguments, function.scope.module.bindings(function.node))
    # A sequence that is only handed on is nearly always a shape.
    own = [name for name in containers if name in mutated or (name in passed and isinstance(arguments[name], Table))]
    return own + sorted(outer if function.closure is not None else ())


def _call_with(frame: Frame, node: ast.Call, callee: HostValue, argument: HostValue) -> HostValue:
    """Call a grid or heuristic function. Its calls are not limited by how deep the launch lies."""
    depth, frame.depth = frame.depth, max(frame.depth, 2)
    try:
        return call(frame, callee, Arguments([Passed(argument)], {}, True, True), node)
    finally:
        frame.depth = depth
