"""Expression tables."""
