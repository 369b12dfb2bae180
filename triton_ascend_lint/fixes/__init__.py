"""Edits, their trial, and writing them.

A rule builds a *remedy* from `edits`. A *trial* follows an edit through the traces before it is offered, to see what
else it changes. `applying` then edits the file's own bytes, and checks the result in memory until nothing changes.

The trap: one piece of text stands for many operations (each launch, release, helper call and unrolled step), and an
edit changes them all.
"""
