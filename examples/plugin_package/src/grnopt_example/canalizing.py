from dataclasses import dataclass

import numpy as np

import grnopt


@dataclass(frozen=True)
class NestedCanalizing(grnopt.Model):
    """Nested canalizing rules: regulators are asked in turn, and each may settle the gene's value.

    The fit is greedy: the next layer is the one that errs least on the patterns still open.

    Args:
        noise: the flip rate. None has it estimated.
    """

    noise: float | None = None

    name = "ncf"

    def table(self, wiring: grnopt.Wiring, counts: grnopt.Floats | None) -> grnopt.Bits:
        assert counts is not None
        size, patterns = len(wiring.regulators), np.arange(len(counts))
        # Layer (i, a, b) says: if regulator i is a, the gene is b. It activates if a == b.
        i, a, b = np.indices((size, 2, 2)).reshape(3, -1)
        allowed = np.array(wiring.signs)[i] * np.where(a == b, 1, -1) >= 0
        covers = (patterns >> i[:, None] & 1) == a[:, None]
        table = np.full(len(counts), counts.sum(axis=0).argmax(), np.uint8)
        undecided = np.ones(len(counts), bool)
        for _ in range(size):
            seen = (covers & undecided) @ counts
            error = (np.where(b, seen[:, 0], seen[:, 1]) + 0.5) / (seen.sum(axis=1) + 1)
            layer = np.where(allowed, error, np.inf).argmin()
            table[undecided] = np.where(covers[layer], b[layer], 1 - b[layer])[undecided]
            undecided &= ~covers[layer]
            allowed &= i != i[layer]
        return table
