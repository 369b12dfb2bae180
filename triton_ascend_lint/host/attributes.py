"""The attributes of modules, classes, objects and tensors."""

from __future__ import annotations

import ast

from triton_ascend_lint.host import library
from triton_ascend_lint.host.frame import World
from triton_ascend_lint.host.objects import Class, Function, Instance, Kernel, Partial
from triton_ascend_lint.signature.coerce import present
from triton_ascend_lint.signature.merge import join
from triton_ascend_lint.signature.values import Const, Either, External, HostValue, ModuleRef, Opaque, Record
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.scope import Scope


def attribute_of(world: World, value: HostValue, name: str) -> HostValue:
    value = present(value)
    found: HostValue | None
    if isinstance(value, External):
        return library.external(f"{value.name}.{name}", value.guarded)
    if isinstance(value, ModuleRef):
        return world.member(value, name)
    if isinstance(value, Either):
        return join(value.test, attribute_of(world, value.first, name), attribute_of(world, value.second, name))
    if isinstance(value, Record):
        found = value.fields.get(Const(name))
    elif isinstance(value, (Class, Instance)):
        found = _of_class(world, value, name)
    elif isinstance(value, Kernel) and name == "fn":
        found = Kernel(value.scope, value.node, value.wrappers[1:])
    else:
        found = library.attribute(value, name)
    return found or Opaque(hash((value, name)), f"{getattr(value, 'label', 'self')}.{name}"[-60:])


def _of_class(world: World, value: Class | Instance, name: str) -> HostValue | None:
    if isinstance(value, Instance) and (found := world.instance_attribute(value.body, name)):
        return found
    if member := _member(world, value.body, name):
        return bound(member, value)
    if name != "apply" or not (forward := _member(world, value.body, "forward")):
        return None
    # `Function.apply` calls `forward` with a fresh `ctx`, unless the class has `setup_context`.
    context = Opaque((value.body.module.path, "ctx"), "ctx")
    return forward if world.own(value.body, "setup_context") else Partial(forward, (context,))


def _member(world: World, body: Scope, name: str) -> HostValue | None:
    classes = [body]
    for each in classes:
        if found := world.own(each, name):
            return found
        classes += [base for base in bases_of(world, each) if base not in classes]
    return None


def bases_of(world: World, body: Scope) -> list[Scope]:
    assert isinstance(body.node, ast.ClassDef) and body.parent
    bases = map(world.frame_at(body.parent, body.node.lineno).value, body.node.bases)
    return [each.body for each in bases if isinstance(each, Class)]


def bound(member: HostValue, receiver: HostValue) -> HostValue:
    """A class's member as `receiver.member` gives it."""
    if not isinstance(member, Function) or not isinstance(member.node, ast.FunctionDef):
        return member
    decorators = {walk.last_name(each) for each in member.node.decorator_list}
    if decorators & {"property", "cached_property"}:
        return Opaque(hash((receiver, member.name)), member.name)
    unbound = "staticmethod" in decorators or (isinstance(receiver, Class) and "classmethod" not in decorators)
    return member if unbound else Partial(member, (receiver,))
