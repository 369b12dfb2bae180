"""Turn a launch signature into the signature and the constants that the compiler needs, guessing what it lacks."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping

from triton_ascend_lint.compile.guessing import COUNT, REAL, Guesses, Style
from triton_ascend_lint.compile.lifting import Lifter, UnliftableError
from triton_ascend_lint.compile.request import Attempt, Bound
from triton_ascend_lint.compile.roles import Roles
from triton_ascend_lint.kernel.trace import Trace, Value
from triton_ascend_lint.kernel.types import FLOAT_CHOICES, Types
from triton_ascend_lint.signature import coerce
from triton_ascend_lint.signature import values as host
from triton_ascend_lint.signature.globals import Globals
from triton_ascend_lint.symbolic.conditions import Cond, all_of, less
from triton_ascend_lint.symbolic.expr import ZERO, of_atom
from triton_ascend_lint.symbolic.facts import CONFIG, NO_FACTS
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.target import api
from triton_ascend_lint.target.dtypes import (
    FLOATS,
    FP32,
    INT32,
    INT64,
    NUMBER,
    TL_NAME,
    UNSUPPORTED,
    DType,
    in_order,
    in_signature,
)
from triton_ascend_lint.words import words

#: The length of an axis, by the number of axes that its tile has: as usual, and small.
_LENGTHS = {1: (1024, 64), 2: (64, 16), 3: (16, 8)}


class Specialiser:
    """For one trace, whose launch may be None."""

    def __init__(self, trace: Trace, around: Globals, lifter: Lifter, forced: Mapping[str, int]) -> None:
        self._trace, self._around, self._lifter, self._forced = trace, around, lifter, forced
        self.roles = Roles(trace)
        self._values = {name: op.result for name, op in trace.parameters.items()}
        self._constexprs = {arg.arg for arg, _ in walk.parameters(trace.kernel.node.args) if walk.is_constexpr(arg)}
        self._passed = {name: each.value for name, each in trace.launch.passed} if trace.launch else {}
        self._facts = (
            trace.launch.facts.assume(*trace.ops[0].facts.conditions)
            if trace.launch and trace.ops
            else trace.ops[0].facts
            if trace.ops
            else NO_FACTS
        )
        flags = (each.cond for each in self._passed.values() if isinstance(each, host.Bool))
        self._host_tests = {side for each in flags for side in (*each.conjuncts, *(~each).conjuncts)}
        self._host_tests |= {~each for each in self._host_tests}
        integers = {
            name: each
            for name, each in self._values.items()
            if not each.pointer and each.expr is not None and name not in self.roles.tile_ranks
        }
        self._unit_strides = self.roles.unit_strides(
            {
                name: atom
                for name, each in integers.items()
                if each.expr and (atom := each.expr.atom) and atom.kind == "symbol"
            }
        )

    def attempt(self, style: Style, config: int | None) -> Attempt:
        given = {name: self._given(name, config) for name in self._values}
        dtypes = {name: _dtype_in(each.types, style) for name, each in self._values.items() if self._is_pointer(name)}
        for name in (each for each in dtypes if self._values[each].types.is_guess):
            dtypes[name] = self.roles.integers_in(name) or dtypes[name]
        guess = self._guesses(style, config, given, dtypes)
        found = Attempt(signature={}, constants={}, options={}, globals=[], guessed=[], is_small=style.is_small)
        for name, value in self._values.items():
            guess.touched = {}
            is_guess = self._add(found, name, value, given[name], guess, style, dtypes.get(name))
            found["guessed"] += [name] * (
                is_guess or (bool(guess.touched) and name in self._constexprs and name not in self._forced)
            )
        tuned = self._trace.tuning.configs[config].by_name() if config is not None else {}
        for name, option in {**self._passed, **tuned}.items():
            if name not in self._values and api.is_option(name) and (constant := host.constant_of(option)) is not None:
                found["options"][name] = constant
        found["globals"] = self._lifter.globals(guess, found["guessed"])
        return found

    def _is_pointer(self, name: str) -> bool:
        """One that is a number by default is a pointer only in the launches that go through it."""
        is_number = isinstance(host.constant_of(self._trace.kernel.defaults.get(name, host.NONE)), (int, float))
        return bool(self._values[name].pointer) and (not is_number or self.roles.is_accessed(name))

    def _given(self, name: str, config: int | None) -> host.HostValue:
        tuned = self._trace.tuning.configs[config].by_name() if config is not None else {}
        if name in self._forced and name in self._constexprs and name not in tuned:
            return host.literal(self._forced[name])
        unknown = host.Opaque((self._trace.kernel.ref, name), name)
        stated = self._trace.kernel.sizes.get(name)
        return (
            tuned.get(name)
            or self._passed.get(name)
            or (None if stated else self._trace.kernel.defaults.get(name))
            or unknown
        )

    def _guesses(
        self, style: Style, config: int | None, given: dict[str, host.HostValue], dtypes: dict[str, DType]
    ) -> Guesses:
        subjects: dict[Hashable, Hashable] = {
            coerce.as_tensor(given[name]).element.subject: each for name, each in dtypes.items()
        }
        subjects.update({None: FLOAT_CHOICES[style.choice], CONFIG: config or 0})
        facts = self._facts.for_each_config(len(self._trace.tuning.configs))[config or 0]
        guess = Guesses(style, facts, subjects)
        # A bound that the user states is the case that must work.
        sizes = self._trace.kernel.sizes
        stated = [each for each in facts.conditions if self._around.is_stated(each)]
        bounded = [
            *(atom for each in stated for atom in each.args[0].factors()),
            *(atom for name in sizes.keys() & given.keys() if (atom := coerce.as_expr(given[name]).atom)),
        ]
        for atom in bounded:
            if (high := facts.bounds(of_atom(atom))[1]) < math.inf:
                guess.fix(atom, int(high))
        for name in sorted(self._unit_strides & self._constexprs):
            guess.number(coerce.as_expr(given[name]), 1)
        for name in sorted(self.roles.tile_ranks, key=lambda each: self._length(each, style)):
            guess.number(coerce.as_expr(given[name]), self._length(name, style))
        for name in (each for each in self._values if each in self._constexprs):
            if isinstance(given[name], (host.Int, host.Opaque)) and not self.roles.is_flag(name):
                codes = self.roles.codes(name)
                guess.number(coerce.as_expr(given[name]), codes[-style.flags] if codes else COUNT)
        guess.satisfy(self._conditions(facts.conditions))
        return guess

    def _length(self, name: str, style: Style) -> int:
        rank = min(self.roles.tile_ranks[name], max(_LENGTHS))
        return COUNT if self.roles.is_unrolled(name) else _LENGTHS[rank][style.is_small]

    def _conditions(self, of_host: Mapping[Cond, None]) -> list[Cond]:
        """What the host has established, what the kernel asserts, and that no tile is empty."""
        trace = self._trace
        asserts = (op for op in trace.find("static_assert") if op.operand.constexpr)
        implied = [op.operand.as_cond() | ~all_of(op.facts.conditions) for op in asserts]
        return list(
            dict.fromkeys(
                [*of_host, *(less(ZERO, each) for each in self.roles.extents if each.constant is None), *implied]
            )
        )

    def _add(
        self,
        found: Attempt,
        name: str,
        value: Value,
        given: host.HostValue,
        guess: Guesses,
        style: Style,
        element: DType | None,
    ) -> bool:
        """Returns whether that took a guess other than at a number."""
        if style.flags and element and given is not coerce.present(given):
            guess.holds(coerce.is_none(given))
            found["signature"][name] = "*" + in_signature(element)
            return bool(guess.touched) or value.types.only is None
        while isinstance(given, host.Either):
            given = given.first if guess.holds(given.test) else given.second
        is_tested = any(op.name == "static_test" for op in self._trace.parameters[name].users)
        is_optional = isinstance(given, host.Opaque) and (is_tested or coerce.is_none(given) in self._host_tests)
        if given == host.NONE or (is_optional and guess.holds(coerce.is_none(given))):
            found["constants"][name] = {"literal": None}
            return bool(guess.touched)
        if element and name not in self._constexprs:
            found["signature"][name] = "*" + in_signature(element)
            return value.types.only is None
        if (
            name in self._constexprs
            or isinstance(given, (host.KernelRef, host.External))
            or isinstance(host.constant_of(given), str)
        ):
            found["constants"][name], is_guess = self._constant(name, value, given, guess, style)
            if style.overrules and guess.touched and name in self.roles.tile_ranks and self.roles.is_stepped(name):
                found["constants"][name] = {"literal": self._length(name, style)}
            return is_guess
        if isinstance(given, host.Items):
            raise UnliftableError(words("the launch passes a tuple as `{name}`", name=name))
        known = self._facts.value(given.expr) if isinstance(given, host.Int) else None
        # The launcher passes an integer that equals 1 as a constant.
        if (
            known == 1 or (known is None and name in self._unit_strides)
        ) and name not in self._trace.kernel.unspecialised:
            found["constants"][name] = {"literal": 1}
            return known is None
        is_open = known is None and name not in self._trace.declared and value.types.only in (NUMBER, INT32, None)
        dtype = NUMBER if value.pointer else value.types.only or NUMBER
        if dtype == NUMBER and self.roles.meets_floats(name):
            dtype = FP32
        elif is_open:
            # A seed or an offset may not fit in 32 bits.
            dtype = INT64 if style.integers == INT32 else INT32
        found["signature"][name] = in_signature(INT32 if dtype == NUMBER else dtype)
        return (dtype == INT64 and is_open) or (value.types.only == NUMBER and bool(self._trace.parameters[name].users))

    def _constant(
        self, name: str, value: Value, given: host.HostValue, guess: Guesses, style: Style
    ) -> tuple[Bound, bool]:
        roles = self.roles
        is_open = isinstance(given, (host.Opaque, host.Element, host.Handle, host.Tensor)) or (
            isinstance(given, host.External) and not given.name.startswith("triton")
        )
        if name in self._trace.declared or (is_open and roles.is_dtype(name)):
            dtype = _dtype_in(value.as_dtype, style) if value.as_dtype else FLOAT_CHOICES[style.choice]
            return {"dotted": [f"{api.LANGUAGE}.{TL_NAME[dtype]}"]}, name not in self._trace.declared
        if not is_open:
            return self._lifter.bound(name, given, guess), False
        if strings := roles.strings(name):
            return {"literal": strings[-style.flags]}, True
        if name not in roles.tile_ranks and roles.is_flag(name):
            return {"literal": guess.holds(coerce.as_cond(given))}, False
        is_real = (
            value.types.only == NUMBER
            and name not in roles.tile_ranks
            and not roles.codes(name)
            and roles.meets_floats(name)
        )
        return {"literal": REAL if is_real else guess.number(coerce.as_expr(given))}, is_real


def _dtype_in(types: Types, style: Style) -> DType:
    usual = FLOAT_CHOICES[style.choice]
    if style.integers and types.callers and types.within(FLOATS):
        return style.integers
    options = types.by_choice[style.choice] or types.possible
    supported = options - UNSUPPORTED or options
    ordered = in_order(supported & FLOATS or supported)
    return usual if usual in options or not ordered else ordered[-style.flags]
