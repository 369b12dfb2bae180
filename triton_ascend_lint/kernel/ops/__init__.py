"""What each `tl` operation does. Importing this package fills the registry."""

from triton_ascend_lint.kernel.ops import casts, creation, elementwise, functions, matmul, memory, reductions, shapes

__all__ = ["casts", "creation", "elementwise", "functions", "matmul", "memory", "reductions", "shapes"]
