"""The case under review: its data, results, clocks and selection."""
