"""The notes that say where a value got its dtype: the load, the cast, and the launch that decided it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.lint.report import Note
from triton_ascend_lint.queries.origins import origins, pointer_names
from triton_ascend_lint.signature import coerce
from triton_ascend_lint.signature.values import Tensor
from triton_ascend_lint.target.dtypes import BOOL, DType, in_order
from triton_ascend_lint.words import either, words

_MAX_QUOTED = 48


def dtype_notes(value: Value, dtypes: Iterable[DType] | None = None) -> list[Note]:
    """Why `value` can have one of `dtypes`; by default, why it has the dtypes that it has."""
    wanted = value.types.possible if dtypes is None else frozenset(dtypes)
    notes = [note for op in origins(value, wanted) for note in _explained(op, wanted)]
    return list(dict.fromkeys(notes))


def launch_notes(trace: Trace, parameter: str) -> list[Note]:
    """What gave a parameter its dtype: a declaration, or the launch and the host expression behind it."""
    if parameter in trace.declared and parameter in trace.parameters:
        declared = trace.parameters[parameter]
        return [
            Note(
                declared,
                words("`{name}` is declared as {dtypes}", name=parameter, dtypes=either(declared.result.types.names())),
            )
        ]
    passed = trace.launch.arguments.get(parameter) if trace.launch else None
    if passed is None or trace.launch is None:
        return []
    site = passed.site or trace.launch.site
    what = words("`{text}` as `{name}`", text=_quoted(site.text), name=parameter) if passed.site else f"`{parameter}`"
    if parameter in trace.parameters and trace.parameters[parameter].result.types.callers:
        return [Note(site, words("passes {what}, and nothing there fixes its dtype", what=what))]
    notes = [Note(site, words("passes {what}", what=what))]
    tensor = coerce.present(passed.value)
    element = tensor.element if isinstance(tensor, Tensor) else None
    if element and element.stated and element.origin and not site.contains(element.origin):
        notes.append(Note(element.origin, words("{dtypes} is chosen here", dtypes=either(in_order(element.stated)))))
    return notes


def listed(names: Iterable[str]) -> str:
    return either(f"`{name}`" for name in names)


def _explained(op: Op, dtypes: frozenset[DType]) -> Iterator[Note]:
    result = op.result.items[0] if op.result.items else op.result
    shown = either(in_order(result.types.possible & dtypes) or in_order(dtypes))
    names = pointer_names(op)
    if op.name == "param":
        if result.pointer:
            yield Note(op, words("`{name}` points to {dtypes}", name=op.label, dtypes=shown))
        else:
            yield Note(op, words("`{name}` is {dtypes}", name=op.label, dtypes=shown))
    elif op.name == "cast":
        yield Note(
            op,
            words("cast to the dtype of {names}", names=listed(names))
            if names
            else words("cast to {dtypes} here", dtypes=shown),
        )
    elif op.is_a(Trait.COMPARES):
        yield Note(op, words("a comparison gives 1-bit values"))
    elif not names:
        yield Note(op, words("{dtypes} from here on", dtypes=shown))
    elif op.name == "load" and op.operand.types.only == BOOL:
        yield Note(op, words("{dtypes}, because {names} points to bool", dtypes=shown, names=listed(names)))
    elif result.types.callers and not result.types.stated & dtypes:
        yield Note(op, words("has the dtype of {names}, which the caller picks", names=listed(names)))
    else:
        yield Note(op, words("{dtypes}, from {names}", dtypes=shown, names=listed(names)))
    for name in names:
        yield from launch_notes(op.trace, name)


def _quoted(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _MAX_QUOTED else line[: _MAX_QUOTED - 3] + "..."
