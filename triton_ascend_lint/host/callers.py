"""The ways in which a host function is entered: by the project's own calls, and by callers that tal cannot see."""

from __future__ import annotations

import ast
import os
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

from triton_ascend_lint import budget
from triton_ascend_lint.host.attributes import bound
from triton_ascend_lint.host.frame import Frame, Names
from triton_ascend_lint.host.objects import Call, Function, Instance
from triton_ascend_lint.host.operators import item_of
from triton_ascend_lint.host.program import DEPTH, Program, open_call
from triton_ascend_lint.host.slicing import WHOLE, Slice, for_calls
from triton_ascend_lint.signature.coerce import as_element, as_tensor, present
from triton_ascend_lint.signature.launch import Launch
from triton_ascend_lint.signature.merge import join_all
from triton_ascend_lint.signature.values import (
    Const,
    Element,
    Items,
    Record,
    constant_of,
    literal,
    named_table,
    sequence,
)
from triton_ascend_lint.signature.variety import outline, varied
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.bindings import CALLED, READ
from triton_ascend_lint.syntax.module import Mention
from triton_ascend_lint.syntax.scope import Scope
from triton_ascend_lint.target import guesses


class Run(NamedTuple):
    frame: Frame
    #: Whether only tests and scripts come this way.
    incidental: bool
    #: The budgets that cut short the search for its arguments.
    cuts: frozenset[budget.Budget] = frozenset()


def owner_of(top: Scope, chain: tuple[ast.stmt, ...]) -> Scope:
    """The scope of the outermost function around a statement, or else the top level of its file."""
    for index, statement in enumerate(chain):
        if isinstance(statement, ast.FunctionDef):
            return top.descend(chain[: index + 1])
    return top


def mentions_of(program: Program, top: Scope, word: str) -> Iterator[tuple[Scope, Mention]]:
    """Each place in the project that may write a module's name `word`, with the top level of its file."""
    yield from ((top, each) for each in top.mentions(word))
    stem, suffix = os.path.splitext(os.path.basename(top.module.path))
    # The project need not be indexed for a file that no statement can import.
    if suffix == ".py" and stem.isidentifier():
        for spelling, path in (each.split(" ", 1) for each in program.ask("users", top.module.path, word)):
            if user := program.top_of(path):
                yield from ((user, each) for each in user.mentions(spelling))
        budget.PROJECT_FILES.allows(len(program.project.entries))


class Callers:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._entries: dict[tuple[Function, int], list[Call]] = {}
        self._first_parts: dict[Scope, Slice] = {}

    def runs(self, owner: Scope, depth: int = budget.CALLER_DEPTH.size, until: tuple[Mention, ...] = ()) -> list[Run]:
        """A function or top level, run for each way into it. With `until`, only as far as those calls."""
        in_test = self.is_test(owner)
        if owner.parent is None:
            return [Run(self._program.run_top_level(owner), in_test)]
        assert isinstance(owner.node, ast.FunctionDef)
        function = self._program.definition(owner.parent, owner.node)
        if not isinstance(function, Function):
            return []
        entries = self._from_outside(function) if in_test else self._ways_into(function, depth)
        part = for_calls(owner.module, owner.node, until) if until else WHOLE
        # One run of the whole serves all later questions, which keeps a function of many calls linear.
        if self._first_parts.setdefault(owner, part) != part:
            part = WHOLE
        frames = ((self._program.run(each, DEPTH, part), each) for each in entries)
        return [Run(frame, in_test or each.incidental, each.cuts) for frame, each in frames if frame]

    def launches(self, owner: Scope) -> list[Launch]:
        return [
            replace(each, incidental=incidental or each.incidental, cuts=cuts | each.cuts)
            if incidental or cuts
            else each
            for frame, incidental, cuts in self.runs(owner)
            for each in frame.launches
        ]

    def is_test(self, scope: Scope) -> bool:
        *folders, file = os.path.relpath(scope.module.path, self._program.project.root).split(os.sep)
        is_named = any(each.startswith(guesses.TEST_PREFIXES) for each in (file, getattr(scope.node, "name", "")))
        return is_named or file.endswith(guesses.TEST_SUFFIX) or not guesses.TEST_FOLDERS.isdisjoint(folders)

    def _ways_into(self, function: Function, depth: int) -> list[Call]:
        key = (function, depth)
        if key not in self._entries:
            with budget.Ledger() as ledger:
                found, is_open = self._calls_of(function, depth - 1)
            if is_open or all(each.incidental for each in found):
                # A script's `main()` takes nothing, so no other caller can make it do anything else.
                closed = bool(found) and not is_open and not function.node.args.args
                found[:0] = (each._replace(incidental=closed) for each in self._from_outside(function))
            with budget.Ledger() as choice:
                kept = varied(found, _features, budget.ENTRIES)
            # These lose whole calls, so they count for every one that is left.
            lost = choice.cuts | ledger.cuts & {budget.CALLER_DEPTH, budget.HOST_STEPS, budget.ENTRIES}
            self._entries[key] = [each._replace(cuts=each.cuts | lost) for each in kept] if lost else kept
        return self._entries[key]

    def _from_outside(self, function: Function) -> list[Call]:
        """A call with any arguments, and one that leaves each dtype at its default."""
        call = open_call(function)
        if isinstance(function.scope.node, ast.ClassDef) and call.arguments:
            receiver = Instance(function.scope)
            if bound(function, receiver) is not function and not _is_autograd(function.scope):
                call.arguments[next(iter(call.arguments))] = receiver
        frame, dtypes = self._program.frame_at(function.scope, function.node.lineno), {}
        call.arguments.update(_parametrised(frame, function))
        for arg, default in walk.parameters(function.node.args):
            if isinstance(default, (ast.Name, ast.Attribute)) and isinstance(value := frame.value(default), Element):
                dtypes[arg.arg] = as_element(value, frame.site(default))
        return [call, call._replace(arguments={**call.arguments, **dtypes})] if dtypes else [call]

    def _calls_of(self, function: Function, depth: int) -> tuple[list[Call], bool]:
        """The project's calls of a function, and whether others may call it too."""
        program, scope, name = self._program, function.scope, function.name
        if _is_autograd(scope) and name == "backward":
            return self._backward_calls(function, depth), False
        if _is_autograd(scope) and name == "forward":
            name = getattr(scope.node, "name", name)
            mentions, is_open = list(mentions_of(program, scope.top, name)), False
        elif scope.parent:
            mentions = [(scope.top, each) for each in scope.mentions(name)]
            is_open = not name.startswith("_") or name.startswith("__")
        else:
            # In its own file, `torch.name` is another function.
            found = mentions_of(program, scope, name)
            mentions = [(user, each) for user, each in found if user != scope or each.use.word == name]
            decorators = map(walk.last_name, getattr(function.node, "decorator_list", ()))
            is_open = any(each.startswith(guesses.REGISTERING) for each in decorators)
        owners: dict[Scope, list[Mention]] = {}
        for user, mention in mentions:
            (chain, use), owner = mention, owner_of(user, mention.chain)
            if isinstance(chain[-1], walk.Import):
                is_open |= os.path.basename(user.module.path) == "__init__.py"
            elif not self.is_test(owner):
                is_open |= use.role != CALLED
                # A table of every function in a package calls none of them, and running it would parse them all.
                if owner.parent or use.role != READ:
                    owners.setdefault(owner, []).append(mention)
        if depth < 0 and owners:
            budget.CALLER_DEPTH.cut()
            return [], True
        calls: list[Call] = []
        for owner, own in owners.items():
            if not budget.HOST_STEPS.allows(program.steps):
                return calls, True
            calls += (
                call._replace(
                    incidental=incidental or call.incidental or (owner.parent is None and name[0] != "_"),
                    cuts=cuts | call.cuts,
                )
                for frame, incidental, cuts in (
                    self.runs(owner, depth, tuple(own)) if owner.node is not function.node else ()
                )
                for call in frame.calls
                if call.function.node is function.node
            )
        exported = program.own(scope.top, "__all__")
        return calls, is_open or (isinstance(exported, Items) and Const(name) in exported.items)

    def _backward_calls(self, backward: Function, depth: int) -> list[Call]:
        """`backward` gets what `forward` saved on `ctx`, and gradients that are like its outputs."""
        forward = self._program.own(backward.scope, "forward")
        if not isinstance(forward, Function) or not forward.node.args.args:
            return []
        calls = []  # One for each way into `forward`.
        for entry in self._ways_into(forward, depth + 1):
            if (frame := self._program.run(entry, DEPTH)) is None:
                continue
            saved = self._saved_on_context(entry, frame)
            result = present(frame.result)
            outputs = result.items if isinstance(result, Items) else (result,)
            given = [Record(named_table(saved, complete=False)), *map(as_tensor, outputs)]
            arguments = open_call(backward).arguments
            arguments.update(zip((arg.arg for arg in backward.node.args.args), given, strict=False))
            calls.append(Call(backward, arguments, frame.facts, entry.incidental, entry.cuts.union(frame.cuts)))
        return calls

    def _saved_on_context(self, forward: Call, frame: Frame) -> Names:
        """What `forward` sets on `ctx`, or what `setup_context` does after it."""
        function, names = forward.function, frame.names
        if isinstance(setup := self._program.own(function.scope, "setup_context"), Function):
            arguments = open_call(setup).arguments
            given = (sequence(forward.arguments.values()), frame.result)
            arguments.update(zip(list(arguments)[1:], given, strict=False))
            ran = self._program.run(Call(setup, arguments, frame.facts), DEPTH)
            function, names = setup, ran.names if ran else {}
        prefix = "".join(arg.arg for arg in function.node.args.args[:1]) + "."
        return {name.removeprefix(prefix): value for name, value in names.items() if name.startswith(prefix)}


def _parametrised(frame: Frame, test: Function) -> Names:
    """The arguments that `pytest.mark.parametrize` gives a test, each as one value that stands for all its cases."""
    found: Names = {}
    for each in getattr(test.node, "decorator_list", ()):
        is_direct = all(keyword.arg in ("ids", "scope") for keyword in getattr(each, "keywords", ()))
        if walk.last_name(each) == "parametrize" and len(getattr(each, "args", ())) == 2 and is_direct:
            names, cases = map(frame.value, each.args)
            words = (
                [constant_of(name) for name in names.items]
                if isinstance(names, Items)
                else str(constant_of(names)).split(",")
            )
            if isinstance(cases, Items):
                case = join_all(cases.items, frame.key(each))
                is_row = len(words) > 1 or isinstance(names, Items)
                found.update(
                    {str(word).strip(): item_of(case, literal(at)) if is_row else case for at, word in enumerate(words)}
                )
    return {name: value for name, value in found.items() if name in open_call(test).arguments}


def _is_autograd(scope: Scope) -> bool:
    return isinstance(scope.node, ast.ClassDef) and any(walk.last_name(each) == "Function" for each in scope.node.bases)


def _features(call: Call) -> frozenset[Hashable]:
    return frozenset((name, outline(value, call.facts)) for name, value in call.arguments.items())
