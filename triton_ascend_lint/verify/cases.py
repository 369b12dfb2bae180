"""Seeded test cases for each level: their shapes, their input values, and the edge cases."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from triton_ascend_lint.verify.arrays import Array, as_array
from triton_ascend_lint.verify.dtypes import FLOATS, name_of, storage
from triton_ascend_lint.verify.errors import VerifyError
from triton_ascend_lint.verify.inputs import FILLS, SHARES, draw
from triton_ascend_lint.verify.limits import MIN_OUTPUT_ELEMENTS, level_named

DEFAULT_BUDGET = 64 << 20
_MAX_RANK = 8
_MAX_ELEMENTS = 1 << 31
_FILL_SHAPES = ((1,), (17,), (15, 16), (2, 3, 33))
_ATTEMPTS = 200


@dataclass(frozen=True)
class Case:
    """A recipe. Its arrays are made only when asked for, so thousands of cases take no room."""

    dtype: str
    shape: tuple[int, ...]
    #: `uniform`, `tiny`, `normal` or `outliers`; a fill such as `nan`; or `real`.
    distribution: str
    seed: int = 0
    input_count: int = 1
    #: Keyword arguments for the operator, such as an axis or a layout.
    attributes: Mapping[str, Any] = field(default_factory=dict)
    #: The values that the operator is defined for.
    valid_range: tuple[float, float] = (-math.inf, math.inf)
    #: An edge case does not count towards the level.
    is_edge: bool = False
    real_inputs: tuple[Any, ...] = field(default=(), repr=False, compare=False)

    def inputs(self, rerun: int = 0) -> list[Array]:
        """Already rounded to the dtype. Each `rerun` draws fresh values."""
        if self.real_inputs:
            return [as_array(each) for each in self.real_inputs]
        random = np.random.default_rng([self.seed, rerun])
        return [
            draw(random, self.distribution, self.shape, self.dtype, self.valid_range) for _ in range(self.input_count)
        ]

    def __str__(self) -> str:
        attributes = "".join(f" {name}={value!r}" for name, value in self.attributes.items())
        return f"{self.dtype}{list(self.shape)} {self.distribution}{attributes} seed={self.seed}"


def _max_elements(dtype: str, input_count: int, budget: int) -> int:
    """Running a case holds each input at its dtype and in float64, and three outputs, one of them in float64."""
    size = storage(dtype).itemsize
    most = min(budget // (input_count * (2 * size + 8) + 2 * size + 8), _MAX_ELEMENTS + 1)
    if most < 1:
        raise VerifyError(f"a budget of {budget} bytes has no room for any case")
    return most


def _checked(dtypes: Iterable[Any] | str, ranks: Iterable[int]) -> tuple[list[str], list[int]]:
    names, listed = [name_of(each) for each in ([dtypes] if isinstance(dtypes, str) else dtypes)], list(ranks)
    if not names or not listed or not all(1 <= each <= _MAX_RANK for each in listed):
        raise VerifyError(f"cases need at least one dtype, and ranks from 1 to {_MAX_RANK}")
    return names, listed


def _combinations(attributes: Mapping[str, Sequence[Any]] | None) -> list[dict[str, Any]]:
    given = attributes or {}
    if not all(given.values()):
        raise VerifyError("every attribute needs at least one value")
    return [dict(zip(given, values, strict=True)) for values in itertools.product(*given.values())]


def _shape(random: np.random.Generator, rank: int, most: int, stepped: bool, bias: float) -> tuple[int, ...]:
    """Sizes spread evenly over the orders of magnitude. A higher `bias` favours the large ones."""
    room, extents = most ** (random.random() ** (1 / bias)), []
    for left in range(rank, 0, -1):
        extent = max(1, int(room ** (1.0 if left == 1 else random.random())))
        if stepped:
            step = int(random.choice((15, 16)))
            extent = extent // step * step or 1
        extents.append(extent)
        room /= extent
    return tuple(map(int, random.permutation(extents)))


def generate_cases(
    level: str = "L1",
    dtypes: Iterable[Any] | str = ("float16", "bfloat16", "float32"),
    *,
    ranks: Iterable[int] = range(1, _MAX_RANK + 1),
    attributes: Mapping[str, Sequence[Any]] | None = None,
    input_count: int = 1,
    valid_range: tuple[float, float] = (-math.inf, math.inf),
    real_inputs: Iterable[Sequence[Any]] = (),
    count: int | None = None,
    max_bytes: int = DEFAULT_BUDGET,
    seed: int = 0,
) -> list[Case]:
    """Distinct cases that cross every dtype, rank and attribute value; by default as many as the level needs.

    `real_inputs` holds argument lists from real models. One is added for every two generated cases, as L2 asks.
    """
    chosen, (names, listed) = level_named(level), _checked(dtypes, ranks)
    crossing = list(itertools.product(_combinations(attributes), listed, names))
    wanted = max(chosen.cases, chosen.cases_per_dtype * len(names), len(crossing)) if count is None else count
    random, deck, seen = np.random.default_rng(seed), list[str](), set()
    cases: list[Case] = []
    elements = 0
    while len(cases) < wanted or (count is None and elements < MIN_OUTPUT_ELEMENTS):
        deck = deck or [str(each) for each in random.permutation(SHARES[chosen.name])]
        slot, distribution = len(cases) % len(crossing), deck.pop()
        options, rank, dtype = crossing[slot]
        most = min(_max_elements(dtype, input_count, max_bytes), _MAX_ELEMENTS)
        shapes = (_shape(random, rank, most, chosen.name == "L0", 1 + tries / 10) for tries in range(_ATTEMPTS))
        # A new seed does not make a new case.
        shape = next((each for each in shapes if (slot, distribution, each) not in seen), None)
        if shape is None:
            raise VerifyError(f"a budget of {max_bytes:,} bytes has room for only {len(cases):,} distinct cases")
        seen.add((slot, distribution, shape))
        elements += math.prod(shape)
        cases.append(Case(dtype, shape, distribution, int(random.integers(1 << 62)), input_count, options, valid_range))
    return cases + [_real(each) for each in itertools.islice(real_inputs, len(cases) // 2)]


def _real(arguments: Sequence[Any]) -> Case:
    first = as_array(arguments[0])
    return Case(first.dtype.name, first.shape, "real", input_count=len(arguments), real_inputs=tuple(arguments))


def edge_cases(
    dtypes: Iterable[Any] | str = ("float16", "bfloat16", "float32"),
    *,
    ranks: Iterable[int] = range(1, _MAX_RANK + 1),
    attributes: Mapping[str, Any] | None = None,
    input_count: int = 1,
    valid_range: tuple[float, float] = (-math.inf, math.inf),
    max_bytes: int = DEFAULT_BUDGET,
) -> list[Case]:
    """Empty axes, single elements, NaN and inf fills, and an axis of 2**31 + 1 where the budget has room for it."""
    names, listed = _checked(dtypes, ranks)

    def recipes(dtype: str) -> Iterator[tuple[tuple[int, ...], str]]:
        for rank in listed:
            yield (1,) * rank, "uniform"
            for axis in range(rank):
                yield tuple(0 if each == axis else 2 for each in range(rank)), "uniform"
                yield tuple(_MAX_ELEMENTS + 1 if each == axis else 1 for each in range(rank)), "uniform"
        for fill, (index, shape) in itertools.product(FILLS if dtype in FLOATS else (), enumerate(_FILL_SHAPES)):
            rank = len(shape) if len(shape) in listed else listed[index % len(listed)]
            yield (shape if rank == len(shape) else (1,) * (rank - 1) + (math.prod(shape),)), fill

    return [
        Case(dtype, shape, distribution, 0, input_count, attributes or {}, valid_range, is_edge=True)
        for dtype in names
        for shape, distribution in recipes(dtype)
        if math.prod(shape) <= _max_elements(dtype, input_count, max_bytes)
    ]
