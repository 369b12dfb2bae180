"""What loops and programs do to the values and addresses that they share."""

__all__: list[str] = []
