"""Find the names in an autotune `key` that get a new value with each batch."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from typing import NamedTuple

from triton_ascend_lint.kernel.analysis import Kernel
from triton_ascend_lint.queries.counts import counted_by, is_named_per_call
from triton_ascend_lint.signature.coerce import present
from triton_ascend_lint.signature.globals import JitFunction
from triton_ascend_lint.signature.launch import Launch
from triton_ascend_lint.signature.values import Opaque, Tensor
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.syntax.site import Site, site_of
from triton_ascend_lint.target.guesses import TUNER


class ChangingKey(NamedTuple):
    name: str
    #: Where the key lists it.
    site: Site
    #: Where a launch passes it; None when no launch is found, and its name is the evidence.
    passed: Site | None


def changing_keys(kernel: Kernel) -> list[ChangingKey]:
    function, launches = kernel.function, [each for each in kernel.launches if not each.incidental]
    entries = [(name, node) for name, node in _key_of(function) if name in function.parameters]
    # With one config there is nothing to time.
    if not entries or any(len(trace.tuning.configs) == 1 for trace in kernel.traces):
        return []
    found = []
    for name, node in entries:
        site = site_of(function.module.source, node)
        launch, count = next(((each, c) for each in launches if (c := counted_by(each, name))), (None, None))
        if launch and count:
            tensors = _tensors(launch)
            # The first axis of a later operand is more often a model's dimension, such as the depth of a product.
            if is_named_per_call(name) or count.tensor in (None, *tensors[:1]) or count.tensor not in tensors:
                found.append(ChangingKey(name, site, launch.arguments[name].site or launch.site))
        elif not launches and is_named_per_call(name):
            found.append(ChangingKey(name, site, None))
    return found


def _tensors(launch: Launch) -> list[Hashable]:
    passed = (present(launch.arguments[name].value) for name in launch.parameters if name in launch.arguments)
    return [each.key for each in passed if isinstance(each, (Tensor, Opaque))]


def _key_of(function: JitFunction) -> list[tuple[str, ast.expr]]:
    for call in (each for each in function.node.decorator_list if isinstance(each, ast.Call)):
        keywords = {each.arg: each.value for each in call.keywords}
        # A tuner with a `strategy` rounds the values of its key.
        if (walk.last_name(call).endswith(TUNER) or "configs" in keywords) and "strategy" not in keywords:
            key = written = keywords.get("key") or (call.args[1] if len(call.args) > 1 else None)
            if isinstance(key, ast.Name):
                bindings = function.module.bindings(function.module.tree).get(key.id, [])
                key = getattr(bindings[0].statement, "value", None) if len(bindings) == 1 else None
            items = key.values if isinstance(key, ast.Dict) else getattr(key, "elts", [])
            names = [each for each in items if isinstance(each, ast.Constant) and isinstance(each.value, str)]
            return [(str(each.value), each if key is written else written) for each in names if written]
    return []
