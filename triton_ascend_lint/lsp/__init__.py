"""The language server.

`server` keeps the open files and decides when to check them. `buffers` runs the same check as the command line, with
unsaved text laid over the files. `insight` and `actions` turn its results into hovers, hints and fixes.

The trap: the protocol counts UTF-16 units from 0, and a `Span` counts code points from 1. Only `positions` converts.
"""
