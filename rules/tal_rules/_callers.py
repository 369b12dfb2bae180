"""Who launches a kernel."""

from triton_ascend_lint.plugin import CheckedFile, Trace


def only_tested(file: CheckedFile) -> set[Trace]:
    """The traces of the kernels that only the tests beside them launch. Those tests pick all their data."""
    kernels = (each for each in file.kernels if each.launches and all(launch.is_own_test for launch in each.launches))
    return {trace for each in kernels for trace in each.traces}
