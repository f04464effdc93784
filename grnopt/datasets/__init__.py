"""Built-in examples and simulators."""

from . import edgeless, kinetics, worlds
from .alali_imani import cell_cycle, cell_cycle_prior

__all__ = ["cell_cycle", "cell_cycle_prior", "edgeless", "kinetics", "worlds"]
