"""The `tal` command."""
