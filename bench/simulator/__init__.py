"""A virtual range scanner, the benchmark sets that it makes, and their scorer."""
