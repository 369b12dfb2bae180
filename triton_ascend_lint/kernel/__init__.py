"""The abstract interpreter for kernels, and the trace it records."""
