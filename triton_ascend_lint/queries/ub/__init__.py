"""How much on-chip memory a kernel needs: the Unified Buffer (UB), and the matrix unit's L1 and L0C.

`tiles` turns a trace into the buffers that no release can do without, and `peak` finds when those alive take the most
room. `backend` does both more closely for one release, and `matrix` for the matrix unit. `memories` lists these bounds,
and `overflow` searches the *cases* (sizes, autotune configs, dtypes, `constexpr` branches) for one that does not fit.
`blocks` finds the block sizes behind it, and `advice` smaller ones.

The trap: the result is a lower bound, so that an error is certain. Where the compiler might fold or share, assume it
does. Only advice errs the other way.
"""
