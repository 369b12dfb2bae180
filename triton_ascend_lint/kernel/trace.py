"""The record of one run of a kernel: values, the operations that make them, and the trace that holds those."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from itertools import chain, count, islice
from operator import attrgetter
from typing import Any, NamedTuple

from triton_ascend_lint.budget import NEARBY, Ledger
from triton_ascend_lint.kernel.geometry import Pointer, Shape
from triton_ascend_lint.kernel.types import TypeOfValue, TypeRef, Types
from triton_ascend_lint.signature.globals import JitFunction
from triton_ascend_lint.signature.launch import Launch, Tuning
from triton_ascend_lint.signature.sizes import Contradiction
from triton_ascend_lint.symbolic.arithmetic import as_integer
from triton_ascend_lint.symbolic.axes import Moves
from triton_ascend_lint.symbolic.conditions import FALSE, TRUE, Cond, nonzero, truth
from triton_ascend_lint.symbolic.expr import Expr, data
from triton_ascend_lint.symbolic.facts import Facts
from triton_ascend_lint.syntax.site import Site, site_of
from triton_ascend_lint.syntax.source import Source
from triton_ascend_lint.target.dtypes import INTEGERS, NUMBER
from triton_ascend_lint.target.release import Release

_INTEGRAL = INTEGERS | {NUMBER}
_serials = count()


class Held(Enum):
    """What padding holds, when it is not a known number."""

    #: Whatever was in the buffer, NaN included.
    UNDEFINED = "undefined"
    #: Something computed from the padding, such as `0 - mean`.
    STRAY = "computed from padding"
    #: The same as the live lanes beside it. Never stored in a `Pad`.
    UNIFORM = "uniform"
    #: Not known. Never stored in a `Pad`.
    DATA = "data"


Fill = float | Held


class Pad(NamedTuple):
    #: One conjunct of a mask. The padding is the lanes where it is false, along `mask.axes`.
    mask: Cond
    fill: Fill
    #: The load that padded it; None when only a `tl.where` did.
    load: Op | None
    #: Whether something that tal cannot relate to `mask` may have removed these lanes.
    screened: bool = False
    #: The branches that must be taken for the value to have this padding.
    when: Cond = TRUE


@dataclass(slots=True, eq=False)
class Value:
    #: The element type; for a pointer, the type that it points to.
    types: Types
    shape: Shape = ()
    #: The integer in each lane; for a pointer, its offset from the base. Also set for a float cast from an integer.
    expr: Expr | None = None
    #: For a mask or a test, what it means.
    cond: Cond | None = None
    #: What the lanes that masks left out hold. `padding/` fills it in once the trace is complete.
    padding: tuple[Pad, ...] = ()
    pointer: Pointer | None = None
    #: The operation that made it; None for a literal or a global.
    op: Op | None = None
    constexpr: bool = False
    #: The number or string in every lane, when that is known.
    constant: float | str | None = None
    #: When it is `None`.
    absent: Cond = FALSE
    #: The elements of a tuple or list.
    items: tuple[Value, ...] | None = None
    #: A dtype (`TypeRef`), a module or something to call.
    denotes: Any = None
    #: For a value merged after a branch: the test, and the value on each side.
    gate: tuple[Cond, Value, Value] | None = None
    _identity: Expr | None = None
    #: Which of its operation's results it is. For a `carry`, 1 is the value after the loop.
    part: int = 0

    def copy(self) -> Value:
        return Value(
            self.types,
            self.shape,
            self.expr,
            self.cond,
            self.padding,
            self.pointer,
            self.op,
            self.constexpr,
            self.constant,
            self.absent,
            self.items,
            self.denotes,
            self.gate,
            self._identity,
            self.part,
        )

    @property
    def is_none(self) -> bool:
        return self.absent.constant is True

    @property
    def is_tensor(self) -> bool:
        """Whether it is known to have at least one axis."""
        return bool(self.shape)

    @property
    def is_integral(self) -> bool:
        """Whether `as_expr` gives its exact value."""
        return self.expr is not None or self.types.within(_INTEGRAL)

    @property
    def axes(self) -> tuple[int, ...]:
        """The axes, counted from the right, whose extent is not 1."""
        if self.shape is None:
            return (-1,)
        return tuple([axis for axis in range(-len(self.shape), 0) if self.shape[axis].constant != 1])

    @property
    def is_given(self) -> bool:
        """Whether it is sure not to be None."""
        return self.absent.constant is False

    @property
    def is_mask(self) -> bool:
        """Whether it is a comparison or made of them, also once it is cast to numbers."""
        return self.cond is not None

    @property
    def as_dtype(self) -> Types | None:
        """The dtype that it names, as the second argument of `.to` does."""
        return self.denotes.types if isinstance(self.denotes, TypeRef) else None

    @property
    def is_dtype_of_value(self) -> bool:
        """Whether it is a dtype that is read from a value, as in `x.dtype`, and so is not a choice of its own."""
        return isinstance(self.denotes, TypeOfValue)

    @property
    def parts(self) -> tuple[Value, ...]:
        """The items of a tuple, or else the value itself."""
        return (self,) if self.items is None else self.items

    def as_expr(self) -> Expr:
        """Its integer value, or else a symbol that stands for this value alone."""
        if self.expr is not None:
            return self.expr
        if self._identity is None:
            if self.cond is not None:
                self._identity = as_integer(self.cond)
            elif self.constant is not None:
                self._identity = data(repr(self.constant))
            else:
                self._identity = data(next(_serials), self.axes)
        return self._identity

    def as_cond(self) -> Cond:
        """Whether it is true."""
        if self.cond is not None:
            return self.cond
        if self.is_none or self.constant is not None:
            return truth(bool(self.constant))
        if self.pointer or self.denotes is not None or self.items is not None:
            return ~self.absent if self.items != () else FALSE
        return nonzero(self.as_expr())


@dataclass(slots=True, eq=False)
class Op:
    """One operation. A `tl` function has its own name and parameter names; `docs/writing-a-rule.md` lists the rest."""

    name: str
    trace: Trace
    #: Its name and its traits.
    kinds: frozenset[str]
    #: The kernel or helper that it is written in.
    function: JitFunction
    node: ast.expr | ast.stmt | ast.arg
    #: The arguments that were given, by parameter name.
    args: dict[str, Value]
    #: What holds whenever it runs.
    facts: Facts
    #: The `loop` operations around it, outermost first.
    loops: tuple[Op, ...]
    #: The `call` operations through which its helper was reached, outermost first.
    calls: tuple[Op, ...]
    #: Its place in the trace.
    index: int
    result: Value = field(init=False)
    #: The dotted name that was called, such as `triton.language.sum`; `.sum` for a method; empty for an operator.
    api: str = ""
    #: The parameter, variable or helper of a `param`, `carry`, `merge` or `call`; the kind of a `loop`.
    label: str = ""
    written: dict[str, ast.expr] | None = None
    #: Where each axis of its operand went; None when its lanes are not followed.
    moves: Moves | None = None
    #: A word of `Release.refuses`, for what never runs and is not compiled by every release.
    only: str = ""

    def is_a(self, *kinds: str) -> bool:
        """Whether it has any of these names or traits."""
        return not self.kinds.isdisjoint(kinds)

    @property
    def source(self) -> Source:
        return self.function.module.source

    @property
    def site(self) -> Site:
        return site_of(self.source, self.node)

    def site_of(self, argument: str) -> Site | None:
        """Where an argument is written."""
        return site_of(self.source, self.written[argument]) if self.written and argument in self.written else None

    def given(self, argument: str) -> Value | None:
        """An argument, unless it was left out or is None."""
        value = self.args.get(argument)
        return None if value is None or value.is_none else value

    def option(self, argument: str, default: float | str | None = None) -> float | str | None:
        """The constant value of an argument; `default` when it is not given, and None when it is not known."""
        value = self.given(argument)
        if value is None:
            return default
        if value.constant is None and value.cond is not None:
            return self.facts.decide(value.cond)
        return self.facts.value(value.expr) if value.constant is None and value.expr is not None else value.constant

    @property
    def keywords(self) -> dict[str, Site]:
        """The arguments that are written as `name=...`."""
        written = self.node.keywords if isinstance(self.node, ast.Call) else []
        return {each.arg: site_of(self.source, each) for each in written if each.arg}

    @property
    def operand(self) -> Value:
        """The first argument."""
        return next(iter(self.args.values()))

    @property
    def inputs(self) -> list[Value]:
        """Every argument, with tuples flattened."""
        found: list[Value] = []
        for value in self.args.values():
            if value.items is None:
                found.append(value)
            else:
                found += value.items
        return found

    @property
    def users(self) -> list[Op]:
        """The operations that take its result."""
        return self.trace.users_by_op.get(self, [])

    @property
    def operand_sites(self) -> list[Site]:
        """Where each argument is written, in order."""
        return [site_of(self.source, each) for each in (self.written or {}).values()]

    @property
    def nearby(self) -> Iterator[Op]:
        """The first few operations that its result gets to."""
        return islice(self.downstream(lambda _: True), NEARBY)

    def upstream(self, through: Callable[[Op], bool]) -> Iterator[Op]:
        """The operations that feed this one, nearest first. The walk goes on past those that `through` accepts."""
        return _walk(self, lambda op: [each.op for each in op.inputs if each.op], through)

    def downstream(self, through: Callable[[Op], bool]) -> Iterator[Op]:
        """The operations that this one feeds, nearest first. The walk goes on past those that `through` accepts."""
        return _walk(self, lambda op: op.users, through)

    def __repr__(self) -> str:
        return f"<{self.name} at line {self.node.lineno}>"


def _walk(start: Op, neighbours: Callable[[Op], list[Op]], through: Callable[[Op], bool]) -> Iterator[Op]:
    seen, queue, ledger = {start}, [start], start.trace.ledger
    for op in queue:
        ledger.spend()
        for each in neighbours(op):
            if each not in seen:
                seen.add(each)
                yield each
                if through(each):
                    queue.append(each)


class Named(NamedTuple):
    """A name in a kernel, and the value that it has there. For any other expression the name is empty."""

    name: str
    site: Site
    value: Value
    facts: Facts
    #: The kernel or helper that it is written in.
    function: str
    is_assignment: bool


class ApiUse(NamedTuple):
    """A name from Triton, such as `triton.language.insert_slice`, where a kernel or an import writes it."""

    name: str
    site: Site
    #: Whether `try`, `hasattr` or `getattr` guards it.
    guarded: bool
    #: For an import, how the file then writes the name; empty for the `a` of `from a import b`.
    bound_as: str = ""


class Trace:
    """One kernel, for one launch or for any caller, in the releases that treat it alike."""

    def __init__(
        self, kernel: JitFunction, launch: Launch | None, tuning: Tuning, releases: tuple[Release, ...], ledger: Ledger
    ) -> None:
        self.kernel = kernel
        self.kernel_name = kernel.name
        self.launch = launch
        self.tuning = tuning
        #: Whether it stands for callers that are kernels, and so may pass tensors and constants alike.
        self.is_of_helper = False
        #: It is made for the first, and `uses` drops those that would have made it differently.
        self.releases = releases
        #: What the rules may still spend on this kernel, and every cut in its analysis.
        self.ledger = ledger
        self.ops: list[Op] = []
        #: Those that are compiled, but never run. No other member lists them.
        self.unreached: list[Op] = []
        #: The `param` operation of each parameter.
        self.parameters: dict[str, Op] = {}
        #: The `# tal: dtype[...]` declarations that were applied, by parameter.
        self.declared: frozenset[str] = frozenset()
        self.contradictions: set[Contradiction] = set()
        self.names: list[Named] = []
        self.api_uses: list[ApiUse] = []
        #: The operations whose result has its `.dtype` or `.type` read, which no operation records.
        self.dtype_reads: set[Op] = set()
        #: How many operations came before the first test that a guess at a dtype decided.
        self.unguessed: int | None = None
        #: Why analysis stopped before the end; empty when it did not.
        self.gave_up = ""

    def uses(self, feature: str) -> Any:
        """A field of the release, which now makes a difference to this trace."""
        value = getattr(self.releases[0], feature)
        if len(self.releases) > 1:
            self.releases = tuple(each for each in self.releases if getattr(each, feature) == value)
        return value

    def discard(self) -> None:
        """Cut the cycles between operations and values, so that they are freed at once."""
        for op in self.compiled:
            op.args = {}
            del op.result
        vars(self).clear()

    @property
    def compiled(self) -> list[Op]:
        """Those that never run too, each after the operations that feed it."""
        return sorted(self.unreached + self.ops, key=lambda op: op.index) if self.unreached else self.ops

    def find(self, *kinds: str) -> list[Op]:
        """The operations with any of these names or traits, in order."""
        self.ledger.charge()
        groups = [ops for each, ops in self._by_kinds.items() if not each.isdisjoint(kinds)]
        self.ledger.spend(sum(map(len, groups)))
        return sorted(chain.from_iterable(groups), key=attrgetter("index"))

    @cached_property
    def _by_kinds(self) -> dict[frozenset[str], list[Op]]:
        groups: dict[frozenset[str], list[Op]] = {}
        for op in self.ops:
            groups.setdefault(op.kinds, []).append(op)
        return groups

    @cached_property
    def users_by_op(self) -> dict[Op, list[Op]]:
        users: dict[Op, list[Op]] = {}
        for op in self.ops:
            # What a helper does with its arguments is in the trace itself.
            for value in op.inputs if op.name != "call" else ():
                if value.op and op not in (known := users.setdefault(value.op, []))[-1:]:
                    known.append(op)
        return users
