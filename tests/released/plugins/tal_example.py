"""An atomic add of fp16 values rounds at every step.

Add into an fp32 buffer, and narrow it once at the end.
"""

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Report, Severity, dtype_notes, rule


@rule("EX101", "fp16-atomic-add", Severity.WARNING)
def check(file: CheckedFile) -> Iterator[Report]:
    for op in file.ops("atomic_add"):
        if "fp16" in op.operand.types.stated:
            yield Report(op, "this atomic add accumulates in fp16", "add into an fp32 buffer", dtype_notes(op.operand))
