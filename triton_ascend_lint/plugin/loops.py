"""Questions about what loops and programs repeat, and about the sizes that change from call to call."""

from triton_ascend_lint.queries.aliasing import shared_strides
from triton_ascend_lint.queries.constants import counts_in_shapes, specialised_counts, unlaunched_counts
from triton_ascend_lint.queries.contiguity import flat_walks
from triton_ascend_lint.queries.empty_inputs import empty_grid, zero_share
from triton_ascend_lint.queries.empty_loops import empty_divisions
from triton_ascend_lint.queries.leftovers import Left, leftovers
from triton_ascend_lint.queries.overwrites import idle_axes, overwrites
from triton_ascend_lint.queries.round_trips import read_backs, sums_in_memory
from triton_ascend_lint.queries.tuning_keys import changing_keys

__all__ = [
    "Left",
    "changing_keys",
    "counts_in_shapes",
    "empty_divisions",
    "empty_grid",
    "flat_walks",
    "idle_axes",
    "leftovers",
    "overwrites",
    "read_backs",
    "shared_strides",
    "specialised_counts",
    "sums_in_memory",
    "unlaunched_counts",
    "zero_share",
]
