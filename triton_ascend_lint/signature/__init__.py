"""The plain data that passes between `host/` and `kernel/`, which know nothing of each other.

A `Launch` is a *launch signature*: what one `kernel[grid](...)` passes, as `values` (dtypes, constants, sizes as
integer expressions, tensors with their shapes), with the grid, the options and the conditions that hold there. It has
no syntax node or scope, so it can be hashed, pickled and printed. `Globals` answers for the other names that a kernel
reads.

An *unknown* is still the same thing wherever its `key` is. Keys come from names and from positions within a definition,
and sites are left out of equality, so moving or editing other code leaves a signature equal. The trap: keys are hashes,
which differ between processes. A stored signature stays true, but only equals others from the process that made it.
"""
