"""Words that the rules on bounds and coverage share."""

from triton_ascend_lint.plugin import words


def at_sizes(problem: str, sizes: str) -> str:
    return words("{problem} when {sizes}", problem=problem, sizes=sizes) if sizes else problem
