"""Turn what a launch passes, and what a module defines, into kernel values."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Mapping
from functools import cached_property, partial, reduce

from triton_ascend_lint.kernel import types
from triton_ascend_lint.kernel.dtype_flags import restated, translated
from triton_ascend_lint.kernel.geometry import Pointer
from triton_ascend_lint.kernel.merge import joined
from triton_ascend_lint.kernel.trace import Trace, Value
from triton_ascend_lint.kernel.types import TypeRef
from triton_ascend_lint.kernel.usage import Usage
from triton_ascend_lint.kernel.values import (
    constexpr_integer,
    constexpr_test,
    denoting,
    literal,
    tuple_of,
    unknown_value,
)
from triton_ascend_lint.signature import coerce
from triton_ascend_lint.signature import values as host
from triton_ascend_lint.signature.sizes import sized
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.symbolic.expr import ZERO
from triton_ascend_lint.symbolic.facts import NO_FACTS, Facts
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.walk import is_constexpr
from triton_ascend_lint.target import api, dtypes
from triton_ascend_lint.target.dtypes import FP32, INT32, INT64, NUMBER, DType
from triton_ascend_lint.words import words

#: For each parameter that a `# tal: dtype[...]` comment names, its dtypes.
Declared = Mapping[str, frozenset[DType]]


def from_host(value: host.HostValue, is_integer: bool = False) -> Value:
    """A global, or a `constexpr` argument."""
    if isinstance(value, host.Const):
        return literal(value.value)
    if isinstance(value, host.Bool):
        return constexpr_test(value.cond)
    if isinstance(value, host.Int) and (is_integer or all(each.kind != "symbol" for each in value.expr.factors())):
        return constexpr_integer(value.expr)
    if isinstance(value, host.Float):
        return Value(types.known(FP32), constexpr=True)
    if isinstance(value, host.Items):
        return tuple_of([from_host(each, is_integer) for each in value.items])
    if isinstance(value, host.Either):
        return _from_alternatives(value, is_integer)
    if isinstance(value, host.External) and value.name.startswith("triton."):
        module, _, name = value.name.rpartition(".")
        dtype = None if module == api.EXTENSION else dtypes.BY_TL_NAME.get(name)
        return denoting(TypeRef(types.known(dtype)) if dtype else value)
    if isinstance(value, (host.Opaque, host.Int)):
        kind = types.known(INT32 if is_integer else NUMBER)
        return Value(kind, expr=coerce.as_expr(value), constexpr=True, absent=coerce.is_none(value))
    return denoting(value)


def _from_alternatives(value: host.Either, is_integer: bool) -> Value:
    first, second = from_host(value.first, is_integer), from_host(value.second, is_integer)
    named = [each for each in (first, second) if each.denotes is not None and not isinstance(each.denotes, TypeRef)]
    result = joined(value.test, first, second)
    if named and result.denotes is None:
        # Of an operation and a stand-in for machines without it, only the operation can be compiled.
        result.denotes = named[0].denotes if len(named) == 1 else value
    return result


def _element_of(given: host.HostValue) -> host.Element:
    return coerce.as_tensor(coerce.tensor_behind(coerce.present(given))).element


class Entry:
    """The parameters of a kernel that is run for a launch, or for any caller."""

    def __init__(self, trace: Trace, usage: Usage, declared: Declared) -> None:
        self._kernel, self._launch, self._usage, self._declared = trace.kernel, trace.launch, usage, declared
        self._host_facts = trace.launch.facts if trace.launch else NO_FACTS
        self._defaults = trace.kernel.defaults
        self._tuned = {} if trace.launch else trace.tuning.constants()
        self._sized: dict[str, host.HostValue] = {}
        # The host has held what a launch shows to these sizes.
        for name in (arg.arg for arg, _ in walk.parameters(trace.kernel.node.args) if arg.arg in trace.kernel.sizes):
            if (
                name not in self._tuned
                and name not in usage.pointers
                and not (trace.launch and name in trace.launch.arguments)
            ):
                size, site = trace.kernel.sizes[name], trace.kernel.module.name_site(trace.kernel.node)
                self._sized[name], self._host_facts = sized(self._given(name), size, self._host_facts, site, set())

    @property
    def facts(self) -> Facts:
        """What the host has established about sizes and flags. Its dtype tests are already in the parameters."""
        return NO_FACTS.assume(*(each for each in self._host_facts.conditions if each.kind != "in"))

    def _given(self, name: str) -> host.HostValue:
        passed = self._launch.arguments.get(name) if self._launch else None
        assumed = self._sized.get(name) or self._tuned.get(name)
        return passed.value if passed else assumed or self._kernel.ref.unknown(name)

    def parameter(self, arg: ast.arg) -> Value:
        name, given = arg.arg, self._given(arg.arg)
        if given == host.NONE and name not in self._declared:
            return literal(None)
        if is_constexpr(arg):
            return self._constexpr(name, given)
        is_used_so = name in self._usage.pointers and not coerce.is_number(given)
        is_typed = walk.last_name(arg.annotation) in dtypes.BY_TL_NAME
        if is_used_so or (isinstance(coerce.present(given), host.Tensor) and not is_typed):
            value = self._pointer(name, given)
        else:
            value = self._scalar(arg, coerce.present(given))
        value.absent = coerce.is_none(given)
        return value

    def _constexpr(self, name: str, given: host.HostValue) -> Value:
        if name in self._declared:
            return denoting(TypeRef(types.of_pointer(name, self._declared[name], frozenset(), ())))
        is_integer = (
            name in self._usage.integers or name in self._kernel.sizes or isinstance(self._defaults.get(name), host.Int)
        )
        convert = partial(from_host, is_integer=is_integer)
        tied = restated(given, self._host_facts, self._types_of, convert)
        if not tied and (options := translated(given)):
            choices = types.FLOAT_CHOICES if options[1] & dtypes.FLOATS else types.INTEGER_CHOICES
            return denoting(TypeRef(types.of_pointer(name, *options, choices)))
        value = (tied or convert(given)).copy()
        is_whole = isinstance(given, host.Int) or (is_integer and isinstance(given, host.Opaque))
        if is_whole and (fixed := self._host_facts.value(coerce.as_expr(given))) is not None:
            return literal(fixed)
        return value

    def _types_of(self, subject: Hashable) -> types.Types | None:
        """The element type of the pointers whose dtype a host test is about."""
        found = [
            self._pointer(name, passed.value).types
            for name, passed in (self._launch.arguments.items() if self._launch else ())
            if name in self._usage.pointers and coerce.as_tensor(passed.value).element.subject == subject
        ]
        return reduce(types.either, found) if found else None

    def tie_to_flag(self, name: str, pointer: Value) -> None:
        """After `bias, HAS_BIAS = x, False` on the host, `if HAS_BIAS:` never sees the dtype of the stand-in."""
        choice = _element_of(self._given(name)).choice if pointer.pointer and name not in self._declared else None
        if choice and choice.test in self._flags:
            first, second = pointer.copy(), pointer.copy()
            first.types, second.types = (
                self._pointer(name, host.Tensor(coerce.as_element(each), 0)).types
                for each in (choice.first, choice.second)
            )
            pointer.gate = (choice.test, first, second)

    @cached_property
    def _flags(self) -> set[Cond]:
        """The tests that the launch passes as `constexpr` flags, and their opposites."""
        constants = (arg.arg for arg, _ in walk.parameters(self._kernel.node.args) if is_constexpr(arg))
        tests = [each.cond for each in map(self._given, constants) if isinstance(each, host.Bool)]
        return {*tests, *(~each for each in tests)}

    def _pointer(self, name: str, given: host.HostValue) -> Value:
        element = coerce.narrowed(_element_of(given), self._host_facts)
        stated, free = (
            (self._declared[name], frozenset[DType]()) if name in self._declared else (element.stated, element.free)
        )
        holds_integers = name in self._usage.integer_pointers or not free & dtypes.FLOATS
        choices = types.INTEGER_CHOICES if holds_integers else types.FLOAT_CHOICES
        return Value(types.of_pointer(name, stated, free, choices), expr=ZERO, pointer=Pointer(frozenset({name})))

    def _scalar(self, arg: ast.arg, given: host.HostValue) -> Value:
        name = arg.arg
        if self._launch is None and self._usage.returns_value and name not in self._declared:
            if name not in self._usage.integers:
                return unknown_value(words("an argument of a helper that is not called here"))
            return Value(types.known(INT32), None)
        value = from_host(given, name in self._usage.integers).copy()
        value.constexpr, value.gate = False, None
        if value.denotes is not None and not isinstance(value.denotes, host.KernelRef):
            value = Value(types.known(INT32 if name in self._usage.integers else NUMBER))
        if value.types.within(dtypes.FLOATS):
            value = Value(types.known(FP32))
        elif value.expr is not None and self._host_facts.bounds(value.expr)[0] > dtypes.integer_range(INT32)[1]:
            value.types = types.known(INT64)
        if name in self._declared:
            value.types = types.of_pointer(name, self._declared[name], frozenset(), ())
        elif annotated := dtypes.BY_TL_NAME.get(walk.last_name(arg.annotation)):
            value.types = types.known(annotated)
        elif value.types.only == NUMBER and isinstance(self._defaults.get(name), host.Const):
            value.types = types.known(FP32 if host.constant_of(self._defaults[name]) else NUMBER)
        return value
