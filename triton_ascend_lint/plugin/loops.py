"""Questions about what loops and programs repeat, and about the sizes that change from call to call."""

from triton_ascend_lint.queries.constants import counts_in_shapes, unlaunched_counts
from triton_ascend_lint.queries.tuning_keys import changing_keys

__all__ = [
    "changing_keys",
    "counts_in_shapes",
    "unlaunched_counts",
]
