"""Finding plugins by name."""
