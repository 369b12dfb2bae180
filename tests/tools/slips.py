"""The slips that people make in a kernel, each as one replacement in its text."""

import ast
from typing import NamedTuple

_OPERATORS = ["+", "-", "*", "/", "//", "%", "&", "|", "<<", "<", "and"]
_DTYPES = ["float32", "float16", "bfloat16", "int32", "int64", "int8", "int1"]
_WITH_AXIS = {"sum", "max", "min", "argmax", "argmin", "cumsum", "cumprod", "expand_dims", "program_id", "num_programs"}
_WITH_SIZES = {"arange", "zeros", "full", "reshape", "broadcast_to", "make_block_ptr", "static_range", "view"}


class Slip(NamedTuple):
    kind: str
    #: Where the replaced text starts and ends, counted in bytes.
    start: int
    end: int
    text: str

    def planted(self, source):
        data = source.encode()
        return (data[: self.start] + self.text.encode() + data[self.end :]).decode()

    def line(self, source):
        return source.encode().count(b"\n", 0, self.start) + 1


def random_slip(source, chance):
    """`source` is one function. Every kind of slip is as likely; None when it has no place for the one drawn."""
    function, make = ast.parse(source).body[0], chance.choice(_KINDS)
    nodes = [each for statement in function.body for each in ast.walk(statement)]
    ways = [each for each in make(function, nodes, chance) if each]
    if not ways:
        return None
    node, text = chance.choice(chance.choice(ways))
    starts = [0]
    for line in source.encode().split(b"\n"):
        starts.append(starts[-1] + len(line) + 1)
    start, end = starts[node.lineno - 1] + node.col_offset, starts[node.end_lineno - 1] + node.end_col_offset
    return Slip(make.__name__.strip("_"), start, end, text)


def _called(node):
    return getattr(node.func, "attr", "") if isinstance(node, ast.Call) else ""


def _own_names(function, nodes):
    stored = (each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))
    return sorted({*stored, *(each.arg for each in function.args.args)})


def _reads(function, nodes):
    own = set(_own_names(function, nodes))
    return [each for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load) and each.id in own]


def _axis(function, nodes, chance):
    views = [each for each in nodes if isinstance(each, ast.Subscript) and "None" in ast.unparse(each.slice)]
    yield [(each, f"({ast.unparse(each.value)})") for each in views]
    turned = [each for each in views if isinstance(each.slice, ast.Tuple)]
    yield [(each.slice, ", ".join(map(ast.unparse, each.slice.elts[::-1]))) for each in turned]
    yield [(each, each.id + chance.choice(["[:, None]", "[None, :]"])) for each in _reads(function, nodes)]
    given = [[*each.args, *(k.value for k in each.keywords)] for each in nodes if _called(each) in _WITH_AXIS]
    axes = [each for values in given for each in values if isinstance(each, ast.Constant) and type(each.value) is int]
    yield [(each, str(chance.choice([n for n in range(4) if n != each.value]))) for each in axes]
    yield [(each, ast.unparse(each.args[0])) for each in nodes if _called(each) == "trans" and each.args]


def _cast(function, nodes, chance):
    yield [(each, f"({ast.unparse(each.func.value)})") for each in nodes if _called(each) == "to"]
    named = [each for each in nodes if isinstance(each, ast.Attribute) and each.attr in _DTYPES]
    yield [(each, f"{ast.unparse(each.value)}.{chance.choice(_DTYPES)}") for each in named]
    yield [(each, f"{each.id}.to(tl.{chance.choice(_DTYPES)})") for each in _reads(function, nodes)]


def _operator(function, nodes, chance):
    sides = [(each, each.left, each.right) for each in nodes if isinstance(each, ast.BinOp)]
    sides += [(each, each.left, each.comparators[0]) for each in nodes if isinstance(each, ast.Compare)]
    yield [(each, f"(({ast.unparse(a)}) {chance.choice(_OPERATORS)} ({ast.unparse(b)}))") for each, a, b in sides]


def _name(function, nodes, chance):
    reads, names = _reads(function, nodes), _own_names(function, nodes)
    yield [(each, chance.choice(names)) for each in reads]
    yield [(each, chance.choice([each.id + "s", each.id[:-1] or "z", each.id.swapcase()])) for each in reads]


def _size(function, nodes, chance):
    names, reads = [each.arg for each in function.args.args], set(_reads(function, nodes))
    constants = [each.arg for each in function.args.args if each.annotation] or names
    sizes = [each for call in nodes if _called(call) in _WITH_SIZES for each in ast.walk(call) if each in reads]
    sizes = [each for each in sizes if each.id in constants]
    yield [(each, chance.choice(constants)) for each in sizes]
    yield [(each, chance.choice([f"({each.id} * 2)", f"({each.id} // 2)", f"({each.id} / 2)"])) for each in sizes]
    yield [(each, chance.choice(names)) for each in sizes]


def _dropped(function, nodes, chance):
    yield [
        (each, "pass") for each in nodes if isinstance(each, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Return)
    ]
    calls = [each for each in nodes if isinstance(each, ast.Call) and (each.args or each.keywords)]
    shorter = [(each, [*map(ast.unparse, (*each.args, *each.keywords))]) for each in calls]
    for _, arguments in shorter:
        del arguments[chance.randrange(len(arguments))]
    yield [(each, f"{ast.unparse(each.func)}({', '.join(arguments)})") for each, arguments in shorter]


_KINDS = [_axis, _cast, _operator, _name, _size, _dropped]
