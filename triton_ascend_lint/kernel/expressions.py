"""Evaluate kernel expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from triton_ascend_lint.budget import TUPLE_ITEMS
from triton_ascend_lint.kernel import attributes, calls, lookup, scoping, types, wrapping
from triton_ascend_lint.kernel.calls import Arguments
from triton_ascend_lint.kernel.certainty import is_probed, is_run_time_test, run_time_origin
from triton_ascend_lint.kernel.entry import from_host
from triton_ascend_lint.kernel.machine import Machine, under
from triton_ascend_lint.kernel.merge import joined
from triton_ascend_lint.kernel.ops import elementwise
from triton_ascend_lint.kernel.trace import ApiUse, Op, Value
from triton_ascend_lint.kernel.tuples import bounded_tuple, item_of
from triton_ascend_lint.kernel.types import TypeRef
from triton_ascend_lint.kernel.values import constexpr_test, denoting, literal, tuple_of, unknown_value
from triton_ascend_lint.signature import values as host
from triton_ascend_lint.symbolic.arithmetic import OPERATOR_METHODS, OPERATOR_NAMES, stops_at
from triton_ascend_lint.symbolic.conditions import Cond, any_of, opaque, truth
from triton_ascend_lint.symbolic.facts import NO_FACTS
from triton_ascend_lint.syntax.site import site_of
from triton_ascend_lint.target.dtypes import BOOL
from triton_ascend_lint.target.guesses import LIBDEVICES
from triton_ascend_lint.words import words

_UNSUPPORTED: dict[type, str] = {
    ast.Lambda: "lambda",
    ast.Dict: "{key: value}",
    ast.Set: "{a, b}",
    ast.ListComp: "[... for ...]",
}
#: What plain Python a kernel's author is likeliest to call.
_FOREIGN = ("torch.", "math.", "numpy.")


class Expressions:
    """The half of the interpreter that computes values. `Interpreter` adds statements and helper calls."""

    def __init__(self, machine: Machine) -> None:
        self.m = machine
        self._probed_facts, self._is_probed = NO_FACTS, False
        #: The last `and` or `or` with a run-time operand. Up to 3.2.2 no constant beside it makes it a constant.
        self.eager_test: ast.expr | None = None

    def call_helper(self, helper: host.KernelRef, arguments: Arguments, node: ast.expr) -> Value:
        raise NotImplementedError

    def value(self, node: ast.expr) -> Value:
        evaluate = _EVALUATORS.get(type(node))
        if evaluate:
            return evaluate(self, node)
        if type(node) in _UNSUPPORTED:
            self.m.suspect("unsupported", node, {}, _UNSUPPORTED[type(node)])
        return unknown_value(words("an expression that is not modelled"))

    def condition(self, node: ast.expr, label: str = "") -> tuple[Cond, Op | None]:
        """A branch's test, folded where that is possible; and the `branch`, if it is surely taken at run time."""
        test = self.value(node)
        branch = self.m.record("branch", node, {"test": test}, literal(None), label).op
        verdict = self.m.facts.decide(test.as_cond())
        return test.as_cond() if verdict is None else truth(verdict), branch if is_run_time_test(test) else None

    def scalar(self, value: Value, node: ast.expr) -> Value:
        """A number that is assigned, returned or chosen at run time stops being a `constexpr`."""
        if not value.constexpr or value.types.reason:
            return value
        return self.m.apply(self.m.begin("scalar", node, {"value": value}))

    def use_as_tuple(self, value: Value, node: ast.expr) -> None:
        if value in self.m.named_tuples:
            self.m.suspect("named_tuple", node, {"value": value})

    def _name(self, node: ast.Name) -> Value:
        m = self.m
        value = m.frame.names.get(node.id)
        if value is None:
            value = lookup.global_value(m, node)
            self._note_api(value, node)
        elif scoping.MARK + node.id in m.frame.names:
            lookup.note_if_ended(m, node)
        if value.gate or m.facts.domains:
            value = under(value, m.facts)
        if m.record_names:
            m.note_name(node.id, node, value, is_assignment=False)
        return value

    def _note_api(self, value: Value, node: ast.expr) -> None:
        name = value.denotes
        if type(name) is host.External and name.name.count(".") > 1 and name.name.startswith("triton."):
            m = self.m
            uses, source = m.trace.api_uses, m.frame.function.module.source
            if uses and isinstance(node, ast.Attribute) and uses[-1].site == site_of(source, node.value):
                uses.pop()  # Of `tl.math.exp`, only the whole name counts.
            if m.facts is not self._probed_facts:
                self._probed_facts, self._is_probed = m.facts, is_probed(m.facts)
            guarded = name.guarded or self._is_probed or value.gate is not None
            uses.append(ApiUse(name.name, site_of(source, node), guarded))

    def _attribute(self, node: ast.Attribute) -> Value:
        inner = node.value
        if node.attr != "element_ty" or not isinstance(inner, ast.Attribute) or inner.attr != "dtype":
            return self._attribute_of(self.value(inner), node)
        holder = self.value(inner.value)
        if not holder.pointer and not holder.constexpr:
            self.m.suspect("attribute", node, {"owner": holder}, node.attr)
        self.observe(inner, dtype := self._attribute_of(holder, inner))
        return self._attribute_of(dtype, node)

    def _attribute_of(self, owner: Value, node: ast.Attribute) -> Value:
        if node.attr == "T" and owner.denotes is None:
            return calls.apply(self.m, calls.bind(self.m, "T", ".T", Arguments([(owner, node.value)], {}), node))
        if attributes.may_lack(owner, node.attr):
            self.m.suspect("attribute", node, {"owner": owner}, node.attr)
        value = attributes.attribute_of(self.m, owner, node.attr)
        self._note_api(value, node)
        return value

    def _subscript(self, node: ast.Subscript) -> Value:
        value = self.value(node.value)
        if value.items is not None:
            self.use_as_tuple(value, node)
            wrapping.note_index(self.m, value, node)
            return item_of(self.m, value.items, node, self.value)
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        indices = [None if isinstance(each, ast.Slice) else self.value(each) for each in parts]
        sliced = any(isinstance(each, ast.Slice) and (each.lower or each.upper or each.step) for each in parts)
        if sliced or not all(each is None or each.is_none for each in indices):
            result = (
                Value(value.types, None) if value.is_tensor else unknown_value(words("an item of something unknown"))
            )
            args = {"input": value, "index": tuple_of([each for each in indices if each])}
            return self.m.record("subscript", node, args, result)
        written = ",".join(":" if each is None else "None" for each in indices)
        return self.m.apply(self.m.begin("expand_dims", node, {"input": value}, written))

    def _sequence(self, node: ast.Tuple | ast.List) -> Value:
        return bounded_tuple([value for value, _ in self._spread(node.elts)])

    def _spread(self, nodes: list[ast.expr]) -> list[tuple[Value, ast.expr]]:
        values: list[tuple[Value, ast.expr]] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                items = self.value(node.value).items
                values += [(item, node) for item in (items if items is not None else [self.value(node)])]
            else:
                values.append((self.value(node), node))
        return values

    def operate(
        self, name: str, a: Value, b: Value, node: ast.expr | ast.stmt, sides: tuple[ast.expr, ast.expr]
    ) -> Value:
        if a.items is not None or b.items is not None:
            if name == "add" and a.items is not None and b.items is not None:
                return bounded_tuple([*a.items, *b.items])
            count = b.constant if a.items is not None else a.constant
            if name == "mul" and isinstance(count, int) and TUPLE_ITEMS.allows(count):
                return bounded_tuple(list(a.items or b.items or ()) * count)
            if a.is_tensor or b.is_tensor:
                self.m.suspect("tuple_operand", node, {"value": b if a.is_tensor else a})
            return unknown_value(words("arithmetic on a tuple"))
        wrapping.note_operator(self.m, node, a, b, sides)
        result = elementwise.binary(name, a, b)
        if (
            result.constexpr
            and a.op is None
            and b.op is None
            and not (a.is_none or b.is_none or a.as_dtype or b.as_dtype)
        ):
            return result
        op = self.m.begin("addptr" if result.pointer else name, node, {"x": a, "y": b}, name if result.pointer else "")
        op.written = {"x": sides[0], "y": sides[1]}
        return self.m.finish(op, result)

    def _binary(self, node: ast.BinOp) -> Value:
        # A long sum nests to the left, so that side is walked with a loop.
        chain = [node]
        while isinstance(chain[-1].left, ast.BinOp):
            chain.append(chain[-1].left)
        value = self.value(chain[-1].left)
        for each in reversed(chain):
            name, sides = OPERATOR_NAMES[type(each.op)], (each.left, each.right)
            value = self.operate(name, value, self.value(each.right), each, sides)
            self.observe(each, value)
        return value

    def observe(self, node: ast.expr, value: Value) -> None:
        """Called for the links of a chain of operators, which `value` does not see."""

    def _unary(self, node: ast.UnaryOp) -> Value:
        value, name = self.value(node.operand), OPERATOR_NAMES[type(node.op)]
        if name == "pos":
            if value.is_tensor:
                self.m.suspect("unsupported", node, {}, "+x")
            return value
        result = elementwise.unary(name, value)
        return result if result.constexpr and value.op is None else self.m.record(name, node, {"x": value}, result)

    def _boolean(self, node: ast.BoolOp) -> Value:
        m, name = self.m, OPERATOR_NAMES[type(node.op)]
        before, result = m.facts, self.value(node.values[0])
        operands = [result]
        for each in node.values[1:]:
            stops = stops_at(name, result.as_cond())
            verdict = m.facts.decide(stops) if result.constexpr else None
            if verdict:
                with m.unreached("eager-booleans"):
                    skipped = self.value(each)
                self.eager_test = node if is_run_time_test(skipped) else self.eager_test
                break
            m.facts = m.facts.assume(~stops) if result.constexpr else m.facts
            operands.append(right := self.value(each))
            m.facts = before
            if result.constexpr and right.constexpr and (verdict is False or type(right.constant) in (int, float)):
                # Between constants these give an operand, as on the host: `None or 64` is 64.
                made = right.copy() if verdict is False else joined(stops, result, right)
                made.items = made.items and tuple(item.copy() for item in made.items)
            else:
                made = elementwise.logical(name, result, right)
            result = m.record(name, node, {"x": result, "y": right}, made, "keyword")
        if any(map(is_run_time_test, operands)):
            self.eager_test = node
        if len(node.values) > 2:
            self._chain("bool_chain", node, node.values, operands, literal(None))
        return result

    def _chain(self, name: str, node: ast.expr, parts: list[ast.expr], operands: list[Value], result: Value) -> Value:
        op = self.m.begin(name, node, {"operands": tuple_of(operands)})
        op.written = {str(index): each for index, each in enumerate(parts)}
        return self.m.finish(op, result)

    def _comparison(self, node: ast.Compare) -> Value:
        nodes = [node.left, *node.comparators]
        values = [self.value(each) for each in nodes]
        if len(values) > 2:
            return self._chain("compare_chain", node, nodes, values, Value(types.known(BOOL), None))
        name, (a, b) = OPERATOR_NAMES[type(node.ops[0])], values
        if name in ("in", "not_in"):
            test = (
                opaque("in", a.as_expr(), b.as_expr())
                if b.items is None
                else any_of(_same(a, each) for each in b.items)
            )
        elif name in ("is", "is_not") and isinstance(b.constant, bool) and run_time_origin(a):
            test = truth(False)  # A tensor is never the object `True` or `False`, whatever it holds.
        elif name in ("is", "is_not") or (name in ("eq", "ne") and (_is_static(a) or _is_static(b))):
            test = _same(a, b)
        else:
            return self.operate(name, a, b, node, (nodes[0], nodes[1]))
        self.m.note_guess(*(each.denotes for each in (a, *b.parts)))
        result = constexpr_test(test if name in ("in", "is", "eq") else ~test)
        return self.m.record("static_test", node, {"x": a, "y": b}, result, name)

    def _conditional(self, node: ast.IfExp) -> Value:
        test, branch = self.condition(node.test)
        if branch is None and test.constant is not None:
            return self.value(node.body if test.constant else node.orelse)
        if branch is None:
            return self._either(node, test, lambda: self.value(node.body), lambda: self.value(node.orelse))
        m, before, sides = self.m, self.m.facts, []
        for assumed, side in ((test, node.body), (~test, node.orelse)):
            with m.unreached() if assumed.constant is False else nullcontext():
                m.facts = before if assumed.constant is False else before.assume(assumed)
                sides.append(self.scalar(self.value(side), side))
            m.facts = before
        scoping.keep_type(m, node, "", sides[0], sides[1], "conditional")
        return m.merge(node, test, sides[0], sides[1]) if test.constant is None else sides[not test.constant]

    def _either(self, node: ast.expr, test: Cond, first: Callable[[], Value], second: Callable[[], Value]) -> Value:
        m, before, sides = self.m, self.m.facts, []
        for assumed, evaluate in ((test, first), (~test, second)):
            m.facts = before.assume(assumed)
            sides.append(evaluate())
        m.facts = before
        return m.merge(node, test, sides[0], sides[1])

    def arguments(self, node: ast.Call) -> Arguments:
        positional = self._spread(node.args)
        return Arguments(positional, {each.arg or "**": (self.value(each.value), each.value) for each in node.keywords})

    def _call(self, node: ast.Call) -> Value:
        if not isinstance(node.func, ast.Attribute):
            return self.call(self.value(node.func), self.arguments(node), node)
        owner, name = self.value(node.func.value), node.func.attr
        if isinstance(owner.denotes, TypeRef):
            self.m.note_guess(owner.denotes)
            if name == "to":
                self.m.suspect("attribute", node, {"owner": owner}, name)
            return attributes.dtype_method(owner.denotes, name)
        if owner.denotes is not None or (owner.constexpr and owner.op is None and owner.constant is None):
            return self.call(self._attribute_of(owner, node.func), self.arguments(node), node)
        arguments = self.arguments(node)
        if (operator := OPERATOR_METHODS.get(name)) and len(arguments.positional) == len(node.args) == 1:
            return self.operate(operator, owner, arguments.values()[0], node, (node.func.value, node.args[0]))
        arguments.positional.insert(0, (owner, node.func.value))
        if _is_of_descriptor(name, arguments.values()):
            return self._operation(f"{name}_tensor_descriptor", "", arguments, node)
        return self._operation(name, f".{name}", arguments, node)

    def call(self, callee: Value, arguments: Arguments, node: ast.Call) -> Value:
        m, target = self.m, callee.denotes
        if isinstance(target, host.External):
            package, _, name = target.name.rpartition(".")
            if package == "builtins":
                return calls.builtin(m, name, arguments, node)
            if package.startswith("triton") or package.endswith(LIBDEVICES):
                is_of_two = name in ("max", "min") and package.endswith((*LIBDEVICES, ".math"))
                return self._operation(name + "imum" * is_of_two, target.name, arguments, node)
        elif isinstance(target, host.KernelRef):
            return self.call_helper(target, arguments, node)
        elif isinstance(target, host.Either):
            first, second = (from_host(each) for each in (target.first, target.second))
            return self._either(
                node, target.test, lambda: self.call(first, arguments, node), lambda: self.call(second, arguments, node)
            )
        elif isinstance(target, TypeRef) and len(arguments.positional) == 1:
            arguments.positional.append((denoting(target), node.func))
            m.record("called_dtype", node, {}, literal(None))
            return calls.apply(m, calls.bind(m, "cast", "", arguments, node))
        given = tuple_of([*arguments.values(), *(value for value, _ in arguments.keywords.values())])
        if isinstance(target, host.External) and target.name.startswith(_FOREIGN):
            m.suspect("foreign_call", node, {"args": given}, target.name)
        return m.record(
            "unknown", node, {"args": given}, unknown_value(words("a call to a function that is not found"))
        )

    def _operation(self, name: str, called_as: str, arguments: Arguments, node: ast.Call) -> Value:
        op = calls.bind(self.m, name, called_as, arguments, node)
        if op.name != "unknown" and "combine_fn" in op.args and "input" in op.args:
            op.label = self._combiners(op.args["combine_fn"], op.args["input"], node)
        return calls.apply(self.m, op)

    def _combiners(self, function: Value, operands: Value, node: ast.Call) -> str:
        """Run a `combine_fn` on scalars, and name the operator that makes each of its results."""
        if not isinstance(function.denotes, host.KernelRef):
            return ""
        scalars = [Value(each.types) for each in (operands.items or (operands,)) * 2]
        result = self.call_helper(function.denotes, Arguments([(each, node) for each in scalars], {}), node)
        for given, made in zip(scalars, result.parts, strict=False):
            scoping.keep_type(self.m, node, "", given, made, "combiner")
        return ",".join(each.op.name if each.op else "" for each in result.items or (result,))


def _is_of_descriptor(method: str, given: list[Value]) -> bool:
    """A tensor descriptor shares the names of its methods with tensors. Those that write take a list of offsets."""
    takes_offsets = len(given) > 1 and given[1].items is not None and method.startswith(("store", "atomic_"))
    return method == "load" or takes_offsets or (method == "gather" and given[0].shape == ())


def _is_static(value: Value) -> bool:
    return value.is_none or value.denotes is not None or isinstance(value.constant, str) or value.items is not None


def _same(a: Value, b: Value) -> Cond:
    if a.is_none or b.is_none:
        return b.absent if a.is_none else a.absent
    if isinstance(a.denotes, TypeRef) and isinstance(b.denotes, TypeRef):
        return attributes.same_dtype(a.denotes, b.denotes)
    if attributes.is_unsupported(a.denotes) or attributes.is_unsupported(b.denotes):
        return truth(False)
    if a.constant is not None and b.constant is not None:
        return truth(a.constant == b.constant)
    if a.is_integral and b.is_integral:
        return elementwise.binary("eq", a, b).as_cond()
    return opaque("same", *(each.denotes if isinstance(each.denotes, TypeRef) else each.as_expr() for each in (a, b)))


_EVALUATORS: dict[type, Callable[[Expressions, Any], Value]] = {
    ast.Constant: lambda _, node: literal(node.value),
    ast.Name: Expressions._name,
    ast.Attribute: Expressions._attribute,
    ast.Subscript: Expressions._subscript,
    ast.Tuple: Expressions._sequence,
    ast.List: Expressions._sequence,
    ast.BinOp: Expressions._binary,
    ast.UnaryOp: Expressions._unary,
    ast.BoolOp: Expressions._boolean,
    ast.Compare: Expressions._comparison,
    ast.IfExp: Expressions._conditional,
    ast.Call: Expressions._call,
}
