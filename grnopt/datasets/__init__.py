"""Built-in examples."""

from .alali_imani import cell_cycle, cell_cycle_prior

__all__ = ["cell_cycle", "cell_cycle_prior"]
