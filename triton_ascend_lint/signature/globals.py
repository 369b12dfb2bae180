"""What the analysis of a kernel may ask about the code around it."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import Protocol

from triton_ascend_lint.signature.launch import Launch, Tuning
from triton_ascend_lint.signature.values import HostValue, KernelRef
from triton_ascend_lint.symbolic.conditions import Cond
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Module
from triton_ascend_lint.syntax.sizes import Sizes


@dataclass(eq=False)
class JitFunction:
    """A kernel or helper: its text, and what its `def` has evaluated."""

    ref: KernelRef
    module: Module
    node: ast.FunctionDef
    defaults: dict[str, HostValue]
    #: How its file writes `triton.language`, or else whatever it imports from Triton, by dotted name.
    spellings: dict[str, str]
    #: What the user states of its parameters and local names.
    sizes: Sizes

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def parameters(self) -> list[str]:
        return [arg.arg for arg, _ in walk.parameters(self.node.args)]

    @property
    def unspecialised(self) -> set[str]:
        """The parameters that `do_not_specialize` lists. The launcher makes a constant of any other that is 1."""
        keywords = (each for call in self.node.decorator_list for each in getattr(call, "keywords", ()))
        listed = (node for each in keywords if each.arg == "do_not_specialize" for node in ast.walk(each.value))
        names = dict[object, str](enumerate(self.parameters))
        return {names.get(each.value, str(each.value)) for each in listed if isinstance(each, ast.Constant)}

    @property
    def body(self) -> list[ast.stmt]:
        return self.module.kernel_body(self.node)


class Globals(Protocol):
    """Every value in an answer is plain, so a trace keeps nothing of the host's analysis alive."""

    def function(self, kernel: KernelRef) -> JitFunction: ...

    def tuning(self, kernel: KernelRef) -> Tuning: ...

    def read(self, kernel: KernelRef, name: str) -> HostValue | None:
        """A name that the kernel does not bind itself; None when nothing does."""

    def attribute(self, owner: HostValue, name: str) -> HostValue: ...

    def global_form(self, kernel: KernelRef, name: str) -> str:
        """How a global is made a `constexpr`: "annotated", "plain" when it surely is not, and else "wrapped".

        It is "function" for a `def` without a decorator.
        """

    def global_names(self, kernel: KernelRef) -> frozenset[str] | None:
        """Every name that the code around a kernel binds; None when it may bind others too."""

    def is_stated(self, condition: Cond) -> bool:
        """Whether it comes from a size that the user states."""

    def is_called(self, kernel: KernelRef) -> bool:
        """Whether some code in the project calls it, as a helper is called."""

    def launches(self, kernel: KernelRef) -> tuple[list[Launch], bool]:
        """A kernel's launches in the project, and whether they are all that it has."""
