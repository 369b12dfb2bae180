"""What each operation takes and gives. Importing this package fills the registry."""

from triton_ascend_lint.kernel.ops import (
    casts,
    control,
    creation,
    elementwise,
    functions,
    matmul,
    memory,
    reductions,
    shapes,
)

__all__ = ["casts", "control", "creation", "elementwise", "functions", "matmul", "memory", "reductions", "shapes"]
