"""What the rules on bounds and coverage share."""

from triton_ascend_lint.plugin import words

MAX_GRID_PROGRAMS = 65_535


def at_sizes(problem: str, sizes: str) -> str:
    return words("{problem} when {sizes}", problem=problem, sizes=sizes) if sizes else problem
