"""How much of the Unified Buffer (UB) a kernel needs.

`tiles` turns a trace into the buffers that the compiler cannot do without, `peak` finds when those alive take the most
room, and `overflow` searches the *cases* (sizes, autotune configs, dtypes, `constexpr` branches) for one that does not
fit.

The trap: the result is a lower bound, so that an error is certain. Where the compiler might fold or share, assume it
does.
"""
