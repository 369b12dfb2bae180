"""Facts about chips, releases and dtypes, as data.

A release is two files: what was read of its behaviour, in `releases/`, and a *table* of its API, in `tables/`, which
`tests/tools/release.py` writes from its source. `guesses` holds all that tal infers from names.

The trap: releases do not form a line. 3.5 branched off before 3.2.2, so test a field, never a version.
"""
