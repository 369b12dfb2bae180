"""The ways in which a host function is entered: by the project's own calls, and by callers that tal cannot see."""

from __future__ import annotations

import ast
import os
from collections.abc import Hashable, Iterator
from dataclasses import replace

from triton_ascend_lint.host.calls import Call
from triton_ascend_lint.host.coerce import as_tensor, present
from triton_ascend_lint.host.frame import Frame
from triton_ascend_lint.host.launch import Launch
from triton_ascend_lint.host.program import CALL_DEPTH, Program
from triton_ascend_lint.host.scope import Scope
from triton_ascend_lint.host.values import Const, Function, HostValue, Instance, Items, Record, named_table, sequence
from triton_ascend_lint.host.variety import outline, varied
from triton_ascend_lint.symbolic.facts import NO_FACTS
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.module import Mention

_CALLER_DEPTH = 6
_MAX_ENTRIES = 4
_TEST_FOLDERS = frozenset({"test", "tests", "testing", "benchmark", "benchmarks", "example", "examples"})
# Decorators that hand a function to a framework, which may then call it with anything.
_REGISTERING = ("register", "custom_op", "triton_op", "impl")


def owner_of(top: Scope, chain: tuple[ast.stmt, ...]) -> Scope:
    """The scope of the outermost function around a statement, or else the top level of its file."""
    for index, statement in enumerate(chain):
        if isinstance(statement, ast.FunctionDef):
            return top.descend(chain[: index + 1])
    return top


def mentions_of(top: Scope, word: str) -> Iterator[tuple[Scope, Mention]]:
    """Each place in the project that may write a module's name `word`, with the top level of its file."""
    for scope, spelling in [(top, word), *top.program.users(top.module.path, word)]:
        for mention in scope.module.mentions(spelling):
            if mention.chain:
                yield scope, mention


def top_level(scope: Scope) -> Scope:
    return top_level(scope.parent) if scope.parent else scope


class Callers:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._entries: dict[tuple[Function, int], list[Call]] = {}

    def runs(self, owner: Scope, depth: int = _CALLER_DEPTH) -> list[tuple[Frame, bool]]:
        """A function or top level, run for each way into it, and whether only tests and scripts go that way."""
        in_test = self._is_test(owner)
        if owner.parent is None:
            return [(self._program.run_top_level(owner), in_test)]
        assert isinstance(owner.node, ast.FunctionDef)
        function = owner.parent.definition(owner.node)
        if not isinstance(function, Function):
            return []
        entries = self._ways_into(function, 0 if in_test else depth)
        frames = [(self._run(each), in_test or each.incidental) for each in entries]
        return [(frame, incidental) for frame, incidental in frames if frame]

    def launches(self, owner: Scope) -> list[Launch]:
        return [
            replace(launch, incidental=True) if incidental else launch
            for frame, incidental in self.runs(owner)
            for launch in frame.launches
        ]

    def _run(self, call: Call) -> Frame | None:
        return self._program.run(call.function, call.arguments, call.facts, CALL_DEPTH)

    def _is_test(self, scope: Scope) -> bool:
        *folders, file = self._program.relative(scope.module.path).split(os.sep)
        name = getattr(scope.node, "name", "")
        in_test_file = file.startswith(("test_", "bench_", "conftest")) or file.endswith("_test.py")
        return in_test_file or name.startswith(("test_", "bench_")) or not _TEST_FOLDERS.isdisjoint(folders)

    def _ways_into(self, function: Function, depth: int) -> list[Call]:
        key = (function, depth)
        if key not in self._entries:
            found, is_open = self._calls_of(function, depth - 1) if depth else ([], True)
            if is_open or all(each.incidental for each in found):
                outside = self._from_outside(function)
                # A script's `main()` takes nothing, so no other caller can make it do anything else.
                found.insert(0, outside._replace(incidental=bool(found) and not is_open and not outside.arguments))
            self._entries[key] = varied(found, _features, _MAX_ENTRIES)
        return self._entries[key]

    def _from_outside(self, function: Function) -> Call:
        arguments = self._program.open_arguments(function)
        if isinstance(function.scope.node, ast.ClassDef) and arguments:
            receiver = Instance(function.scope)
            if self._program.bound(function, receiver) is not function and not _is_autograd(function.scope):
                arguments[next(iter(arguments))] = receiver
        return Call(function, arguments, NO_FACTS)

    def _calls_of(self, function: Function, depth: int) -> tuple[list[Call], bool]:
        """The project's calls of a function, and whether others may call it too."""
        scope, name = function.scope, function.name
        top = top_level(scope)
        if _is_autograd(scope) and name == "backward":
            return self._backward_calls(function, depth), False
        if _is_autograd(scope) and name == "forward":
            name = getattr(scope.node, "name", name)
            mentions, is_open = list(mentions_of(top, name)), False
        elif scope.parent:
            mentions = [(top, each) for each in top.module.mentions(name) if each.chain]
            is_open = not name.startswith("_") or name.startswith("__")
        else:
            mentions = list(mentions_of(top, name))
            decorators = map(walk.last_name, getattr(function.node, "decorator_list", ()))
            is_open = any(each.startswith(_REGISTERING) for each in decorators)
        owners: dict[Scope, None] = {}
        for user, mention in mentions:
            statement, owner = mention.chain[-1], owner_of(user, mention.chain)
            if isinstance(statement, (ast.Import, ast.ImportFrom)):
                is_open |= os.path.basename(user.module.path) == "__init__.py"
            elif getattr(statement, "name", None) != name and not self._is_test(owner):
                is_open |= not mention.followed_by.startswith(("(", ".apply("))
                owners[owner] = None
        calls = [
            call._replace(incidental=incidental or call.incidental or (owner.parent is None and name[0] != "_"))
            for owner in owners
            if owner.node is not function.node
            for frame, incidental in self.runs(owner, depth)
            for call in frame.calls
            if call.function.node is function.node
        ]
        exported = top.own("__all__")
        return calls, is_open or (isinstance(exported, Items) and Const(name) in exported.items)

    def _backward_calls(self, backward: Function, depth: int) -> list[Call]:
        """`backward` gets what `forward` saved on `ctx`, and gradients that are like its outputs."""
        forward = backward.scope.own("forward")
        if not isinstance(forward, Function) or not forward.node.args.args:
            return []
        calls = []  # One for each way into `forward`.
        for entry in self._ways_into(forward, depth + 1):
            if (frame := self._run(entry)) is None:
                continue
            saved = self._saved_on_context(entry, frame)
            result = present(frame.result)
            outputs = result.items if isinstance(result, Items) else (result,)
            given = [Record(named_table(saved, complete=False)), *map(as_tensor, outputs)]
            arguments = self._program.open_arguments(backward)
            arguments.update(zip((arg.arg for arg in backward.node.args.args), given, strict=False))
            calls.append(Call(backward, arguments, frame.facts, entry.incidental))
        return calls

    def _saved_on_context(self, forward: Call, frame: Frame) -> dict[str, HostValue]:
        """What `forward` sets on `ctx`, or what `setup_context` does after it."""
        function, names = forward.function, frame.names
        if isinstance(setup := function.scope.own("setup_context"), Function):
            arguments = self._program.open_arguments(setup)
            given = (sequence(forward.arguments.values()), frame.result)
            arguments.update(zip(list(arguments)[1:], given, strict=False))
            ran = self._run(Call(setup, arguments, frame.facts))
            function, names = setup, ran.names if ran else {}
        prefix = "".join(arg.arg for arg in function.node.args.args[:1]) + "."
        return {name.removeprefix(prefix): value for name, value in names.items() if name.startswith(prefix)}


def _is_autograd(scope: Scope) -> bool:
    return isinstance(scope.node, ast.ClassDef) and any(walk.last_name(each) == "Function" for each in scope.node.bases)


def _features(call: Call) -> frozenset[Hashable]:
    return frozenset((name, outline(value, call.facts)) for name, value in call.arguments.items())
