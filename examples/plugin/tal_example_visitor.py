"""A tensor of floats is divided by a literal.

Multiplying by the reciprocal is cheaper, and exact when the literal is a power of two.
"""

import math

import libcst as cst

from triton_ascend_lint.plugin import KernelVisitor, Severity, dtypes, rule


@rule("EX102", "division-by-literal", Severity.HINT)
class DivisionByLiteral(KernelVisitor):
    def visit_BinaryOperation(self, node: cst.BinaryOperation) -> None:
        if isinstance(node.operator, cst.Divide) and isinstance(node.right, cst.Float):
            values, divisor = self.values(node.left), node.right.evaluated_value
            if divisor and values and all(each.is_tensor and each.types.within(dtypes.FLOATS) for each in values):
                product = node.with_changes(operator=cst.Multiply(), right=cst.Float(repr(1 / divisor)))
                # `/` gives fp32 for 16-bit floats, and `*` does not.
                safe = math.frexp(divisor)[0] == 0.5 and all(each.types.only == "fp32" for each in values)
                self.report(node, "this tensor is divided by a literal", "multiply", replacement=product, safe=safe)
