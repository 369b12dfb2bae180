"""Chips, and the target: the chips and releases that a user builds for."""

from __future__ import annotations

import re
from typing import NamedTuple

from triton_ascend_lint.errors import UsageError
from triton_ascend_lint.target.release import SHIPPED, Release
from triton_ascend_lint.words import words

#: `TRITON_MAX_TENSOR_NUMEL`.
MAX_TENSOR_LANES = 2**20
#: No Ascend chip has more vector cores than this, so a grid of one program a core is small.
MAX_CORES = 128


class Chip(NamedTuple):
    name: str
    ub_bytes: int
    #: Whether the compiler double-buffers unless it is told not to.
    multibuffer: bool
    fp8: bool
    #: Whether int64 arithmetic and unsigned conversions run on the vector unit.
    wide_integers: bool
    #: One model of it, as the compiler names it.
    arch: str

    @property
    def design(self) -> tuple[object, ...]:
        """All but its names. Chips of one design share their estimates."""
        return self.ub_bytes, self.multibuffer, self.fp8, self.wide_integers

    @property
    def simt(self) -> bool:
        """Whether it can run a kernel thread by thread, as a GPU does."""
        return self.name == "910_95"


CHIPS = {
    chip.name: chip
    for chip in (
        Chip("a2", 192 * 1024, multibuffer=True, fp8=False, wide_integers=False, arch="Ascend910B4"),
        Chip("a3", 192 * 1024, multibuffer=True, fp8=False, wide_integers=False, arch="Ascend910_9391"),
        Chip("910_95", 248 * 1024, multibuffer=False, fp8=True, wide_integers=True, arch="Ascend910_9589"),
    )
}
# The compiler goes by the start of a name too. TOML reads `910_93` as the number 91093.
_SPELLINGS = {"a2": "a2|910b.*", "a3": "a3|910c|910[-_]?93.*", "910_95": "a5|950.*|910[-_]?95.*"}


def chip_named(word: str) -> Chip:
    """Raises `UsageError`, which suggests nothing: a near spelling is another chip."""
    name = word.lower().removeprefix("ascend").lstrip("-_ ")
    for chip, pattern in _SPELLINGS.items():
        if re.fullmatch(pattern, name):
            return CHIPS[chip]
    choices = words("a2 (Ascend910B), a3 (Ascend910_93) and 910_95 (Ascend950)")
    if name.startswith("310"):
        raise UsageError(
            words("the chip `{word}` is not supported: triton-ascend builds for {choices}", word=word, choices=choices)
        )
    raise UsageError(words("unknown chip `{word}`; the choices are {choices}", word=word, choices=choices))


class Target(NamedTuple):
    """What the user builds for."""

    chips: tuple[Chip, ...] = tuple(CHIPS.values())
    releases: tuple[Release, ...] = SHIPPED
    #: False when neither a flag, the config nor a pinned dependency names a release.
    release_chosen: bool = False
    all_blocks_parallel: bool = False
    chip_chosen: bool = False
