"""How each chip's compiler spends its memory, as measured with triton-ascend 3.2.0 and ascendnpu-ir 1.2.0."""

from __future__ import annotations

from enum import Enum, auto

from triton_ascend_lint.target.dtypes import BF16, FLOATS, FP16, FP32, INT32, DType
from triton_ascend_lint.target.platforms import Chip

#: A kernel with a `tl.dot` may have its vector work shared between the two vector cores of one matrix unit.
VECTOR_CORES_PER_CUBE = 2
#: Launch options under which the compiler splits tiles further, or does not keep them in the UB.
RETILING_OPTIONS = frozenset({"tile_mix_vector_loop", "tile_mix_cube_loop", "force_simt_only", "compile_mode"})
OPTIONS_THAT_KEEP_THE_LAYOUT = frozenset({"num_warps", "num_stages", "num_ctas", "multibuffer", "debug"})
L1_BYTES = 512 * 1024
#: The matrix unit works on pieces with this many rows.
FRACTAL_LANES = 16
#: The vector unit reads and writes blocks of this size, which must start at a multiple of it.
BLOCK_BYTES = 32
#: What `tl.join` needs on A2 for each lane of its result, beside that.
SCRATCH_OF_INTERLEAVING = 16
#: A size is advised when this many times its lower bound fits.
MARGIN = 1.5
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
    #: Ends by dividing one tile that it has made by another.
    QUOTIENT = auto()
    SUM = auto()
    REDUCED_EXTREME = auto()
    SCAN = auto()


#: The tiles that some operations keep at once on A2.
TEMPORARIES, TEMPORARIES_OF_RANDOM = {Work.APPROXIMATED: 3, Work.QUOTIENT: 2}, 5


def l0c_bytes(chip: Chip) -> int:
    return (256 if chip.name == "910_95" else 128) * 1024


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


def scratch_of_reduction(adds: bool, dtype: DType, lanes: int, rows: int) -> float:
    """What A2 needs beside the operand of a reduction along its last axis, as a share of that operand."""
    if dtype != FP32:
        return 2 if lanes <= _ONE_PASS_LANES else 0
    return 0.5 if lanes > _ONE_PASS_LANES and (adds or rows > 1) else 0
