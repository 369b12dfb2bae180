"""What the rules on the compiler's lowering share."""

from triton_ascend_lint.plugin import CheckedFile, Chip, words

#: A loop of no more trips than this costs about what a copy does.
FEW_LANES = 16


def without_vector_integers(file: CheckedFile) -> list[Chip]:
    """A2 and A3, whose back end is not that of 910_95."""
    return [chip for chip in file.target.chips if not chip.wide_integers]


def trips(lanes: float) -> str:
    """`lanes` is a bound, which may come from an assertion and lie well above what is launched."""
    if lanes == float("inf"):
        return words("a trip for each lane")
    return words("up to {count} trips", count=f"{int(lanes):,}")
