"""The releases of triton-ascend. Each file of `releases/` gives the fields in which one differs from another."""

from __future__ import annotations

import json
import os
import re
from typing import NamedTuple

_FOLDER = os.path.join(os.path.dirname(__file__), "releases")


class Release(NamedTuple):
    name: str
    #: Whether upstream published it. Those that it did are the default.
    shipped: bool
    #: Whether its compiler was run. What was only seen that way is reported for it alone.
    was_run: bool
    #: Whether stock Triton of that version can stand in for its front end.
    is_stock_front_end: bool
    sum_widens_bf16: bool
    #: Masks count as narrow integers.
    sum_widens_integers: bool
    #: Whether `tl.sum` takes `dtype=` and does nothing with it.
    sum_ignores_dtype: bool
    cumsum_widens_integers: bool
    #: Whether `tl.max` and `tl.min` give int32 for narrow integers.
    extremes_widen_integers: bool
    #: Whether `tl.cdiv` is `(x + div - 1) // div`, which promotes as those operators do.
    cdiv_is_written_in_triton: bool
    #: Otherwise `tl.softmax` gives fp32 for 16-bit floats.
    softmax_keeps_dtype: bool
    #: Whether a masked load with no `other=` pads with zero, and whether `care_padding=False` turns that off.
    zero_padding: bool
    care_padding: bool
    chained_booleans: bool
    #: Whether it warns of `and` and `or` between tensors.
    deprecates_tensor_keywords: bool
    #: Whether the functions that are themselves written in Triton work as methods, as in `x.sum(0)`.
    jit_methods: bool
    fp8: bool
    #: Whether `tl.dot` maps "tf32" to "hf32", and ignores "hf32" on input that is not fp32.
    lenient_precision: bool
    allow_tf32: bool
    #: Whether the `acc` of `tl.dot` must have the dtype `out_dtype`, even where the result has another.
    accumulator_is_out_dtype: bool
    #: Whether `tl.dot_scaled` takes uint8 scales as well as int8 ones.
    unsigned_scales: bool
    #: Whether a large grid is folded onto the cores by default, for the kernels that allow it.
    folds_grid: bool
    simt_needs_powers_of_two: bool
    #: Whether `boundary_check` also leaves out the lanes before index 0.
    clips_block_start: bool
    #: Whether the bounds in a mask still limit a load or store when the rest is dropped, and the trips of a gather.
    keeps_bounds: bool
    #: Whether a store that loses its mask takes a lock between reading the block and writing it back.
    locks_masked_stores: bool
    #: Whether it has a pass that turns some `//`, `%` and carried pointers back into rows.
    regroups_addresses: bool
    #: Whether 910_95 by default runs gathers and irregular masks thread by thread, which keeps every mask.
    gathers_in_simt: bool
    #: Whether the functions of the generic `tl.extra.libdevice` can be imported, and do nothing.
    stub_libdevice: bool
    #: Whether `tl.math` lends its name to some of libdevice's functions.
    math_holds_libdevice: bool
    #: Names, with spaces between them. After 3.2.0 this holds only on the SIMT path of 910_95.
    libdevice_refuses_bf16: str
    #: Whether it is an error to have more names than values in an assignment.
    unpacks_strictly: bool
    #: What it refuses and another release takes, as the words that `Rejection.only` uses.
    refuses: str


def _numbers(name: str) -> tuple[int, ...]:
    return tuple(map(int, name.split(".")))


def _loaded() -> dict[str, Release]:
    found: dict[str, Release] = {}
    names = (each.removesuffix(".json") for each in os.listdir(_FOLDER) if each.endswith(".json"))
    for name in sorted(names, key=_numbers):
        with open(os.path.join(_FOLDER, f"{name}.json"), encoding="utf-8") as file:
            facts = json.load(file)
        inherited = found[facts.pop("like")]._asdict() if "like" in facts else {}
        found[name] = Release(**{**inherited, **facts, "name": name})
    return found


#: Oldest first.
RELEASES = _loaded()
SHIPPED = tuple(each for each in RELEASES.values() if each.shipped)
NEWEST = [*RELEASES.values()][-1]


def release_named(word: str) -> Release | None:
    """The release that `head`, or a version such as `3.6.0.post2`, stands for."""
    version = re.fullmatch(r"v?(\d{1,4}\.\d{1,4})(\.\d{1,4})?(?:[-._]?(?:a|b|rc|post|dev)\d*)*(?:\+[\w.]+)?", word)
    if version is None:
        return NEWEST if word == "head" else None
    return RELEASES.get(version[1] + (version[2] or "")) or RELEASES.get(version[1] if version[2] else "")


def nearest_release(numbers: tuple[int, ...]) -> Release:
    """For a version that tal does not know: the last shipped release before it, or else the first."""
    return max((each for each in SHIPPED if _numbers(each.name) <= numbers), key=SHIPPED.index, default=SHIPPED[0])
