"""The kind of plugin that cuts expression into levels."""

from abc import ABC, abstractmethod

import numpy as np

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


def cuts_of(values: Floats, discretizer: Discretizer, levels: int = 2) -> Floats:
    """The discretizer's thresholds, unless the values are levels already."""
    missing = np.isnan(values)
    cuts = np.tile(np.arange(levels - 1) + 0.5, (values.shape[1], 1))
    if not (missing | ((values >= 0) & (values < levels) & (values == values.round()))).all():
        present = ~missing.all(axis=0)
        cuts[present] = discretizer.thresholds(values[:, present], levels)
    return cuts
