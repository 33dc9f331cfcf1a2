"""Errors and scores, for both scales."""
