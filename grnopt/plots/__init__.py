"""Plots. This package imports matplotlib, so the rest of grnopt imports it only on use."""
