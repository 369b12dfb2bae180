"""Chips and triton-ascend releases."""

from __future__ import annotations

from typing import NamedTuple

MAX_GRID_PROGRAMS = 65_535
MAX_TENSOR_LANES = 2**20
#: No Ascend chip has more vector cores than this, so a grid of one program a core is small.
MAX_CORES = 128


class Chip(NamedTuple):
    name: str
    ub_bytes: int
    multibuffer: bool
    fp8: bool
    #: Whether int64 arithmetic and unsigned conversions run on the vector unit.
    wide_integers: bool


class Release(NamedTuple):
    name: str
    #: The release whose API table applies.
    api: str
    #: Whether `tl.sum` and the scans widen bf16 to fp32.
    reductions_widen_bf16: bool
    #: Whether `tl.cumsum` widens narrow integers and honours `dtype=`.
    cumsum_widens_integers: bool
    #: Whether `care_padding` exists, and a masked load with no `other=` pads with zero.
    zero_padding: bool
    chained_booleans: bool
    fp8: bool
    #: Whether `tl.dot` maps "tf32" to "hf32", and ignores "hf32" on input that is not fp32.
    lenient_precision: bool
    #: Whether `tl.dot_scaled` takes uint8 scales as well as int8 ones.
    unsigned_scales: bool
    #: Whether its libdevice may hold more than its API table lists.
    growing_libdevice: bool = False


CHIPS = {
    chip.name: chip
    for chip in (
        Chip("a2", 192 * 1024, multibuffer=True, fp8=False, wide_integers=False),
        Chip("a3", 192 * 1024, multibuffer=True, fp8=False, wide_integers=False),
        Chip("910_95", 248 * 1024, multibuffer=False, fp8=True, wide_integers=True),
    )
}
CHIP_SPELLINGS = {**{name: name for name in CHIPS}, "910b": "a2", "910c": "a3", "a5": "910_95", "950": "910_95"}

_FIRST = Release(
    "3.2.0",
    api="3.2.0",
    reductions_widen_bf16=True,
    cumsum_widens_integers=False,
    zero_padding=True,
    chained_booleans=False,
    fp8=False,
    lenient_precision=False,
    unsigned_scales=False,
)
_MOVED = _FIRST._replace(name="3.2.1", api="3.2.1", fp8=True, lenient_precision=True, unsigned_scales=True)
_NEXT = _MOVED._replace(
    name="3.5", api="3.5", reductions_widen_bf16=False, cumsum_widens_integers=True, chained_booleans=True
)
_HEAD = _NEXT._replace(name="head", zero_padding=False, growing_libdevice=True)
RELEASES = {each.name: each for each in (_FIRST, _MOVED, _NEXT, _HEAD)}
RELEASE_SPELLINGS = {**{name: name for name in RELEASES}, "3.2.2": "3.2.1", "3.5.0": "3.5"}
#: The release whose compiler was run. What was seen there, and not read in the others, is reported for it alone.
COMPILED_RELEASE = _FIRST
DEFAULT_RELEASES = ("3.2.0", "3.2.1", "3.5")


def release_of_version(major: str, minor: str, patch: str) -> str | None:
    """The release that a version of the package counts as. `patch` may be empty or `*`."""
    if (int(major), int(minor)) == (3, 2) and patch != "*":
        return "3.2.1" if int(patch or 0) else "3.2.0"
    return "3.5" if (int(major), int(minor)) == (3, 5) else None


class Target(NamedTuple):
    """What the user builds for."""

    chips: tuple[Chip, ...] = tuple(CHIPS.values())
    releases: tuple[Release, ...] = tuple(map(RELEASES.__getitem__, DEFAULT_RELEASES))
    #: False when neither a flag, the config nor a pinned dependency names a release.
    release_chosen: bool = False
    all_blocks_parallel: bool = False
