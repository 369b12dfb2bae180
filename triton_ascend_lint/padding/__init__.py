"""What masked lanes hold and where they go."""
