"""Read what `autotune`, `heuristics` and other decorators add to a kernel's launches."""

from __future__ import annotations

import ast

from triton_ascend_lint.host.frame import Names, World
from triton_ascend_lint.host.objects import Function, Kernel, Partial
from triton_ascend_lint.signature.launch import Tuning
from triton_ascend_lint.signature.values import NONE, Const, Either, External, HostValue, Items, Record, Table
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.target import guesses


def tuning_of(world: World, kernel: Kernel) -> tuple[Tuning, Names]:
    """With the function that `heuristics` has for each parameter."""
    configs: list[HostValue] | None = None
    heuristics: Names = {}
    pruned = opaque = foreign = False
    for wrapper in kernel.wrappers:
        name, args, keywords = _decorator_call(world, kernel, wrapper)
        if name.endswith(guesses.TUNER) or "configs" in keywords:
            pruning = keywords.get("prune_configs_by") or (args[2] if len(args) > 2 else NONE)
            given = keywords.get("configs") or (args[0] if args else NONE)
            configs, pruned = None if _rewrites_configs(pruning) else _configs(given), pruning != NONE
            opaque |= not configs
        elif name == "heuristics":
            values = keywords.get("values") or (args[0] if args else NONE)
            heuristics.update(values.by_name() if isinstance(values, Table) else {})
            opaque |= not (isinstance(values, Table) and values.complete)
        else:
            foreign |= bool(args or keywords) or not name
    tables = tuple(each for each in map(world.plain, configs or ()) if isinstance(each, Table))
    return Tuning(tables, pruned, tuple(heuristics), opaque or foreign, foreign), heuristics


def _decorator_call(world: World, kernel: Kernel, wrapper: ast.expr | HostValue) -> tuple[str, list[HostValue], Names]:
    """A decorator's name and arguments. The name is empty for one that is not a call tal can read."""
    if isinstance(wrapper, ast.expr):
        frame = world.frame_at(kernel.scope, wrapper.lineno)
        if isinstance(wrapper, ast.Call):
            name = walk.last_name(wrapper)
            if isinstance(wrapper.func, ast.Name) and (wrapper.args or wrapper.keywords):
                callee = frame.value(wrapper.func)
                name = callee.name.rpartition(".")[2] if isinstance(callee, External) else name
            keywords = {each.arg or "**": frame.value(each.value) for each in wrapper.keywords}
            return name, [frame.value(each) for each in wrapper.args], keywords
        wrapper = frame.value(wrapper)
    if isinstance(wrapper, Partial) and isinstance(wrapper.callee, External):
        return wrapper.callee.name.rpartition(".")[2], list(wrapper.args), dict(wrapper.keywords)
    return "", [], {}


def _rewrites_configs(pruning: HostValue) -> bool:
    """Whether an `early_config_prune` makes or changes configs, where most only choose among them."""
    function = pruning.get(Const("early_config_prune")) if isinstance(pruning, Table) else None
    for node in walk.nodes(function.node) if isinstance(function, Function) else ():
        if isinstance(node, ast.Call) and walk.last_name(node) in ("Config", "update", "pop"):
            return True
        if isinstance(node, (ast.Subscript, ast.Attribute)) and isinstance(node.ctx, ast.Store):
            return True
    return False


def _configs(value: HostValue) -> list[HostValue] | None:
    if isinstance(value, Either):
        first, second = _configs(value.first), _configs(value.second)
        return None if first is None or second is None else first + second
    if not isinstance(value, Items):
        return None
    found = [each.fields.get(Const("kwargs")) if isinstance(each, Record) else None for each in value.items]
    tables: list[HostValue] = [each for each in found if isinstance(each, Table) and each.complete]
    return tables if len(tables) == len(found) else None
