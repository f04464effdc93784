"""Priors, gold standards and rankings."""
