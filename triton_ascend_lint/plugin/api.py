"""What the releases have."""

from triton_ascend_lint.target.api import broken_methods, refusing_bf16
from triton_ascend_lint.target.platforms import COMPILED_RELEASE

__all__ = ["COMPILED_RELEASE", "broken_methods", "refusing_bf16"]
