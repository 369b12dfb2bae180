"""The abstract interpreter for kernels, the description of each operation, and the trace.

`analysis` runs each kernel once for each launch signature that differs, and for each group of releases that differs.
The `interpreter` walks it as Triton's code generator does: it folds `constexpr`, steps into helpers, and records an
`Op` for everything else. What an operation accepts and gives stands in its description, in `ops/`, and nowhere else.

An undecided branch runs both sides and *merges* them. The merged value keeps a *gate*, so that a later test of the same
flag undoes the merge. A variable that a loop changes is a *carry*, which covers every iteration. The *caller's* dtype
is that of a pointer which no launch fixes; it is followed as three *choices* at once (`types`).

The traps: one piece of text gives many operations. A `carry` makes two values, one inside its loop and one after it.
And the caller's dtype is a guess, so nothing that says "does not compile" may rest on it (`certainty`, and
`checks/sureness`). Code that is compiled but never runs is *unreached*: only the checks see its operations.
"""
