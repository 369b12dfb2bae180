"""The Python constructs that the compiler rejects, for TAL601."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from triton_ascend_lint.plugin import CheckedFile, Op, Remedy, Report, Value, edits, fault, words
from triton_ascend_lint.plugin.queries import compiled_ops, has_name, is_broken_method, run_time_origin

_INSTEAD_OF = {
    "break": words("use a `while` loop with the test in its condition, or shorten the range"),
    "continue": words("put the rest of the body under an `if`"),
    "return": words("put the rest of the body under an `if`, or leave before the loop"),
}


def rejected_syntax(file: CheckedFile) -> Iterator[Report]:
    for op in compiled_ops(file.traces, "jump"):
        yield Report(
            op, fault("jump-in-loop", "`{keyword}` in a loop does not compile", keyword=op.label), _INSTEAD_OF[op.label]
        )
    for op in compiled_ops(file.traces, "compare_chain"):
        yield Report(
            op,
            fault("chained-comparison", "a chained comparison does not compile"),
            words("write `(a < b) & (b < c)`"),
            fix=_split(op),
        )
    releases = [release for release in file.target.releases if not release.chained_booleans]
    for op in compiled_ops(file.traces, "bool_chain"):
        message = fault("chained-booleans", "a chain of three or more `and` or `or` operands does not compile")
        yield Report(op, message, words("add parentheses: `(a and b) and c`"), fix=_grouped(op), releases=releases)
    for op in compiled_ops(file.traces, "subscript", "assign_item"):
        yield from _indexing(op)
    for op in compiled_ops(file.traces, "pow"):
        if not op.api and any(each.is_tensor or run_time_origin(each) for each in op.inputs):
            yield Report(
                op,
                fault("run-time-power", "`**` compiles only for `constexpr` values"),
                words("multiply, or use libdevice's `pow`"),
            )
    for op in compiled_ops(file.traces, "assign_chain"):
        yield Report(
            op,
            fault("chained-assignment", "`a = b = ...` does not compile"),
            words("write one assignment for each name"),
        )
    for op in compiled_ops(file.traces, "called_dtype"):
        yield Report(op, fault("called-dtype", "a dtype cannot be called"), words("write `tl.cast(x, dtype)`"))
    for op in compiled_ops(file.traces, "static_test"):
        if op.label in ("in", "not_in"):
            advice = words("compare with each value, and join the tests")
            yield Report(op, fault("membership-test", "`in` does not compile"), advice)
    for op in (
        each
        for trace in file.traces
        for each in trace.compiled
        if not each.only and each.api[:1] == "." and each.api[1:] == each.name
    ):
        if releases := [each for each in file.target.releases if is_broken_method(op.name, each)]:
            message = fault("broken-method", "the method form `.{name}()` does not compile", name=op.name)
            advice = words("write `tl.{name}(x, ...)`", name=op.name)
            yield Report(op, message, advice, fix=_as_function(file, op), releases=releases, causes=[op.name])


def _indexing(op: Op) -> Iterator[Report]:
    value = op.operand
    if not value.is_tensor and not _is_one_pointer(value):
        return
    if op.name == "assign_item":
        yield Report(
            op,
            fault("item-assignment", "an item of a tensor cannot be assigned"),
            words("use `tl.where`, `tl.store` or `insert_slice`"),
            causes=["indexing"],
        )
    elif all(not each.types.reason for each in op.args["index"].items or ()):
        advice = (
            words("use `tl.load(pointer + i)`")
            if value.pointer
            else words("use `get_element` or `extract_slice`, or load it")
        )
        yield Report(
            op, fault("tensor-index", "a tensor can be indexed only with `:` and `None`"), advice, causes=["indexing"]
        )


def _is_one_pointer(value: Value) -> bool:
    """A parameter that is indexed and then loaded from may be a tuple of pointers, unless a launch shows a tensor."""
    if value.pointer is None or value.op is None or value.op.name != "param":
        return value.op is not None and value.op.name == "addptr"
    launch = value.op.trace.launch
    return launch is not None and launch.passes_tensor(value.op.label)


def _grouped(op: Op) -> Remedy | None:
    middles = op.operand_sites[1:-1]
    closing = (edits.wrap(each, "", ")") for each in middles)
    return edits.remedy(edits.wrap(op.site, "(" * len(middles), ""), *closing, safe=True)


def _split(op: Op) -> Remedy | None:
    """The middle is written twice, so it must be a bare name."""
    parts, steps = op.operand_sites, [edits.wrap(op.site, "(", ")")]
    for middle, following in pairwise(parts[1:]):
        gap = middle.span._replace(
            line=middle.span.end_line,
            column=middle.span.end_column,
            end_line=following.span.line,
            end_column=following.span.column,
        )
        is_bare = middle.text.isidentifier() and ")" not in op.source.text_at(gap)
        steps.append(edits.wrap(middle, "", f") & ({middle.text}") if is_bare else None)
    return edits.remedy(*steps, safe=True)


def _as_function(file: CheckedFile, op: Op) -> Remedy | None:
    if not file.target.release_chosen or not all(
        has_name(f"triton.language.{op.name}", each) for each in file.target.releases
    ):
        return None
    receiver, function = op.operand_sites[0], edits.spell(op, op.name)
    head, method, arguments = op.site.text.rpartition(f".{op.name}(")
    if function is None or not method or receiver.text not in head or len(head.strip("() ")) > len(receiver.text):
        return None
    separator = "" if arguments.strip() == ")" else ", "
    return edits.remedy(edits.replace(op.site, f"{function}({receiver.text}{separator}{arguments}"), safe=True)
