"""What the compiler makes of a trace: which masks survive, which accesses are copies, which operations are scalar.

`addresses` and `masks` read an index as the adapter does, operation by operation. `accesses` joins the two into the
form of each load and store, and `fetching` says which masked lanes that touches, in which releases and on which chips.
`guards` keeps the lost masks that mattered, and `evidence` those of them that matter for ordinary inputs.
`demand` finds the tiles that are really computed, `scalars` those that are computed a lane at a time, and `results`
those that come out wrong. `worth` says whether such work covers more than a few lanes.
 `folding` says what the compiler may know as a constant.

The trap: the compiler goes by spelling, where the rest of tal goes by meaning. `i < n` and `n > i` have one `cond`, and
only the first is kept. So follow operations here, and use `expr` and `cond` only to say what a lost mask did.
"""
