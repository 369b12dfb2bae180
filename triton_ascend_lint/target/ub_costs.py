"""How each chip's compiler spends the Unified Buffer, as measured with triton-ascend 3.2.0 and ascendnpu-ir 1.2.0."""

from __future__ import annotations

from enum import Enum, auto

from triton_ascend_lint.target.dtypes import BF16, FLOATS, FP16, FP32, INT32, DType
from triton_ascend_lint.target.platforms import Chip

#: A kernel with a `tl.dot` may have its vector work shared between the two vector cores of one matrix unit.
VECTOR_CORES_PER_CUBE = 2
#: Launch options under which the compiler splits tiles further, or does not keep them in the UB.
RETILING_OPTIONS = frozenset({"tile_mix_vector_loop", "force_simt_only", "compile_mode"})
#: The compiler fuses a chain of up to this many instructions whole.
MAX_FUSED = 12
#: The most that a reduction along a long axis needs for each lane, beside its operand.
MOST_SCRATCH = 4
# A float sum along a longer axis than this adds one half to the other in a second buffer.
_ONE_PASS_LANES = 64


class Work(Enum):
    """What an operation costs beside its operands and its result. Each operation's description names one."""

    PLAIN = auto()
    ARITHMETIC = auto()
    CHOICE = auto()
    EXTREME = auto()
    #: Several instructions, with no buffer between them.
    LONG = auto()
    APPROXIMATED = auto()
    SUM = auto()
    REDUCED_EXTREME = auto()
    SCAN = auto()


def fuses_arithmetic(chip: Chip) -> bool:
    """Whether a chain of elementwise operations runs in registers, with all of its inputs in the UB at once."""
    return chip.name == "910_95"


def instructions(work: Work) -> int:
    """About how much of `MAX_FUSED` an operation takes."""
    return 5 if work in (Work.EXTREME, Work.LONG, Work.APPROXIMATED) else 2 if work is Work.CHOICE else 1


def scratch_bytes(chip: Chip, work: Work, dtype: DType, reduced_lanes: int) -> int:
    """The least that an operation needs for each lane beside its operands, when it cannot just overwrite one."""
    if work is Work.SCAN:
        return 4 if dtype == FP32 else 0
    if fuses_arithmetic(chip):
        return 0
    if work in (Work.SUM, Work.REDUCED_EXTREME) and dtype in (FP16, BF16):
        return 4 if reduced_lanes > _ONE_PASS_LANES else 0
    if work is Work.SUM:
        return 2 if dtype == FP32 and reduced_lanes > _ONE_PASS_LANES else 0
    if work is Work.ARITHMETIC and dtype == BF16:
        return 4
    if work is Work.EXTREME:
        return 8 if dtype == FP32 else 0
    if work is Work.CHOICE:
        return 4 if dtype in (FP32, INT32) else 2 if dtype in FLOATS else 0
    return 4 if work is Work.APPROXIMATED and dtype == FP32 else 0
