"""Which accesses can run past the end of their buffer."""
