"""Rules in the flat form that the kernels read."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from grnopt import Bits, Ints, SoftRules


class Packed(NamedTuple):
    """Rule i begins at ``words[starts[i]]``: its size k, k regulators, then 2^k table entries."""

    words: Ints
    starts: Ints

    def soft(self) -> SoftRules:
        words, first = self.words, self.starts[:-1] + 1
        sizes = words[first - 1]
        slots = np.tile(np.arange(sizes.max(), dtype=np.int32), (len(sizes), 1))
        inputs, firsts = words.take(first[:, None] + slots, mode="clip"), np.arange(len(sizes) + 1)
        return SoftRules(inputs, sizes, firsts, slots, sizes, first + sizes, 2.0 * words - 1)


def record(regulators: Sequence[int], table: Bits) -> bytes:
    """One rule's words. As bytes they are cheap to keep, to compare and to join."""
    return np.array([len(regulators), *regulators, *table.tolist()], np.int32).tobytes()


def pack(records: Sequence[bytes]) -> Packed:
    starts = accumulate([len(one) // 4 for one in records], initial=0)
    return Packed(np.frombuffer(bytearray().join(records), np.int32), np.array(list(starts)))
