"""What the compiler makes of masks, addresses and arithmetic."""

__all__: list[str] = []
