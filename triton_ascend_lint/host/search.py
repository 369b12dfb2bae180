"""Find a file's kernels, their launches across the project, and the launches that the file itself makes."""

from __future__ import annotations

import ast

from triton_ascend_lint import budget
from triton_ascend_lint.host.callers import Callers, mentions_of, owner_of
from triton_ascend_lint.host.objects import Kernel, kernels_in
from triton_ascend_lint.host.program import Program
from triton_ascend_lint.signature.launch import Launch
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import bound_names
from triton_ascend_lint.syntax.scope import AT_THE_END, Scope


def find_kernels(program: Program) -> list[Kernel]:
    """Every function of a file that is decorated with `triton.jit` or passed to it, in source order."""
    found: dict[ast.FunctionDef, Kernel] = {}
    pending = [program.top]
    while pending:
        scope = pending.pop()
        for statement in walk.statements(scope.node.body):
            if isinstance(statement, walk.Definition):
                made = program.definition(scope, statement)
                if isinstance(made, Kernel):
                    found[made.node] = made
                else:
                    pending.append(scope.child(statement))
            elif isinstance(statement, (ast.Assign, ast.Return, ast.Expr)) and _may_wrap(scope, statement.value):
                assert statement.value
                for kernel in kernels_in(program.frame_at(scope, statement.lineno).value(statement.value)):
                    if kernel.scope.module is scope.module:
                        found.setdefault(kernel.node, kernel)
    return sorted(found.values(), key=lambda kernel: kernel.node.lineno)


def _may_wrap(scope: Scope, node: ast.expr | None) -> bool:
    """Whether an expression is a call on a function of this file, as `triton.jit(f)` is, however it is wrapped."""
    while isinstance(node, ast.Call) and len(node.args) == 1:
        node = node.args[0]
        if isinstance(node, ast.Name):
            bindings = scope.bindings.get(node.id) or scope.top.bindings.get(node.id, [])
            return any(isinstance(each.statement, ast.FunctionDef) for each in bindings)
    return False


class LaunchSearch:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.callers = Callers(program)

    def made_here(self) -> list[Launch]:
        """The launches that are written in this file, of kernels from anywhere."""
        top = self._program.top
        chains = (each for each in top.module.possible_launches() if self._may_launch(each))
        owners = dict.fromkeys(owner_of(top, chain) for chain in chains)
        launches = (launch for owner in owners for launch in self.callers.launches(owner))
        return [launch for launch in launches if launch.site.source is top.module.source]

    def _may_launch(self, chain: tuple[ast.stmt, ...]) -> bool:
        """`hooks["name"](...)`, or a call from a global table of no kernels, is not worth a run of all its callers."""
        top = self._program.top
        if owner_of(top, chain) is top:
            return True
        callees = (each.func for each in walk.nodes(chain[-1]) if isinstance(each, ast.Call))
        indexed = [each for each in callees if isinstance(each, ast.Subscript)]
        local = {"", *top.module.local_names_at(chain[-1].lineno).split()}
        frame = self._program.frame_at(top, AT_THE_END)
        with_grid = (each.value for each in indexed if not isinstance(each.slice, ast.Constant))
        return not indexed or any(walk.root_name(each) in local or kernels_in(frame.value(each)) for each in with_grid)

    def of(self, kernel: Kernel) -> tuple[list[Launch], bool]:
        """A kernel's launches, and whether they are all that it has."""
        launches: list[Launch] = []
        complete = True
        names, owners = [(self._program.top, kernel.node.name)], set[Scope]()
        for count, (home, name) in enumerate(names, 1):
            if not budget.KERNEL_ALIASES.allows(count):
                return launches, False
            local = [(home, each) for each in kernel.scope.mentions(name)] if kernel.scope.parent and count == 1 else []
            for top, mention in (*local, *mentions_of(self._program, home, name)):
                statement, owner, aliases = mention.chain[-1], owner_of(top, mention.chain), []
                if isinstance(statement, walk.Import):
                    continue
                if owner is top and isinstance(statement, (ast.Assign, ast.AnnAssign)):
                    aliases = bound_names(statement)
                if owner not in owners:
                    owners.add(owner)
                    launches += [each for each in self.callers.launches(owner) if each.kernel == kernel.ref]
                    holders, escapes = self._holders(owner, kernel)
                    aliases += holders
                    complete &= not escapes
                names += [(top, each) for each in dict.fromkeys(aliases) if (top, each) not in names]
        # A kernel that a test defines has no other users.
        is_private = bool(launches) and self.callers.is_test(kernel.scope)
        return launches, complete and (is_private or not all(each.incidental for each in launches))

    def _holders(self, owner: Scope, kernel: Kernel) -> tuple[list[str], bool]:
        """The names through which a function hands the kernel on, and whether it goes where tal cannot follow."""
        names, escapes = [], False
        for frame, _, _ in self.callers.runs(owner):
            held = {getattr(owner.node, "name", ""): frame.result}
            held.update({name.partition(".")[2]: value for name, value in frame.names.items() if "." in name})
            names += [name for name, value in held.items() if any(k.node is kernel.node for k in kernels_in(value))]
            escapes |= any(each.node is kernel.node for each in frame.escaped)
        return [each for each in names if each.isidentifier()], escapes
