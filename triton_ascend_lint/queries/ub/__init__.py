"""How much of the Unified Buffer a kernel needs."""
