"""How good a result is: metrics, baselines, and comparisons of methods."""

from . import baselines

__all__ = ["baselines"]
