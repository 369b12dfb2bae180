"""One `kernel[grid](...)`, with its arguments bound to the kernel's parameters."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import NamedTuple

from triton_ascend_lint.budget import Budget
from triton_ascend_lint.signature.coerce import as_element, as_tensor
from triton_ascend_lint.signature.merge import join_all
from triton_ascend_lint.signature.values import Bool, HostValue, Int, KernelRef, Opaque, Table, Tensor, constant_of
from triton_ascend_lint.symbolic.conditions import Cond, nonzero
from triton_ascend_lint.symbolic.expr import Expr, atom
from triton_ascend_lint.symbolic.facts import NO_FACTS, Facts
from triton_ascend_lint.syntax.site import Site
from triton_ascend_lint.target.dtypes import DType


@dataclass(unsafe_hash=True, slots=True)
class Passed:
    value: HostValue
    #: Where it is written; None for a default, and for what `autotune` or `heuristics` supply.
    site: Site | None = field(default=None, compare=False)
    #: Whether it is a blank buffer that the wrapper makes, hands to this launch alone, and returns.
    is_result: bool = False
    #: Whether it is a parameter of the wrapper, just as a caller that tal cannot see has passed it.
    is_from_outside: bool = field(default=False, compare=False)


@dataclass(unsafe_hash=True, slots=True)
class Parameter:
    name: str
    has_default: bool
    is_constexpr: bool
    site: Site = field(compare=False)


@dataclass(unsafe_hash=True, slots=True)
class Written:
    """The call as it stands in the source."""

    positional: int
    #: Its keywords, also those that a visible `**` brings.
    keywords: tuple[str, ...]
    #: Whether no `*` or `**` may bring more.
    is_whole: bool
    #: Each `name=...` that is spelled out.
    keyword_sites: dict[str, Site] = field(compare=False)


class Tuning(NamedTuple):
    """What a kernel's decorators add to each launch."""

    #: The constants of each autotune config.
    configs: tuple[Table, ...] = ()
    #: Whether the configs are pruned before they run, so that some may never be compiled.
    pruned: bool = False
    #: The parameters that `heuristics` computes.
    heuristics: tuple[str, ...] = ()
    #: Whether a decorator may supply or consume arguments that tal cannot see.
    opaque: bool = False
    #: Whether one is neither `autotune` nor `heuristics`, which pass on every argument that they get.
    foreign: bool = False

    def constants(self) -> dict[str, HostValue]:
        """Each tuned name, with one value that stands for it in all the configs."""
        configs = [each.by_name() for each in self.configs]
        names = dict.fromkeys(name for config in configs for name in config)
        return {name: _across(name, [each.get(name) or Opaque(name, name) for each in configs]) for name in names}


def _across(name: str, values: list[HostValue]) -> HostValue:
    numbers = tuple(map(constant_of, values))
    if len(set(values)) == 1 or not all(isinstance(each, int) for each in numbers):
        return join_all(values, name)
    tuned = atom("tuned", name, tuple(map(int, numbers)))
    return Bool(nonzero(tuned)) if isinstance(values[0], Bool) else Int(tuned)


@dataclass(frozen=True)
class Launch:
    kernel: KernelRef
    #: The kernel's parameters; None stands last when it also takes `*args` or `**kwargs`.
    declared: tuple[Parameter | None, ...] = field(repr=False)
    #: The arguments and options, from the call, the decorators or a default.
    passed: tuple[tuple[str, Passed], ...]
    #: The extent of each axis of the grid, when it is known to be a tuple.
    grid: tuple[Expr, ...] | None
    #: What the host has established when it launches.
    conditions: tuple[Cond, ...]
    tuning: Tuning
    written: Written = field(repr=False)
    site: Site = field(compare=False)
    grid_site: Site = field(compare=False, repr=False)
    #: The function that it is written in; at the top level, the launch itself.
    function: Site = field(compare=False, repr=False)
    #: What its file sets `TRITON_ALL_BLOCKS_PARALLEL` to, if anything.
    all_blocks_parallel: bool | None = None
    #: Whether only tests and scripts come this way.
    incidental: bool = False
    #: The budgets that cut short the host code on the way here.
    cuts: frozenset[Budget] = frozenset()
    #: Whether it stands in a test function of the kernel's own file, which picks the data and checks the result.
    is_own_test: bool = False

    def __getstate__(self) -> dict[str, object]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def parameters(self) -> list[str]:
        return [each.name for each in self.declared if each]

    @property
    def kernel_name(self) -> str:
        return self.kernel.name

    @cached_property
    def arguments(self) -> dict[str, Passed]:
        return dict(self.passed)

    @cached_property
    def facts(self) -> Facts:
        return NO_FACTS.assume(*self.conditions)

    def constant(self, name: str) -> object:
        """The value of an argument or an option, if it is passed and is a constant."""
        return constant_of(self.arguments[name].value) if name in self.arguments else None

    def passes_tensor(self, parameter: str) -> bool:
        """Whether the host code shows that an argument is a tensor."""
        return parameter in self.arguments and isinstance(self.arguments[parameter].value, Tensor)

    def dtypes_made(self, parameter: str) -> frozenset[DType]:
        """The dtypes that some path of the host gives a tensor, even where another leaves it to the caller."""
        found: set[DType] = set()
        pending = [as_tensor(self.arguments[parameter].value).element] if parameter in self.arguments else []
        while pending:
            element = pending.pop()
            found |= element.stated
            pending += map(as_element, (element.choice.first, element.choice.second) if element.choice else ())
        return frozenset(found)

    @property
    def cases(self) -> list[Facts]:
        """What holds under each autotune config; without configs, just `facts`."""
        return self.facts.for_each_config(len(self.tuning.configs))

    @property
    def is_in_loop(self) -> bool:
        tests = (cond.args[0].atom for cond in self.conditions if cond.kind == "ne")
        return any(each and each.kind == "apply" and each.args[0] == "loop" for each in tests)


class ConfigCall(NamedTuple):
    """One `triton.Config(...)`, as it is written."""

    site: Site
    #: Its first argument.
    kwargs: Site | None
    #: Each `name=value`, and its value.
    keywords: dict[str, tuple[Site, Site]]
    #: Whether a test or a `try` that tal cannot decide may keep it from running.
    is_guarded: bool
