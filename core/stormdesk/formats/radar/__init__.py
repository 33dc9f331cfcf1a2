"""Readers of radar scans."""
