"""The kinds of value and the dtypes that operations take."""

from __future__ import annotations

from triton_ascend_lint.kernel.certainty import differing_types
from triton_ascend_lint.kernel.checks import sureness as sure
from triton_ascend_lint.kernel.checks.rejection import Check, Ground, Mend, Rejection, spelled, type_text
from triton_ascend_lint.kernel.trace import Op, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.kernel.types import TypeRef
from triton_ascend_lint.signature import values as host
from triton_ascend_lint.target.dtypes import (
    BOOL,
    FLOATS,
    FP8,
    HALVES,
    INT8,
    INT32,
    INTEGERS,
    SIGNED,
    UINT8,
    UNSIGNED,
    integer_range,
)
from triton_ascend_lint.words import fault, words

ADVICE_ON_NONE = words("test it with `is not None` or a `constexpr` flag first, or give it a value")
_DESCRIPTORS = ("make_tensor_descriptor", "load_tensor_descriptor", "store_tensor_descriptor")
_OPTIONS = ("propagate_nan", "sanitize_overflow", "ieee_rounding", "can_reorder")


def operands_of(op: Op, names: tuple[str, ...] = ()) -> list[tuple[str, Value]]:
    """The named arguments that were given; with no names, all but the options."""
    return [(name, each) for name, each in op.args.items() if (name in names if names else name not in _OPTIONS)]


def refused(op: Op, value: Value, wanted: str, help: str, argument: str = "", given: str = "") -> Rejection:
    given = given or type_text(value, op.facts)
    problem = fault("wrong-operand", "{name} takes {wanted}, not {given}", name=spelled(op), wanted=wanted, given=given)
    if argument:
        problem = fault(
            "wrong-operand",
            "`{argument}` of {name} must be {wanted}, not {given}",
            argument=argument,
            name=spelled(op),
            wanted=wanted,
            given=given,
        )
    return Rejection(Ground.TYPE, problem, help, (value,), cause=value.op or (value.is_none or None))


def is_object(value: Value) -> bool:
    """Whether it is surely no number: None, a string, a dtype or a function."""
    is_named = value.as_dtype is not None or isinstance(value.denotes, host.KernelRef)
    return value.is_none or (value.is_given and (is_named or isinstance(value.constant, str)))


def numbers(*names: str) -> Check:
    def check(op: Op) -> Rejection | None:
        for name, value in op.args.items():
            if not value.types.reason or not value.constexpr or (name not in names if names else name in _OPTIONS):
                continue
            if value.is_none:
                return refused(op, value, words("a number or a tensor"), ADVICE_ON_NONE)._replace(rests_on_launch=True)
            if value.items is not None and not op.api.endswith(("reduce", "associative_scan")):
                return _of_tuple(value)
            if is_object(value) and (op.api or value.as_dtype or any(map(sure.is_run_time, op.inputs))):
                return refused(op, value, words("a number or a tensor"), words("pass a value here"))
        return None

    return check


def _of_tuple(value: Value) -> Rejection:
    """Up to 3.2.2 a name that is assigned a tuple holds its first item, which may well do."""
    problem = fault("wrong-operand", "a tuple is used where a number or a tensor is needed")
    return Rejection(Ground.TYPE, problem, words("unpack it first"), (value,), only="whole-tuples")


def no_pointers(*names: str) -> Check:
    def check(op: Op) -> Rejection | None:
        for name, value in op.args.items():
            if value.pointer and (not names or name in names) and sure.is_pointer(value):
                return refused(op, value, words("numbers"), words("load from the pointer first, with `tl.load`"))
        return None

    return check


def tensors(*names: str) -> Check:
    """For what reads `.dtype` or `.shape` of an argument, which a constant lacks."""

    def check(op: Op) -> Rejection | None:
        for _, value in operands_of(op, names):
            if value.constexpr and value.items is None and not value.types.reason and sure.is_constant(value):
                return refused(op, value, words("a tensor"), words("make one of it, with `tl.full`"))
        return None

    return check


def integers(*names: str, folds: bool = False, only: str = "") -> Check:
    """`folds` when Python's own operator, which takes floats, is applied to constants."""

    def check(op: Op) -> Rejection | None:
        if folds and op.result.constexpr:
            return None
        for name, value in operands_of(op, names):
            for each in (inner for item in value.parts for inner in item.parts):
                if each.types.possible <= FLOATS and sure.is_float(each):
                    return _not_an_integer(op, each, name if names else "", name)._replace(only=only)
        return None

    return check


def _not_an_integer(op: Op, value: Value, shown: str, argument: str) -> Rejection:
    advice = words("cast it with `.to(tl.int32)`")
    is_quotient = value.op is not None and value.op.name == "div" and all(e.is_integral for e in value.op.inputs)
    if is_quotient:
        advice = words("`/` gives a float even for integers: divide with `//`")
    rejection = refused(op, value, words("an integer") if shown else words("integers"), advice, shown)
    is_castable = not value.constexpr and not is_quotient and value is op.args[argument]
    return rejection._replace(mend=Mend(argument, dtype=INT32) if is_castable else None)


def floats(*names: str, together: bool = False, only: str = "") -> Check:
    """`together` when the operands are promoted first, so that one float among them is enough."""

    def check(op: Op) -> Rejection | None:
        operands = operands_of(op, names)
        whole = [(name, each) for name, each in operands if sure.is_integer(each)]
        if not whole or (together and len(whole) < len(operands)):
            return None
        name, value = whole[0]
        rejection = refused(op, value, words("floats"), words("cast it with `.to(tl.float32)`"))
        return rejection._replace(only=only, mend=None if value.constexpr else Mend(name, dtype="fp32"))

    return check


def offset(op: Op) -> Rejection | None:
    """Only an integer can be added to a pointer, or taken from it."""
    x, y = op.args["x"], op.args["y"]
    step, argument = (y, "y") if x.pointer else (x, "x")
    if op.label not in ("add", "sub") or step.pointer or (op.label == "sub" and step is x):
        pointers = [each for each in (x, y) if each.pointer]
        return _bad_arithmetic(op, x, y) if all(map(sure.is_pointer, pointers)) else None
    if (base := x if x.pointer else y).pointer and base.pointer.block:
        return _bad_arithmetic(op, x, y)._replace(help=words("move a block pointer with `tl.advance`"))
    if step.types.possible <= FLOATS and sure.is_float(step):
        problem = fault("float-offset", "an offset must be an integer, not {given}", given=type_text(step, op.facts))
        return _not_an_integer(op, step, "", argument)._replace(message=problem)
    return None


def like_sides(op: Op) -> Rejection | None:
    x, y = op.args["x"], op.args["y"]
    if bool(x.pointer) != bool(y.pointer) and all(sure.is_pointer(each) or sure.is_no_pointer(each) for each in (x, y)):
        return _bad_arithmetic(op, x, y)
    return None


def _bad_arithmetic(op: Op, x: Value, y: Value) -> Rejection:
    problem = fault(
        "pointer-arithmetic",
        "{name} does not compile for {x} and {y}",
        name=spelled(op),
        x=type_text(x, op.facts),
        y=type_text(y, op.facts),
    )
    advice = words("only an integer can be added to a pointer; to compute with what it points to, load that")
    return Rejection(Ground.TYPE, problem, advice, (x, y))


def one_signedness(op: Op) -> Rejection | None:
    """A mask counts as unsigned. A literal takes the other operand's dtype, unless that is a mask."""
    for signed, unsigned in (op.inputs[:2], op.inputs[1::-1]) if len(op.inputs) > 1 else ():
        if not signed.types.within(SIGNED) or not unsigned.types.within(UNSIGNED) or unsigned.constexpr:
            continue
        if (not signed.constexpr or unsigned.types.only == BOOL) and sure.is_no_mask(signed):
            if not sure.is_integer(signed) or not sure.is_integer(unsigned):
                continue
            problem = fault(
                "mixed-signedness",
                "{name} does not compile for a signed and an unsigned integer: {x} and {y}",
                name=spelled(op),
                x=type_text(signed, op.facts),
                y=type_text(unsigned, op.facts),
            )
            return Rejection(Ground.TYPE, problem, words("cast both to one dtype"), (signed, unsigned))
    return None


def literal_fits(op: Op) -> Rejection | None:
    """An integer literal is converted to the dtype of the tensor that it meets."""
    dtype = op.result.types.only
    if dtype is None or dtype not in INTEGERS or op.result.constexpr or op.result.pointer:
        return None
    low, high = integer_range(dtype)
    for value in op.inputs[-2:]:
        number = value.constant
        if value.constexpr and type(number) is int and not low <= number <= high and sure.is_constant(value):
            others = tuple(each for each in op.inputs[-2:] if not each.constexpr)
            if not others or not sure.is_no_mask(others[0]):
                continue
            problem = fault(
                "literal-range", "{number} does not fit the {dtype} that it meets", number=number, dtype=dtype
            )
            advice = words("cast the other operand to a dtype that holds it")
            return Rejection(Ground.TYPE, problem, advice, others, only="" if number < 0 <= low else "wide-literals")
    return None


def tensor_first(op: Op) -> Rejection | None:
    a, b = op.inputs[:2]
    if op.label != "keyword" and a.constexpr and not b.constexpr and sure.is_constant(a) and sure.is_run_time(b):
        problem = fault("wrong-operand", "{name} takes a constant only as its right operand", name=spelled(op))
        return Rejection(Ground.TYPE, problem, words("swap the operands"), only="constant-first-bits")
    return None


def no_masks(op: Op) -> Rejection | None:
    compared = op.operand if op.is_a(Trait.REDUCES) else op.result
    if compared.types.only != BOOL or compared.constexpr or compared.pointer:
        return None
    advice = words("cast masks with `.to(tl.int32)` first, or join them with `|` or `&`")
    return refused(op, op.inputs[0], words("numbers"), advice)._replace(only="extremes-of-masks")


def not_loaded_bool(op: Op) -> Rejection | None:
    load = op.operand.op
    if load and load.name == "load" and load.operand.types.only == BOOL:
        problem = fault("negated-bool", "what a pointer to bool gives cannot be negated")
        return Rejection(Ground.TYPE, problem, words("invert it with `~`, or cast it first"), (op.operand,))
    return None


def a_dtype(name: str) -> Check:
    def check(op: Op) -> Rejection | None:
        value = op.args.get(name)
        if value is None or value.as_dtype is not None or (value.is_none and op.name != "cast"):
            return None
        is_torch = isinstance(value.denotes, host.Element) or (
            isinstance(value.denotes, host.External) and value.denotes.name.startswith("torch.")
        )
        is_number = value.constant is not None or sure.is_run_time(value) or value.is_none
        if is_torch or is_number:
            advice = words("write a dtype of `tl`, such as `tl.float32` or `x.dtype`")
            return refused(op, value, words("a dtype"), advice, name)._replace(rests_on_launch=not is_torch)
        return None

    return check


def conversion(op: Op) -> Rejection | None:
    value, result, target = op.operand, op.result, op.args["dtype"].denotes
    if not isinstance(target, TypeRef):
        return None
    # The `.dtype` of a tensor descriptor is its element type, and a parameter may be one.
    if target.is_pointer and sure.is_float(value) and not op.trace.find(*_DESCRIPTORS):
        return _bad_cast(op, words("a pointer"), words("cast to the pointer's `.dtype.element_ty`"))
    holds_address = target.is_pointer or result.types.is_guess or result.types.possible & {BOOL, "int64", "uint64"}
    if value.pointer and not holds_address and sure.is_pointer(value):
        advice = words("load from the pointer first; its address can be cast to `tl.int64`")
        return _bad_cast(op, "|".join(result.types.names()), advice)
    return None


def _bad_cast(op: Op, new: str, advice: str) -> Rejection:
    problem = fault("bad-cast", "{old} cannot be cast to {new}", old=type_text(op.operand, op.facts), new=new)
    return Rejection(Ground.TYPE, problem, advice, (op.operand,))


def fill_value(op: Op) -> Rejection | None:
    value = op.args.get("value")
    if (
        value
        and value.constexpr
        and isinstance(value.constant, float)
        and value.constant
        and sure.is_integer(op.result)
    ):
        return refused(op, value, words("an integer"), words("write an integer, or make the tensor a float"), "value")
    return None


def float_constant(op: Op) -> Rejection | None:
    """The check of dtypes lets a constant through, and then nothing converts it."""
    return (
        floats()(op) if op.operand.constexpr and op.api.startswith("triton.") and sure.is_constant(op.operand) else None
    )


def one_dtype(op: Op) -> Rejection | None:
    a, b = [*op.inputs, None, None][:2]
    if a and b and not a.constexpr and not b.constexpr and (pair := differing_types(a, b, in_shape=False)):
        problem = fault(
            "unequal-dtypes", "{name} converts nothing, but gets {a} and {b}", name=spelled(op), a=pair[0], b=pair[1]
        )
        return Rejection(Ground.TYPE, problem, words("cast both to one dtype"), (a, b))
    return None


def scaled_operands(op: Op) -> Rejection | None:
    """fp8 and the packed formats in uint8 have a rule of their own."""
    for name, value in operands_of(op, ("lhs", "rhs", "lhs_scale", "rhs_scale")):
        allowed = {INT8, UINT8} if name.endswith("scale") else {UINT8, *HALVES, *FP8}
        if (
            not value.is_none
            and allowed.isdisjoint(value.types.possible)
            and sure.is_no_mask(value)
            and not value.types.callers
        ):
            wanted = words("int8") if name.endswith("scale") else words("fp16 or bf16")
            return refused(op, value, wanted, words("cast it first"), name)
    return None


def gathered(op: Op) -> Rejection | None:
    source = op.operand
    if sure.is_integer(source) and INT8 not in source.types.possible and sure.is_no_mask(source):
        advice = words("gather a float copy and cast it back, if the values are below 2**24")
        return refused(op, source, words("floats or int8"), advice)._replace(only="gather-of-integers")
    return None
