"""Where the lanes that a mask left out make a difference."""

from triton_ascend_lint.fixes.padding import identity_of
from triton_ascend_lint.padding.harm import harmful_uses, is_mere_doubt, may_be_meant, shared_total
from triton_ascend_lint.padding.replay import is_never_used
from triton_ascend_lint.padding.uses import Role, Use, skips_padding, undefined_uses
from triton_ascend_lint.padding.words import describe_fill, describe_mask

__all__ = [
    "Role",
    "Use",
    "describe_fill",
    "describe_mask",
    "harmful_uses",
    "identity_of",
    "is_mere_doubt",
    "is_never_used",
    "may_be_meant",
    "shared_total",
    "skips_padding",
    "undefined_uses",
]
