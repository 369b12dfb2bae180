"""What the compiler makes of masks, addresses and arithmetic."""
