"""Decoding, parsing, and what a file's code binds, changes and lets escape.

The standard `ast` reads each file's outline and host code, since it is eight times faster and most files hold no
kernel. libcst reads each kernel that is analysed, and any file whose syntax is newer than the running Python.
`kernel_walk` visits its tree once and *lowers* it to `ast` nodes, so that one evaluator serves both parsers.

The traps: `ast` counts columns in UTF-8 bytes, and a `Span` in code points. A kernel's body exists twice, as `ast` and
as lowered nodes, so compare sites and never nodes across the two. Lowered names all have the context `Load`.
"""
