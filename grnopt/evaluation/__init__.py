"""How good a result is: metrics, and comparisons of pairings."""
