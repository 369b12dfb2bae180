"""One `kernel[grid](...)`, with its arguments bound to the kernel's parameters."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from triton_ascend_lint.host.coerce import as_extents
from triton_ascend_lint.host.merge import join_all, under
from triton_ascend_lint.host.values import (
    NONE,
    Bool,
    Const,
    Either,
    External,
    Function,
    HostValue,
    Int,
    Items,
    Kernel,
    Launcher,
    Opaque,
    Partial,
    Record,
    Table,
    constant_of,
    named_table,
)
from triton_ascend_lint.symbolic.arithmetic import select
from triton_ascend_lint.symbolic.conditions import nonzero
from triton_ascend_lint.symbolic.expr import ONE, Expr, atom
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.site import Site

if TYPE_CHECKING:
    from triton_ascend_lint.host.frame import Frame

_LIFTS_GRID_LIMIT = re.compile(
    r"""^[^#]*["']TRITON_ALL_BLOCKS_PARALLEL["']\s*(\]\s*=|,)\s*["'](1|true)["']""", re.IGNORECASE
)


class Passed(NamedTuple):
    value: HostValue
    #: Where it is written; None for a default, and for what `autotune` or `heuristics` supply.
    site: Site | None


class Arguments(NamedTuple):
    """What a call writes. A `*` or `**` that tal cannot see into leaves it incomplete."""

    positional: list[Passed]
    keywords: dict[str, Passed]
    all_positional: bool
    all_keywords: bool

    def values(self) -> tuple[list[HostValue], dict[str, HostValue]]:
        """Keywords that are not all visible are marked by the key `**`."""
        keywords = {name: each.value for name, each in self.keywords.items()}
        return [each.value for each in self.positional], keywords if self.all_keywords else {**keywords, "**": NONE}


@dataclass
class Tuning:
    """What a kernel's decorators add to each launch."""

    #: The constants of each autotune config.
    configs: list[dict[str, HostValue]] = field(default_factory=list)
    #: Whether the configs are pruned before they run, so that some may never be compiled.
    pruned: bool = False
    heuristics: dict[str, HostValue] = field(default_factory=dict)
    #: Whether a decorator may supply or consume arguments that tal cannot see.
    opaque: bool = False
    #: Whether one is neither `autotune` nor `heuristics`, which pass on every argument that they get.
    foreign: bool = False

    def constants(self) -> dict[str, HostValue]:
        names = dict.fromkeys(name for config in self.configs for name in config)
        return {name: self._across_configs(name) for name in names}

    def _across_configs(self, name: str) -> HostValue:
        values = [config.get(name) or Opaque(name, name) for config in self.configs]
        numbers = tuple(map(constant_of, values))
        if len(set(values)) == 1 or not all(isinstance(each, int) for each in numbers):
            return join_all(values, name)
        tuned = atom("tuned", name, tuple(map(int, numbers)))
        return Bool(nonzero(tuned)) if isinstance(values[0], Bool) else Int(tuned)


@dataclass(eq=False)
class Launch:
    kernel: Kernel
    site: Site
    call: ast.Call
    #: The call as it is written.
    written: Arguments
    #: A value for each parameter that has one, from the call, the decorators or a default.
    arguments: dict[str, Passed]
    tuning: Tuning
    #: The extent of each axis of the grid, when it is known to be a tuple.
    grid: tuple[Expr, ...] | None
    grid_site: Site
    facts: Facts
    #: Whether only tests and scripts come this way.
    incidental: bool = False

    @property
    def parameters(self) -> list[str]:
        return [arg.arg for arg, _ in walk.parameters(self.kernel.node.args)]

    @property
    def kernel_name(self) -> str:
        return self.kernel.node.name

    @property
    def cases(self) -> list[Facts]:
        """What holds under each autotune config; without configs, just `facts`."""
        return self.facts.for_each_config(len(self.tuning.configs))

    @property
    def is_in_loop(self) -> bool:
        tests = (cond.args[0].atom for cond in self.facts.conditions if cond.kind == "ne")
        return any(each and each.kind == "apply" and each.args[0] == "loop" for each in tests)

    @property
    def lifts_grid_limit(self) -> bool:
        """Whether its file sets the environment variable that allows a grid of any size."""
        return any(_LIFTS_GRID_LIMIT.search(line) for line in self.site.source.lines if "BLOCKS_PARALLEL" in line)


def tuning_of(kernel: Kernel) -> Tuning:
    tuning = Tuning()
    for wrapper in kernel.wrappers:
        name, args, keywords = _decorator_call(kernel, wrapper)
        if name.endswith("autotune") or "configs" in keywords:
            configs = _configs(keywords.get("configs") or (args[0] if args else NONE))
            pruning = keywords.get("prune_configs_by") or (args[2] if len(args) > 2 else NONE)
            configs = None if _rewrites_configs(pruning) else configs
            tuning.configs, tuning.pruned = configs or [], pruning != NONE
            tuning.opaque |= not configs
        elif name == "heuristics":
            values = keywords.get("values") or (args[0] if args else NONE)
            tuning.heuristics.update(values.by_name() if isinstance(values, Table) else {})
            tuning.opaque |= not (isinstance(values, Table) and values.complete)
        else:
            tuning.foreign |= bool(args or keywords) or not name
    tuning.opaque |= tuning.foreign
    return tuning


def _decorator_call(kernel: Kernel, wrapper: ast.expr | HostValue) -> tuple[str, list[HostValue], dict[str, HostValue]]:
    """A decorator's name and arguments. The name is empty for one that is not a call tal can read."""
    if isinstance(wrapper, ast.expr):
        frame = kernel.scope.program.frame_at(kernel.scope, wrapper.lineno)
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
    for node in ast.walk(function.node) if isinstance(function, Function) else ():
        if isinstance(node, ast.Call) and walk.last_name(node) in ("Config", "update", "pop"):
            return True
        if isinstance(node, (ast.Subscript, ast.Attribute)) and isinstance(node.ctx, ast.Store):
            return True
    return False


def _configs(value: HostValue) -> list[dict[str, HostValue]] | None:
    if isinstance(value, Either):
        first, second = _configs(value.first), _configs(value.second)
        return None if first is None or second is None else first + second
    if not isinstance(value, Items):
        return None
    found = [each.fields.get(Const("kwargs")) if isinstance(each, Record) else None for each in value.items]
    tables = [each for each in found if isinstance(each, Table) and each.complete]
    return [each.by_name() for each in tables] if len(tables) == len(found) else None


def defaults_of(kernel: Kernel) -> dict[str, HostValue]:
    frame = kernel.scope.program.frame_at(kernel.scope, kernel.node.lineno)
    return {arg.arg: frame.value(default) for arg, default in walk.parameters(kernel.node.args) if default}


def bind(frame: Frame, launcher: Launcher, written: Arguments, node: ast.Call) -> Launch:
    kernel, site = launcher.kernel, frame.site(node)
    tuning = kernel.scope.program.tuning(kernel)
    names = [arg.arg for arg, _ in walk.parameters(kernel.node.args)]
    given = {**dict(zip(names, written.positional, strict=False)), **written.keywords}
    supplied = tuning.constants()
    if written.all_positional and written.all_keywords and not tuning.opaque:
        supplied = {**defaults_of(kernel), **supplied}
    arguments = {name: Passed(value, None) for name, value in supplied.items()}
    arguments.update({name: Passed(under(each.value, frame.facts), each.site) for name, each in given.items()})

    def meta() -> Table:
        return named_table({name: each.value for name, each in arguments.items()}, complete=False)

    for name, heuristic in tuning.heuristics.items():
        arguments[name] = Passed(frame.call_with(heuristic, meta(), node), None)
    grid = launcher.grid
    if isinstance(grid, (Function, Partial)) or (isinstance(grid, Either) and isinstance(grid.first, Function)):
        grid = frame.call_with(grid, meta(), node)
    return Launch(
        kernel, site, node, written, arguments, tuning, _extents(grid), launcher.grid_site, frame.facts, frame.in_script
    )


def _extents(grid: HostValue) -> tuple[Expr, ...] | None:
    if not isinstance(grid, Either):
        return as_extents(grid)
    first, second = _extents(grid.first), _extents(grid.second)
    if first is None or second is None:
        return None
    rank = max(len(first), len(second))
    padded = [(*side, *[ONE] * (rank - len(side))) for side in (first, second)]
    return tuple(select(grid.test, a, b) for a, b in zip(*padded, strict=True))
