"""Integer expressions, conditions and what can be proved of them. Shared by host and kernel analysis."""
