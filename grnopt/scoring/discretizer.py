"""The kind of plugin that cuts expression into levels."""

from abc import ABC, abstractmethod

from grnopt._base.arrays import Floats
from grnopt._base.plugin import Plugin


class Discretizer(Plugin, ABC):
    """Where are the cuts between a gene's levels?"""

    kind = "discretizer"

    @abstractmethod
    def thresholds(self, values: Floats, levels: int) -> Floats:
        """(genes, levels - 1) ascending cuts for (rows, genes) values, in which NaN is missing.

        A value's level is the number of cuts that it exceeds. Every gene has some value.
        """
