"""Matplotlib output, with no display needed."""
