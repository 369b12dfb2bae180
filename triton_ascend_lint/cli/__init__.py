"""The `tal` command, with one module for each subcommand.

A command returns its exit status and raises `UsageError`; `main` alone prints errors and exits.

The trap: `tal --help` imports every command, so each imports what is slow only once it runs.
"""
