"""Decoding, parsing and positions."""
