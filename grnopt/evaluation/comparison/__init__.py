"""Comparing pairings of plugins: `compare`, what it takes and what it returns."""
