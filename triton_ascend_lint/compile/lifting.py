"""Take a kernel out of its file, with the helpers and the globals that it reads. Nothing of the file is run."""

from __future__ import annotations

import ast
from functools import cache

from triton_ascend_lint.compile.guessing import Guesses
from triton_ascend_lint.compile.request import Bound, Function
from triton_ascend_lint.signature import values as host
from triton_ascend_lint.signature.coerce import as_cond
from triton_ascend_lint.signature.globals import Globals, JitFunction
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.target import api, guesses
from triton_ascend_lint.words import words

_PACKAGES = ("triton", "math")
#: The lifted `def` names its annotations and defaults by these, so that running it evaluates nothing of the user's.
_CONSTEXPR, _DEFAULT = "_tal_constexpr", "_tal_default_"


class UnliftableError(Exception):
    pass


class Lifter:
    def __init__(self, around: Globals, kernel: JitFunction) -> None:
        self._around = around
        self._functions = [kernel]
        self._reads = cache(_global_reads)

    @property
    def functions(self) -> list[Function]:
        return [
            Function(path=each.ref.path, name=each.name, line=each.node.lineno, text=_text(each))
            for each in self._functions
        ]

    def globals(self, guess: Guesses, guessed: list[str]) -> list[dict[str, Bound]]:
        """For each function, also those that turn up on the way. The names of guessed ones are added to `guessed`."""
        found = []
        for function in self._functions:
            names: dict[str, Bound] = {}
            for name, uses in self._reads(function).items():
                if (value := self._around.read(function.ref, name)) and not _is_builtin(value):
                    guess.touched = {}
                    bound = self._with_attributes(name, value, uses, guess)
                    names[name] = {**bound, "form": self._around.global_form(function.ref, name)}
                    guessed += [name] * (bool(guess.touched) and "literal" in bound and name not in guessed)
            # The kernel's own defaults are among its constants.
            for name, default in function.defaults.items() if function is not self._functions[0] else ():
                names[_DEFAULT + name] = {**self.bound(name, default, guess), "form": "wrapped"}
            found.append(names)
        return found

    def _with_attributes(self, name: str, value: host.HostValue, uses: set[tuple[str, ...]], guess: Guesses) -> Bound:
        """A module or a class of the project is rebuilt from the attributes that are read."""
        attributes = sorted({each[0] for each in uses if each} - {"()", "value"})
        is_own = not any(
            isinstance(each, host.External) and each.name.startswith(_PACKAGES) for each in host.alternatives(value)
        )
        if attributes and is_own:
            parts = {each: {use[1:] for use in uses if use[:1] == (each,)} for each in attributes}
            members = ((each, self._around.attribute(value, each)) for each in attributes)
            return {
                "module": {each: self._with_attributes(each, member, parts[each], guess) for each, member in members}
            }
        if (
            ("()",) in uses
            and is_own
            and not any(isinstance(each, host.KernelRef) for each in host.alternatives(value))
        ):
            # A library may look an operation up by its name, for whichever release there is.
            if isinstance(value, host.Handle) or not (homes := _homes(name)):
                raise UnliftableError(
                    words(
                        "it calls `{name}`, which is neither Triton's nor a `triton.jit` function that tal found",
                        name=name,
                    )
                )
            return {"dotted": homes}
        return self.bound(name, value, guess)

    def bound(self, name: str, value: host.HostValue, guess: Guesses) -> Bound:
        if isinstance(value, host.Either):
            options = host.alternatives(value)
            dotted = [
                each.name for each in options if isinstance(each, host.External) and each.name.startswith(_PACKAGES)
            ]
            usable = sorted(
                (each for each in dotted if not each.startswith(guesses.GPU_MODULES)),
                key=lambda each: api.is_generic_libdevice(each),
            )
            helper = next((each for each in options if isinstance(each, host.KernelRef)), None)
            if helper or (usable and not all(map(api.names_dtype, usable))):
                return self.bound(name, helper, guess) if helper and not usable else {"dotted": usable}
            return self.bound(name, value.first if guess.holds(value.test) else value.second, guess)
        if isinstance(value, host.KernelRef):
            if (function := self._around.function(value)) not in self._functions:
                self._functions.append(function)
            return {"function": self._functions.index(function), "name": function.name}
        if isinstance(value, host.External) and value.name.partition(".")[0] in _PACKAGES:
            return {"dotted": [value.name]}
        if isinstance(value, host.Items):
            return {"items": [self.bound(name, each, guess) for each in value.items]}
        if isinstance(value, host.Const) and isinstance(value.value, (str, float, type(None))):
            return {"literal": value.value}
        if isinstance(value, host.Int):
            return {"literal": guess.number(value.expr)}
        if isinstance(value, host.Float):
            return {"literal": guess.real(value)}
        if isinstance(value, (host.Bool, host.Opaque, host.External)):
            return {"literal": guess.holds(as_cond(value))}
        raise UnliftableError(words("`{name}` is not a constant that tal can rebuild", name=name))


def _is_builtin(value: host.HostValue) -> bool:
    return isinstance(value, host.External) and value.name.startswith("builtins.")


def _homes(name: str) -> list[str]:
    return list(
        dict.fromkeys(
            f"{module}.{name}"
            for modules in api.tables().values()
            for module, names in modules.items()
            if name in names and module != api.METHODS
        )
    )


def _global_reads(function: JitFunction) -> dict[str, set[tuple[str, ...]]]:
    """For each name, the chains of attributes that are read of it. One that is called ends in `()`."""
    found: dict[str, set[tuple[str, ...]]] = {}
    pending: list[tuple[ast.AST, tuple[str, ...]]] = [(each, ()) for each in function.node.body]
    for node, chain in pending:
        if isinstance(node, ast.Name):
            found.setdefault(node.id, set()).add(chain)
        elif isinstance(node, ast.Attribute):
            pending.append((node.value, (node.attr, *chain)))
        else:
            pending += ((each, ("()",) * (each is getattr(node, "func", None))) for each in ast.iter_child_nodes(node))
    own = {*function.parameters, *walk.assigned_names(function.node.body)}
    return {name: uses for name, uses in found.items() if name not in own}


def _text(function: JitFunction) -> str:
    """The `def` without its decorators, with its body on the lines that it had."""
    node, source = function.node, function.module.source
    parameters = [
        arg.arg + f": {_CONSTEXPR}" * walk.is_constexpr(arg) + (f" = {_DEFAULT}{arg.arg}" if default else "")
        for arg, default in walk.parameters(node.args)
    ]
    if node.args.kwonlyargs:
        parameters.insert(len(parameters) - len(node.args.kwonlyargs), "*")
    if node.args.vararg or node.args.kwarg:
        raise UnliftableError(words("`{name}` takes `*args` or `**kwargs`", name=function.name))
    first = node.body[0]
    line, column = first.lineno, source.span(first).column - 1
    head, *rest = source.lines[line - 1 : node.end_lineno]
    if head[:column].strip():
        # The body shares a line with the end of the signature.
        return "\n".join(
            [f"def {node.name}({', '.join(parameters)}" + "\n" * (line - node.lineno) + f"): {head[column:]}", *rest]
        )
    return "\n".join([f"def {node.name}({', '.join(parameters)}):" + "\n" * (line - node.lineno - 1), head, *rest])
