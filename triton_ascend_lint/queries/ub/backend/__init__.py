"""The UB as release 3.2.0 lays it out on A2 and A3: a closer lower bound than that of `tiles`, for that release alone.

It follows the compiler's own steps. `builder` turns a trace into a `program` of instructions that each fill one *slot*,
with `arithmetic` and `accesses` for the casts, broadcasts and copies that an operation hides. `queries/lowering`
says which accesses are strided, `alignment` which slots that pads, and `plan` which slots are alive at once.

The trap: a slot that the compiler does not have can make a false error. Add only what its IR shows, as printed by
`--mlir-print-ir-before=hivm-plan-memory`, and run `tests.tools.ub_mutants`.
"""
