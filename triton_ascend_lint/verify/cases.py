"""Seeded test cases for each level: their shapes, their input values, and the edge cases."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from triton_ascend_lint.verify.arrays import Array, as_array
from triton_ascend_lint.verify.axes import Axes, RelatedShapes, Shape, Shapes, related_shapes
from triton_ascend_lint.verify.dtypes import FLOATS, name_of, storage
from triton_ascend_lint.verify.errors import VerifyError
from triton_ascend_lint.verify.inputs import FILLS, MIXED_SHARES, SHARES, draw
from triton_ascend_lint.verify.limits import MIN_OUTPUT_ELEMENTS, level_named, standard_named

DEFAULT_BUDGET = 64 << 20
_MAX_RANK = 8
_MAX_ELEMENTS = 1 << 31
_FILL_SHAPES = ((1,), (17,), (15, 16), (2, 3, 33))
_ATTEMPTS = 200


@dataclass(frozen=True)
class Case:
    """A recipe. Its arrays are made only when asked for, so thousands of cases take no room."""

    dtype: str
    #: That of the first input.
    shape: tuple[int, ...]
    #: `uniform`, `tiny`, `normal`, `narrow-normal` or `outliers`; a fill such as `nan`; or `real`.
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
    #: The shape of each input, where they are not all `shape`.
    shapes: tuple[Shape, ...] = ()
    #: The standard that the case was made for, where one was named.
    standard: str | None = None
    #: It differs from an earlier case only in its seed, and so does not count towards the level.
    is_repeat: bool = False

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        return self.shapes or (self.shape,) * self.input_count

    def inputs(self, rerun: int = 0) -> list[Array]:
        """Already rounded to the dtype. Each `rerun` draws fresh values."""
        if self.real_inputs:
            return [as_array(each) for each in self.real_inputs]
        random = np.random.default_rng([self.seed, rerun])
        return [draw(random, self.distribution, each, self.dtype, self.valid_range) for each in self.input_shapes]

    def __str__(self) -> str:
        attributes = "".join(f" {name}={value!r}" for name, value in self.attributes.items())
        shapes = "".join(str(list(each)) for each in self.shapes or [self.shape])
        return f"{self.dtype}{shapes} {self.distribution}{attributes} seed={self.seed}"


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
    given = {name: [each] if isinstance(each, str) else each for name, each in (attributes or {}).items()}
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
    shapes: Shapes | None = None,
    axes: Axes | None = None,
    standard: str | None = None,
) -> list[Case]:
    """Distinct cases that cross every dtype, rank and attribute value; by default as many as the level needs.

    `real_inputs` holds argument lists from real models. One is added for every two generated cases, as L2 asks.
    `shapes` names the axes of each input, as in `["M, N", "N"]`, in place of `ranks` and `input_count`. `axes` pins
    one to a number, bounds it by a pair, or gives a list or range of its choices. `standard="mixed"` draws the
    values that the mixed tolerance is meant for.
    """
    chosen, (names, listed), standard = level_named(level), _checked(dtypes, ranks), standard_named(standard)
    related = related_shapes(shapes, axes)
    input_count, stepped = len(related.inputs) if related else input_count, chosen.name == "L0"
    crossing = list(itertools.product(_combinations(attributes), listed[:1] if related else listed, names))
    wanted = max(chosen.cases, chosen.cases_per_dtype * len(names), len(crossing)) if count is None else count
    shares = MIXED_SHARES if standard == "mixed" else SHARES[chosen.name]
    random, deck, seen, exhausted = np.random.default_rng(seed), list[str](), set(), set()

    def drawn(rank: int, most: int, bias: float) -> tuple[Shape, ...]:
        return related.draw(random, most, stepped, bias) if related else (_shape(random, rank, most, stepped, bias),)

    cases: list[Case] = []
    elements, slots = 0, itertools.cycle(range(len(crossing)))
    while len(cases) < wanted or (count is None and elements < MIN_OUTPUT_ELEMENTS):
        deck = deck or [str(each) for each in random.permutation(shares)]
        slot, distribution = next(slots), deck.pop()
        options, rank, dtype = crossing[slot]
        most = min(_max_elements(dtype, input_count, max_bytes), _MAX_ELEMENTS)
        attempts = range(0 if (slot, distribution) in exhausted else _ATTEMPTS)
        candidates = (drawn(rank, most, 1 + tries / 10) for tries in attempts)
        # A new seed does not make a new case.
        fresh = next((each for each in candidates if (slot, distribution, each) not in seen), None)
        if fresh is None and not related:
            raise VerifyError(f"a budget of {max_bytes:,} bytes has room for only {len(cases):,} distinct cases")
        if fresh is None:
            exhausted.add((slot, distribution))
            if count is None and len(exhausted) == len(crossing) * len(set(shares)):
                break
            if count is None:
                continue
        sizes = fresh or drawn(rank, most, 1)
        seen.add((slot, distribution, sizes))
        elements += math.prod(sizes[0])
        case = Case(dtype, sizes[0], distribution, int(random.integers(1 << 62)), input_count, options, valid_range)
        cases.append(replace(case, shapes=sizes if related else (), standard=standard, is_repeat=fresh is None))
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
    shapes: Shapes | None = None,
    axes: Axes | None = None,
    standard: str | None = None,
) -> list[Case]:
    """Empty axes, single elements, NaN and inf fills, and an axis of 2**31 + 1 where the budget has room for it.

    `shapes`, `axes` and `standard` are as for `generate_cases`. An axis with bounds is tried at each of them.
    """
    (names, listed), related = _checked(dtypes, ranks), related_shapes(shapes, axes)
    input_count, cases = len(related.inputs) if related else input_count, []
    for dtype in names:
        most, fills = _max_elements(dtype, input_count, max_bytes), list(FILLS) if dtype in FLOATS else []
        for sizes, distribution in _related_edges(related, fills, most) if related else _edges(listed, fills):
            if max(map(math.prod, sizes)) <= most:
                case = Case(dtype, sizes[0], distribution, 0, input_count, attributes or {}, valid_range, is_edge=True)
                cases.append(replace(case, shapes=sizes if related else (), standard=standard_named(standard)))
    return cases


def _edges(ranks: list[int], fills: list[str]) -> Iterator[tuple[tuple[Shape, ...], str]]:
    for rank in ranks:
        yield ((1,) * rank,), "uniform"
        for axis in range(rank):
            yield (tuple(0 if each == axis else 2 for each in range(rank)),), "uniform"
            yield (tuple(_MAX_ELEMENTS + 1 if each == axis else 1 for each in range(rank)),), "uniform"
    for fill, (index, shape) in itertools.product(fills, enumerate(_FILL_SHAPES)):
        rank = len(shape) if len(shape) in ranks else ranks[index % len(ranks)]
        yield (shape if rank == len(shape) else (1,) * (rank - 1) + (math.prod(shape),),), fill


def _related_edges(related: RelatedShapes, fills: list[str], most: int) -> Iterator[tuple[tuple[Shape, ...], str]]:
    related.require_room(most)
    yield from ((each, "uniform") for each in related.extremes(_MAX_ELEMENTS + 1))
    yield from itertools.product(dict.fromkeys(map(related.ending_in, _FILL_SHAPES)), fills)
