"""Search for the largest block sizes that compile, among the powers of two."""

from __future__ import annotations

from collections.abc import Callable

from triton_ascend_lint.compile.request import Answer
from triton_ascend_lint.target.platforms import MAX_TENSOR_LANES

Sizes = dict[str, int]
#: A tile that is shorter on an axis is not worth having, and `tl.dot` may refuse it.
_USEFUL = 16


def fitted(sizes: Sizes, stepped: list[str], first: Answer, ask: Callable[[Sizes], Answer], grow: bool) -> Sizes | None:
    """None when none compile. Those that must cover a whole axis shrink last, and grow only if there are no others."""
    free = [name for name in sizes if name in stepped] or list(sizes)
    shrunk: list[str] = []
    answer = first
    while answer.stage:
        tiers = [(free, _USEFUL), (free, 1), (list(sizes), _USEFUL), (list(sizes), 1)]
        larger = next(filter(None, ([name for name in names if sizes[name] > least] for names, least in tiers)), None)
        if larger is None or not answer.is_too_large:
            return None
        name = max(larger, key=sizes.__getitem__)
        sizes = {**sizes, name: 1 << (sizes[name] - 1).bit_length() - 1}
        shrunk.append(name)
        answer = ask(sizes)
    # What shrank before the last step may not have had to.
    growing = list(dict.fromkeys(each for each in shrunk if each != shrunk[-1])) if shrunk else free * grow
    compiling = sizes
    while growing:
        name = min(growing, key=sizes.__getitem__)
        doubled = {**sizes, name: 1 << sizes[name].bit_length()}
        if doubled[name] <= MAX_TENSOR_LANES and not ask(doubled).stage:
            sizes = doubled
        else:
            growing.remove(name)
    # No tile that large fits, so such a size makes none in this specialisation.
    return {name: compiling[name] if size == MAX_TENSOR_LANES else size for name, size in sizes.items()}
