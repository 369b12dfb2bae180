"""What the compiler makes of masks, addresses and arithmetic."""

from triton_ascend_lint.queries.lowering.accesses import Access, Spill, bounding_compares
from triton_ascend_lint.queries.lowering.fetching import Fetch, fetches_masked_lanes, lane_loops
from triton_ascend_lint.queries.lowering.guards import Harm, LostGuard, lost_guards
from triton_ascend_lint.queries.lowering.results import cut_combiners, inexact_divisions
from triton_ascend_lint.queries.lowering.scalars import ScalarOperation, Slow, scalar_operations
from triton_ascend_lint.queries.lowering.worth import Breadth, breadth_of

__all__ = [
    "Access",
    "Breadth",
    "Fetch",
    "Harm",
    "LostGuard",
    "ScalarOperation",
    "Slow",
    "Spill",
    "bounding_compares",
    "breadth_of",
    "cut_combiners",
    "fetches_masked_lanes",
    "inexact_divisions",
    "lane_loops",
    "lost_guards",
    "scalar_operations",
]
