"""Where a value got its dtype, and the notes that say so: the load, the cast, and the launch that decided it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from triton_ascend_lint.host import coerce
from triton_ascend_lint.host.values import Tensor
from triton_ascend_lint.kernel.ops.memory import ACCESSES
from triton_ascend_lint.plugin import Note, Op, Site, Trace, Value
from triton_ascend_lint.target.dtypes import BOOL, DType, in_order
from triton_ascend_lint.target.promotion import COMPARISONS

_MAX_ORIGINS = 3
_MAX_QUOTED = 48
#: Operations that choose the dtype of their result, whatever their operands are.
_DECIDING = frozenset({"cast", "zeros", "full", "dot", "dot_scaled", *ACCESSES, *COMPARISONS})
_NOT_DATA = frozenset({"condition", "index", "indice", "axis", "shape", "offsets", "sizes", "strides"})


def dtype_notes(value: Value, dtypes: Iterable[DType] | None = None) -> list[Note]:
    """Why `value` can have one of `dtypes`; by default, why it has the dtypes that it has."""
    wanted = value.types.possible if dtypes is None else frozenset(dtypes)
    notes = [note for op in origins(value, wanted) for note in _explained(op, wanted)]
    return list(dict.fromkeys(notes))


def origins(value: Value, dtypes: frozenset[DType]) -> tuple[Op, ...]:
    """The first few loads, casts, constructors and parameters from which `value` inherits one of `dtypes`."""
    return _origins_by_op(value.op.trace, dtypes).get(value.op, ()) if value.op else ()


def carriers(op: Op, dtypes: frozenset[DType]) -> list[Value]:
    """The operands that pass one of `dtypes` on to the result of `op`. An origin has none."""
    if op.name in _DECIDING:
        return []
    operands = (item for name, each in op.args.items() if name not in _NOT_DATA for item in each.items or (each,))
    return [each for each in operands if each.op and not each.constexpr and each.types.possible & dtypes]


def launch_notes(trace: Trace, parameter: str) -> list[Note]:
    """What gave a parameter its dtype: a declaration, or the launch and the host expression behind it."""
    if parameter in trace.declared and parameter in trace.parameters:
        declared = trace.parameters[parameter]
        return [Note(declared, f"`{parameter}` is declared as {' or '.join(declared.result.types.names())}")]
    passed = trace.launch.arguments.get(parameter) if trace.launch else None
    if passed is None or trace.launch is None:
        return []
    site = passed.site or trace.launch.site
    what = f"`{_quoted(site.text)}` as `{parameter}`" if passed.site else f"`{parameter}`"
    if parameter in trace.parameters and trace.parameters[parameter].result.types.callers:
        return [Note(site, f"passes {what}, and nothing there fixes its dtype")]
    notes = [Note(site, f"passes {what}")]
    tensor = coerce.present(passed.value)
    element = tensor.element if isinstance(tensor, Tensor) else None
    if element and element.stated and element.origin and not _is_inside(element.origin, site):
        notes.append(Note(element.origin, f"{' or '.join(in_order(element.stated))} is chosen here"))
    return notes


def pointer_names(op: Op) -> list[str]:
    """The parameters that decide the dtype of an origin."""
    if op.name == "param":
        return [op.label]
    address = op.operand.pointer if op.args and op.name != "cast" else None
    return sorted(address.bases if address else op.result.types.varies_with)


def listed(names: Iterable[str]) -> str:
    return " or ".join(f"`{name}`" for name in names)


@lru_cache(maxsize=16)
def _origins_by_op(trace: Trace, dtypes: frozenset[DType]) -> dict[Op, tuple[Op, ...]]:
    """One pass answers for every value, so that a long kernel with many findings stays linear."""
    found: dict[Op, tuple[Op, ...]] = {}
    # What a loop carries is made later in the trace, and arrives in the second pass.
    for _ in range(2 if trace.find("carry") else 1):
        for op in trace.ops:
            inputs = carriers(op, dtypes)
            inherited = (origin for each in inputs if each.op for origin in found.get(each.op, ()))
            found[op] = tuple(dict.fromkeys(inherited))[:_MAX_ORIGINS] if inputs else (op,)
    return found


def _explained(op: Op, dtypes: frozenset[DType]) -> Iterator[Note]:
    result = op.result.items[0] if op.result.items else op.result
    shown = " or ".join(in_order(result.types.possible & dtypes) or in_order(dtypes))
    names = pointer_names(op)
    if op.name == "param":
        yield Note(op, f"`{op.label}` {'points to' if result.pointer else 'is'} {shown}")
    elif op.name == "cast":
        yield Note(op, f"cast to the dtype of {listed(names)}" if names else f"cast to {shown} here")
    elif op.name in COMPARISONS:
        yield Note(op, "a comparison gives 1-bit values")
    elif not names:
        yield Note(op, f"{shown} from here on")
    elif op.name == "load" and op.operand.types.only == BOOL:
        yield Note(op, f"{shown}, because {listed(names)} points to bool")
    elif result.types.callers and not result.types.stated & dtypes:
        yield Note(op, f"has the dtype of {listed(names)}, which the caller picks")
    else:
        yield Note(op, f"{shown}, from {listed(names)}")
    for name in names:
        yield from launch_notes(op.trace, name)


def _quoted(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _MAX_QUOTED else line[: _MAX_QUOTED - 3] + "..."


def _is_inside(inner: Site, outer: Site) -> bool:
    return inner.source is outer.source and outer.span[:2] <= inner.span[:2] and inner.span[2:] <= outer.span[2:]
