"""Write one specialisation of a kernel as a file of its own, so that tal is told just what the compiler is."""

from typing import NamedTuple

from triton_ascend_lint.target.dtypes import BY_TORCH_NAME

_TORCH_NAMES = {dtype: name for name, dtype in reversed(BY_TORCH_NAME.items())}
_SCALARS = {"i64": "1 << 40", "i1": "bool(like)", "u1": "bool(like)", "fp32": "0.5"}


class Subject(NamedTuple):
    """A kernel with its helpers, and the dtypes and constants to compile it with."""

    path: str
    functions: list
    attempt: dict

    def with_slip(self, index, slip):
        functions = [*self.functions]
        functions[index] = {**functions[index], "text": slip.planted(functions[index]["text"])}
        return self._replace(functions=functions)


def with_shared_globals(functions, attempt):
    """The attempt with one namespace for all its functions; None when a name means two things."""
    shared = {each["name"]: {"function": index} for index, each in enumerate(functions)}
    for name, bound in (each for names in attempt["globals"] for each in names.items()):
        bound = {"function": bound["function"]} if "function" in bound else bound
        if shared.setdefault(name, bound) != bound:
            return None
    shared.setdefault("tl", {"dotted": ["triton.language"]})
    is_distinct = len({each["name"] for each in functions}) == len(functions)
    return {**attempt, "globals": [shared] * len(functions), "options": {}} if is_distinct else None


def source_of(functions, attempt):
    """Also gives the line on which each function starts."""
    names, starts = attempt["globals"][0], []
    late = {name: bound for name, bound in names.items() if "function" in bound or "module" in bound}
    lines = ["import math", "import torch", "import triton", "import triton.language as tl"]
    lines += [line for name, bound in names.items() if name not in late for line in _binding(name, bound, functions)]
    for each in functions:
        starts.append(len(lines) + 2)
        lines += ["@triton.jit", *each["text"].replace("_tal_constexpr", "tl.constexpr").split("\n")]
    lines += [line for name, bound in late.items() for line in _binding(name, bound, functions)]
    given = {name: _argument(kind, index) for index, (name, kind) in enumerate(attempt["signature"].items())}
    given |= {name: _value(bound, functions) for name, bound in attempt["constants"].items()}
    arguments = ", ".join(f"{name}={text}" for name, text in given.items())
    lines += ["def launch_it(like):", f"    {functions[0]['name']}[(4, 4, 4)]({arguments})", ""]
    return "\n".join(lines), starts


def _argument(kind, index):
    if kind[0] != "*":
        return _SCALARS.get(kind, f"like.shape[{index}]")
    dtype = {"i": "int" + kind[2:], "u": "uint" + kind[2:]}.get(kind[1], kind[1:]).replace("uint1", "int1")
    return f"torch.empty(like.numel(), dtype=torch.{_TORCH_NAMES[dtype]})"


def _binding(name, bound, functions):
    if "module" in bound:
        inner = (line for each in bound["module"].items() for line in _binding(*each, functions))
        return [f"class {name}:", "    pass", *(f"    {line}" for line in inner)]
    text = _value(bound, functions)
    if "dotted" in bound or "function" in bound:
        return [f"{name} = {text}"] * (name not in (text, "tl"))
    form = bound.get("form", "wrapped")
    return [
        {"plain": f"{name} = {text}", "annotated": f"{name}: tl.constexpr = {text}"}.get(
            form, f"{name} = tl.constexpr({text})"
        )
    ]


def _value(bound, functions):
    if "items" in bound:
        return "(" + "".join(f"{_value(each, functions)}, " for each in bound["items"]) + ")"
    if "literal" in bound:
        value = bound["literal"]
        return f"float('{value}')" if isinstance(value, float) and value - value != 0 else repr(value)
    return bound["dotted"][0] if "dotted" in bound else functions[bound["function"]]["name"]
