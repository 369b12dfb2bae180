"""From host code to launch signatures.

`search` finds the functions that mention a kernel, and `callers` the *ways into* each: the project's own calls of it,
and an *open* call that stands for callers outside the project. Each way is run as a `Frame`, forwards and once: a
branch runs both sides and joins them, and a loop runs its body once with whatever it changes made unknown. A call runs
only the statements of its callee that the caller can see, and a caller is run only up to the call (`slicing`).
Module-level names are evaluated on demand (`names`). `view` is the only door: it turns the live `objects` into the
plain values of `signature/`.

A launch is *incidental* when only tests and scripts reach it, so that it shows nothing of what users pass.

The traps: lists and dicts are immutable values here, and two names share one only while they hold the very same object,
so change them through `Frame.change`. Runs are remembered by their arguments, and must never be changed afterwards.
"""
