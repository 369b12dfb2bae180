"""What the rules about `tl.dot` share."""

from triton_ascend_lint.plugin import Op, Value


def first_accumulator(dot: Op) -> Value | None:
    """The `acc` of a `tl.dot`; of one that a loop carries, the value that it starts with."""
    value = dot.given("acc")
    while value and value.op and value.op.name == "carry":
        value = value.op.args["initial"]
    return value
