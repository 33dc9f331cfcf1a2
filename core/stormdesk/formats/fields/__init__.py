"""Readers of gridded atmospheric fields."""
