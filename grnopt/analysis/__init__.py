"""Answers from a result: predictions, the next experiment, and a check on unseen data."""
