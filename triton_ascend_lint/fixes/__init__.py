"""Edits, their trial, and writing them.

A rule builds a *remedy* from `edits`; `widening` and `padding` follow one through the traces first, to see what else
it changes. A fix that its rule calls safe then stands *trial*: the file is analysed again with the edits made, on every
branch (`branches`) and with a margin in the UB (`room`). `rounds` makes the fixes in the file's own bytes, and checks
the result in memory until nothing changes.

The trap: one piece of text stands for many operations (each launch, release, helper call and unrolled step), and an
edit changes them all.
"""
