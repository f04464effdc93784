"""Built-in examples, simulators, and benchmark cases for `compare`."""

from . import edgeless, kinetics, worlds
from .alali_imani import cell_cycle, cell_cycle_prior
from .cases import boolean, continuous
from .folders import beeline, dream

__all__ = [
    "beeline",
    "boolean",
    "cell_cycle",
    "cell_cycle_prior",
    "continuous",
    "dream",
    "edgeless",
    "kinetics",
    "worlds",
]
