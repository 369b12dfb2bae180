"""The words for an overflow of on-chip memory."""

from collections.abc import Callable

from triton_ascend_lint.plugin import Note, Op, Report, Severity, Trace, all_of, in_kib, series, words
from triton_ascend_lint.plugin.queries import LiveTile, UbOverflow

_SEVERITY = {"always": Severity.ERROR, "uncapped": Severity.HINT, "callers_dtype": Severity.HINT}
_TILES_SHOWN = 3
_MEMORIES = {
    "UB": words("the UB"),
    "L1": words("the matrix unit's L1 buffer"),
    "L0C": words("the matrix unit's L0C buffer"),
}


def report(trace: Trace, overflow: UbOverflow, as_fault: Callable[[str], str]) -> Report:
    largest, name = overflow.largest, _name(overflow.parameter or overflow.block)
    allowed = (
        words("{name} can be at most {largest}", name=name, largest=largest)
        if largest
        else words("shortening {name} alone is not enough", name=name)
    )
    shown = overflow.tiles[:_TILES_SHOWN]
    need = words(
        "tiles need at least {need} bytes but {memory} has {budget} ({kib}); the largest: {tiles}; {allowed}",
        need=overflow.bytes,
        memory=_MEMORIES[overflow.memory],
        budget=overflow.room,
        kib=in_kib(overflow.room),
        tiles=series(map(_shape, shown)),
        allowed=allowed,
    )
    notes = [Note(each.op, _size(each)) for each in shown]
    if trace.launch:
        passed = trace.launch.arguments.get(overflow.parameter.label) if overflow.parameter else None
        site = passed.site if passed else None
        notes.append(
            Note(site, words("{name} is set here", name=name))
            if site
            else Note(trace.launch.site, words("launched here"))
        )
    return Report(
        overflow.block,
        as_fault(_message(trace, overflow, need)),
        help=lambda: _help(overflow),
        notes=notes,
        severity=_SEVERITY.get(overflow.when, Severity.WARNING) if overflow.is_ordinary else Severity.HINT,
        chips=overflow.chips,
        releases=overflow.releases,
        is_doubtful=not overflow.is_ordinary,
    )


def _name(block: Op) -> str:
    return f"`{block.label}`" if block.name == "param" else words("this extent")


def _shape(tile: LiveTile) -> str:
    return f"{tile.dtype}[{', '.join(map(str, tile.extents))}]"


def _size(tile: LiveTile) -> str:
    size = words("{tile} takes {size}", tile=_shape(tile), size=in_kib(tile.bytes))
    if tile.padding == "lanes":
        return words("{size}, as each lane is padded to 32 bytes", size=size)
    return words("{size}, as each row is padded to 32 bytes", size=size) if tile.padding else size


def _help(overflow: UbOverflow) -> str:
    sizes = [words("{name} {size} or less", name=_name(each), size=size) for each, size in overflow.advice().items()]
    advice = words("make {sizes}", sizes=all_of(sizes)) if sizes else words("use smaller tiles")
    advice = words("{advice}, and loop over the rest of the axis", advice=advice)
    if overflow.sizes:
        advice = words("{advice}, or `assert` that it is never so long", advice=advice)
    paddings = {each.padding for each in overflow.tiles}
    if "lanes" in paddings:
        return words(
            "{advice}; or load and store with a step of 1 along the last axis, which needs no padding", advice=advice
        )
    if "rows" in paddings:
        return words("{advice}; or make the last axis a multiple of 32 bytes, which needs no padding", advice=advice)
    return words("{advice}; that leaves room for the compiler's own buffers", advice=advice) if sizes else advice


def _message(trace: Trace, overflow: UbOverflow, need: str) -> str:
    configs = len(trace.tuning.configs)
    if overflow.sizes:
        case = words("with {sizes} at {size}", sizes=overflow.sizes, size=overflow.size)
        if overflow.when == "cap":
            return words("{case}, which the cap allows, {need}", case=case, need=need)
        return words("{case}, which nothing rules out, {need}", case=case, need=need)
    if overflow.when == "config":
        case = words(
            "{count} of {total} autotune configs cannot compile, and are tried in vain",
            count=overflow.configs,
            total=configs,
        )
        return words("{case}: in the largest, {need}", case=case, need=need)
    if overflow.when == "branch":
        return words("on one side of a `constexpr` branch, {need}", need=need)
    if overflow.when != "always":
        dtype = overflow.tiles[0].dtype
        return words("for {dtype} data, {need}", dtype=dtype, need=need)
    if configs > 1:
        return words("even in the smallest autotune config, {need}", need=need)
    return need
