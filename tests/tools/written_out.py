"""Write one specialisation of a kernel as a file of its own, so that tal is told just what the compiler is."""

import re
from typing import NamedTuple

from triton_ascend_lint.target.api import has_name
from triton_ascend_lint.target.dtypes import BY_TORCH_NAME
from triton_ascend_lint.target.release import RELEASES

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


def source_of(functions, attempt, release):
    names, modules = _flattened(attempt["globals"][0], release)
    late = {name: bound for name, bound in names.items() if "function" in bound}
    lines = ["import math", "import torch", "import triton", "import triton.language as tl"]
    lines += [line for name, bound in names.items() if name not in late for line in _binding(name, bound, functions)]
    for each in functions:
        text = each["text"].replace("_tal_constexpr", "tl.constexpr")
        for name in modules:
            text = re.sub(rf"(?<![\w.]){name}\.(?=\w)", f"{name}__", text)
        lines += ["@triton.jit", *text.split("\n")]
    lines += [line for name, bound in late.items() for line in _binding(name, bound, functions)]
    given = {name: _argument(kind, index) for index, (name, kind) in enumerate(attempt["signature"].items())}
    given |= {name: _value(bound, functions) for name, bound in attempt["constants"].items()}
    arguments = ", ".join(f"{name}={text}" for name, text in given.items())
    lines += ["def launch_it(like):", f"    {functions[0]['name']}[(4, 4, 4)]({arguments})", ""]
    return "\n".join(lines)


def _flattened(names, release):
    """A member of one of the library's own modules becomes `module__member`, and a dotted name the release's own."""
    flat, modules, pending = {}, [], list(names.items())
    for name, bound in pending:
        if "module" in bound:
            modules.append(name)
            pending += [(f"{name}__{member}", each) for member, each in bound["module"].items()]
        elif "dotted" in bound:
            flat[name] = {"dotted": sorted(bound["dotted"], key=lambda each: not has_name(each, RELEASES[release]))}
        else:
            flat[name] = bound
    return flat, modules


def _argument(kind, index):
    if kind[0] != "*":
        return _SCALARS.get(kind, f"like.shape[{index}]")
    dtype = {"i": "int" + kind[2:], "u": "uint" + kind[2:]}.get(kind[1], kind[1:]).replace("uint1", "int1")
    return f"torch.empty(like.numel(), dtype=torch.{_TORCH_NAMES[dtype]})"


def _binding(name, bound, functions):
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
