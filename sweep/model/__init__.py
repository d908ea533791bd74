"""Segments and results as NumPy columns, the readings of numbers, and errors."""
