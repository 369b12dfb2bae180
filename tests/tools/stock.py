"""Run a kernel through stock Triton's front end, on a machine with no GPU.

From 3.6 on, triton-ascend's front end is this one with a short patch. Needs, in an environment of its own:
    pip install triton==3.6.0 numpy
"""

from __future__ import annotations

from triton._C.libtriton import ir
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend

_TARGET = GPUTarget("cuda", 90, 32)


def passes_front_end(kernel, signature: dict[str, str], constants: dict) -> bool:
    """Whether Triton's code generator takes the kernel and gives valid IR."""
    backend, context = make_backend(_TARGET), ir.context()
    options = backend.parse_options({})
    for each in (ir, backend):
        each.load_dialects(context)
    hooks = backend.get_codegen_implementation(options)
    try:
        source = ASTSource(kernel, {**signature, **dict.fromkeys(constants, "constexpr")}, constants)
        return source.make_ir(_TARGET, options, hooks, backend.get_module_map(), context).verify()
    except Exception:
        return False
