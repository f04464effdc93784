"""The kind of plugin that cuts expression into levels."""

from abc import ABC, abstractmethod

import numpy as np

from grnopt._base.arrays import Floats
from grnopt._base.plugin import Plugin
from grnopt.data.series import TimeSeries


class Discretizer(Plugin, ABC):
    """Where are the cuts between a gene's levels?"""

    kind = "discretizer"

    @abstractmethod
    def thresholds(self, values: Floats, levels: int) -> Floats:
        """(genes, levels - 1) ascending cuts for (rows, genes) values, in which NaN is missing.

        A value's level is the number of cuts that it exceeds. Every gene has some value.
        """


def cuts_of(data: TimeSeries, discretizer: Discretizer, levels: int = 2) -> Floats:
    """The discretizer's thresholds, unless the values are levels already.

    An input is on wherever it is above its lowest dose.
    """
    values = data.values[:, ~data.is_input] if data.doses else data.values
    missing = np.isnan(values)
    cuts = np.tile(np.arange(levels - 1) + 0.5, (len(data.genes), 1))
    if data.levels is not None and levels == 2:
        cuts[:] = np.mean(data.levels)
    elif not (missing | ((values >= 0) & (values < levels) & (values == values.round()))).all():
        present = ~missing.all(axis=0)
        own = np.flatnonzero(~data.is_input)[present]
        cuts[own] = discretizer.thresholds(values[:, present], levels)
    for gene in np.flatnonzero(data.is_input):
        doses = np.unique(data.doses[data.genes[gene]])
        cuts[gene] = doses[:2].mean() if len(doses) > 1 else abs(doses[0]) / 2
    return np.asarray(cuts, float)
