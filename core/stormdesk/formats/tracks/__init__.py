"""Readers of storm tracks."""
