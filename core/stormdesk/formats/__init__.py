"""Files in and out: one module a format, and one table that picks the reader."""
