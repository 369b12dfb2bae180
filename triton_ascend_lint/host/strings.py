"""Tests of strings that the source spells out, by which host helpers pick a dtype or a variant."""

from __future__ import annotations

from collections.abc import Callable

from triton_ascend_lint.signature.values import Const, HostValue, Items, constant_of, literal

_TESTS = {"startswith": str.startswith, "endswith": str.endswith}
_CONVERSIONS: dict[str, Callable[[str], str]] = {"lower": str.lower, "upper": str.upper, "strip": str.strip}


def method(receiver: HostValue, name: str, args: list[HostValue]) -> HostValue | None:
    """None unless the receiver and the arguments are known strings."""
    if not isinstance(text := constant_of(receiver), str):
        return None
    if name in _CONVERSIONS and not args:
        return Const(_CONVERSIONS[name](text))
    if name not in _TESTS or len(args) != 1:
        return None
    parts = tuple(map(constant_of, args[0].items if isinstance(args[0], Items) else args))
    return literal(_TESTS[name](text, parts)) if all(isinstance(each, str) for each in parts) else None
