"""The uses of types, pointers and run-time values that the compiler rejects, for TAL601."""

from __future__ import annotations

from collections.abc import Iterator

from triton_ascend_lint.plugin import CheckedFile, Launch, Note, Op, Report, Value, dtype_notes, edits, fault, words
from triton_ascend_lint.plugin.queries import compiled_ops, differing_types


def rejected_types(file: CheckedFile) -> Iterator[Report]:
    for op in compiled_ops(file.traces, "load", "store"):
        yield from _access(op)
    for op in compiled_ops(file.traces, "cast"):
        if op.result.pointer and op.operand.is_tensor and not op.operand.pointer and not op.operand.types.reason:
            advice = words("cast one scalar address to a pointer, and add the offsets to that")
            yield Report(
                op, fault("tensor-of-addresses", "a tensor of integers cast to pointers does not compile"), advice
            )
    for op in compiled_ops(file.traces, "arange"):
        launch = op.trace.launch
        if launch and (launch.constant("compile_mode") == "simt_only" or launch.constant("force_simt_only")):
            yield from _lanes_in_simt(op, launch)


def _lanes_in_simt(op: Op, launch: Launch) -> Iterator[Report]:
    lengths = (facts.value(extent) for facts in launch.cases for extent in op.result.shape or ())
    if length := next((each for each in lengths if each and each & (each - 1)), None):
        yield Report(
            op,
            fault(
                "simt-arange",
                "in SIMT-only mode the length of `tl.arange` must be a power of two, not {length}",
                length=length,
            ),
            help=words("round the length up with `triton.next_power_of_2`, and mask the rest"),
            notes=[Note(launch.site, words("this launch asks for SIMT-only mode"))],
            releases=[each for each in op.trace.releases if each.simt_needs_powers_of_two],
        )


def _is_given(value: Value | None) -> bool:
    """Whether an optional argument is surely there."""
    return value is not None and value.is_given and value.items != () and not _is_unknown(value)


def _is_unknown(value: Value) -> bool:
    return bool(value.types.reason) and value.items is None


def _access(op: Op) -> Iterator[Report]:
    address = op.operand
    if address.op and address.op.name == "merge":
        return
    if address.pointer and address.pointer.block:
        if name := next((each for each in ("mask", "other") if _is_given(op.given(each))), None):
            yield Report(
                op,
                fault("masked-block-pointer", "`{name}=` does not compile with a block pointer", name=name),
                words("use `boundary_check=` and `padding_option=`"),
            )
        elif op.name == "store" and address.types.only != "int1":
            yield from _block_store(op)
    elif _is_given(op.given("other")) and not op.given("mask") and "**" not in op.args:
        fix = None if "mask" in op.args else edits.remedy(edits.remove_keyword(op, "other"), safe=False)
        yield Report(
            op,
            fault("other-without-mask", "`other=` without `mask=` does not compile"),
            words("add the mask, or remove `other=`"),
            fix=fix,
        )
    elif address.pointer and address.is_tensor and _names_axes(op.given("boundary_check")):
        yield Report(
            op,
            fault("boundary-check-without-block", "`boundary_check=` compiles only with a block pointer"),
            words("use `mask=`"),
        )


def _names_axes(checked: Value | None) -> bool:
    """`(0)` is no tuple, and the front end takes it for no check."""
    return checked is not None and _is_given(checked) and checked.constant != 0


def _block_store(op: Op) -> Iterator[Report]:
    value = op.args["value"]
    if pair := differing_types(op.operand, value, in_shape=False):
        yield Report(
            op,
            fault(
                "block-store-dtype",
                "a store through a block pointer converts nothing, but this one stores {value} to {pointer}",
                value=pair[1],
                pointer=pair[0],
            ),
            help=words("cast the value with `.to(pointer.dtype.element_ty)`"),
            notes=[*dtype_notes(op.operand), *dtype_notes(value)],
        )
