"""What masked lanes hold and where they go.

A `Pad` says that the lanes where one conjunct of a mask is false hold a *fill*: a number, something undefined, or
something *stray*, which is computed from the padding. `flow` passes once over a finished trace and gives each value its
pads, doing for each operation what its description names. `uses` finds where a pad enters a reduction, a store or an
address, and `harm` whether a defined one changes the result. `replay` runs the same flow with one load changed, so that
a fix is tried before it is offered.

A pad is *screened* when a mask that tal cannot relate to its own may have removed it, which makes a finding a hint.

The traps: a lane that holds ordinary data has no pad, so no pad means "not known" and never "clean". And the pads of an
accumulator exist only after its loop, since the mask differs in every iteration.
"""
