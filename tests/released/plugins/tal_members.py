"""Uses every member that the released manual lists, and reports what it sees."""

from triton_ascend_lint.plugin import (
    CheckedFile,
    Launch,
    Note,
    Op,
    Report,
    Rule,
    Severity,
    Site,
    Trace,
    Types,
    Value,
    dtype_notes,
    edits,
    launch_notes,
    listed,
    rule,
)


def names(ops):
    """`scalar` was never in the manual."""
    return sorted({op.name for op in ops} - {"scalar"})


def types_of(types: Types):
    certain = sorted(types.stated), types.only, types.within({"fp16", "fp32"})
    return sorted(types.possible), *certain, sorted(types.callers), bool(types.reason)


def value_of(value: Value):
    shape = value.shape and [extent.constant for extent in value.shape]
    kind = value.is_tensor, value.pointer is None, value.constexpr, value.constant
    return types_of(value.types), shape, *kind, value.op and value.op.name


def site_of(site: Site):
    return tuple(site.span), site.text


def launch_of(launch: Launch):
    return launch.kernel_name, list(launch.parameters), site_of(launch.site), site_of(launch.grid_site)


def trace_of(trace: Trace):
    launch = trace.launch and launch_of(trace.launch)
    return trace.kernel_name, list(trace.parameters), names(trace.ops), len(trace.find("load", "store")), launch


def op_of(op: Op):
    around = names(op.loops), names(op.calls), names(op.users)
    reach = names(op.upstream(lambda each: True)), names(op.downstream(lambda each: True))
    options = op.option("axis", "none"), op.option("keep_dims", "none"), op.given("dtype") is None
    return op.name, list(op.args), len(op.inputs), *options, *around, *reach, site_of(op.site)


@rule("MEM1", "members", Severity.HINT, default=False)
def members(file: CheckedFile):
    for launch in file.launches:
        yield Report(launch.site, f"{launch_of(launch)} in {file.path.endswith('.py')}")
    for trace in file.traces:
        yield Report(trace.parameters["x_ptr"], str(trace_of(trace)), notes=launch_notes(trace, "x_ptr"))
    for op in file.ops("max"):
        seen = [Note(op.site_of("input"), str(value_of(each))) for each in (*op.inputs, op.result)]
        notes = [*seen, Note(op.operand.op, "made here"), *dtype_notes(op.operand)]
        yield Report(op, "merged into the more severe report at this place")
        yield Report(op, str(op_of(op)), "see " + listed(op.trace.parameters), notes, None, Severity.WARNING)


@rule("MEM2", "fixes", Severity.ERROR, default=False)
def fixes(file: CheckedFile):
    for op in file.ops("store"):
        wrapped = edits.wrap(op.site_of("value"), edits.spell(op, "abs") + "(", ")")
        fix = edits.remedy(edits.replace(op.site_of("pointer"), "x_ptr"), wrapped, safe=False)
        yield Report(at=op, message="a store", help="edit it", notes=[], fix=fix, severity=Severity.HINT)
    for op in file.ops("load"):
        yield Report(op, "a load", fix=edits.remedy(edits.cast(op, "fp32"), safe=True))
    for op in file.ops("max"):
        yield Report(op, "a maximum", fix=edits.remedy(edits.set_argument(op, "keep_dims", "True"), safe=False))


@rule("MEM3", "operations", Severity.HINT, default=False)
def operations(file: CheckedFile):
    for op in file.ops("add", "mul", "lt", "neg", "carry", "merge"):
        yield Report(op, f"{op.name}{list(op.args)}")


assert isinstance(members, Rule)
