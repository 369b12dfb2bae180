"""Which buffer the result of a torch function lies in."""

from __future__ import annotations

from dataclasses import replace

from triton_ascend_lint.signature.coerce import as_tensor, element_count, present
from triton_ascend_lint.signature.values import Allocation, Element, HostValue, Tensor
from triton_ascend_lint.syntax.site import Site

_FACTORIES = frozenset({"empty", "zeros", "ones", "full", "rand", "randn"})
#: The methods that give the same elements, in the same buffer or in a copy of it.
VIEWS = frozenset(
    {"view", "reshape", "view_as", "reshape_as", "flatten", "unflatten", "squeeze", "unsqueeze", "permute", "transpose"}
    | {"t", "contiguous", "detach", "to", "npu", "cuda"}
)
_CUTS = frozenset({"narrow", "select", "split", "chunk", "unbind", "tensor_split", "as_strided", "diagonal"})


def placed(result: Tensor, function: str, args: list[HostValue], site: Site) -> Tensor:
    made = function.removeprefix("new_").removesuffix("_like")
    if made in _FACTORIES or function == "clone":
        return replace(result, allocation=Allocation(element_count(result), made == "empty", site), is_cut=False)
    allocation, is_cut = None, function in _CUTS
    if function in VIEWS and args:
        source = as_tensor(args[0])
        is_reinterpreted = function == "view" and any(isinstance(present(each), Element) for each in args[1:])
        allocation, is_cut = None if is_reinterpreted else source.allocation, source.is_cut
    is_same = (result.allocation, result.is_cut) == (allocation, is_cut)
    return result if is_same else replace(result, allocation=allocation, is_cut=is_cut)
