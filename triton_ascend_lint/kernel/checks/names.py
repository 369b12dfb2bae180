"""The names that a kernel cannot read, and the Python that it cannot call."""

from __future__ import annotations

from difflib import get_close_matches

from triton_ascend_lint.kernel.checks import sureness as sure
from triton_ascend_lint.kernel.checks.rejection import Ground, Mend, Rejection
from triton_ascend_lint.kernel.trace import Op
from triton_ascend_lint.syntax.site import site_of
from triton_ascend_lint.target import api
from triton_ascend_lint.words import either, fault, words

#: Inductor keeps its `@triton.jit` helpers, and aliases of Triton's own modules, here.
_JIT_IN_TORCH = "torch._inductor."


def undefined(op: Op) -> Rejection | None:
    name, why = str(op.args["name"].constant), op.label
    if why in ("loop", "branch"):
        place = words("a loop") if why == "loop" else words("one side of a run-time branch")
        problem = fault("expired-name", "`{name}` is bound only in {place}, and ends with it", name=name, place=place)
        advice = words("give `{name}` a value of the same dtype and shape before that", name=name)
        return Rejection(Ground.NAME, problem, advice, (op.args["bound"],), cause=name)
    if why in ("plain", "annotated"):
        problem = fault("plain-global", "a kernel cannot read the global `{name}`, which is no `constexpr`", name=name)
        advice = words("write `{name} = tl.constexpr(...)`, or pass it as an argument", name=name)
        only = "annotated-globals" * (why == "annotated")
        return Rejection(Ground.NAME, problem, advice, only=only, cause=name, mend=_wrapping(op, name))
    if why in ("function", "builtin"):
        return _python_call(name)._replace(only="hasattr" * (name == "hasattr"))
    problem = fault("undefined-name", "`{name}` is not defined", name=name)
    if why == "unbound":
        advice = words("no assignment to `{name}` comes before this, for these `constexpr` values", name=name)
        return Rejection(Ground.NAME, problem, advice, cause=name, rests_on_launch=True)
    known = [str(each.constant) for each in op.args["known"].parts]
    near = [each for each in known if each.lower() == name.lower()] or get_close_matches(name, known, 2, 0.75)
    if _is_in_language(name):
        near = [f"{op.trace.kernel.spellings.get(api.LANGUAGE, 'tl')}.{name}"]
    advice = words("did you mean {names}?", names=either(f"`{each}`" for each in near))
    advice = advice if near else words("define or import it, or pass it as an argument")
    return Rejection(Ground.NAME, problem, advice, cause=name, mend=Mend(name=near[0]) if len(near) == 1 else None)


def _wrapping(op: Op, name: str) -> Mend | None:
    module = op.function.module
    values = [getattr(each.statement, "value", None) for each in module.bindings(module.tree).get(name, ())]
    return Mend(constant=site_of(op.source, values[0])) if len(values) == 1 and values[0] else None


def _is_in_language(name: str) -> bool:
    return any(modules[api.LANGUAGE].get(name) is not None for modules in api.tables().values())


def _python_call(name: str) -> Rejection:
    problem = fault("python-call", "a kernel cannot call `{name}`, which is plain Python", name=name)
    last = name.rpartition(".")[2]
    advice = words("use a function of `tl` or a `@triton.jit` helper, or call it on the host")
    return Rejection(
        Ground.NAME, problem, words("use `tl.{name}`", name=last) if _is_in_language(last) else advice, cause=name
    )


def foreign_call(op: Op) -> Rejection | None:
    """torch is of no use in a kernel. `math` and numpy work on constants."""
    if op.label.startswith(_JIT_IN_TORCH):
        return None
    if op.label.startswith("torch.") or any(map(sure.is_run_time, op.inputs)):
        return None if op.label in ("torch.finfo", "torch.iinfo") else _python_call(op.label)
    return None
