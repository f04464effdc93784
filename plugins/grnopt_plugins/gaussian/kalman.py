"""Turns one gene's state-space model into a regression with independent errors of one size.

The gene's mean is linear in its inputs, so the Kalman filter that gives the innovations of its
measurements can be run on each input too (the augmented filter).
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from grnopt import Floats, Ints, kernel

from .timeline import Timeline

_TOGETHER = 16


@dataclass(frozen=True, eq=False)
class Filter:
    """The filter of one gene. It starts afresh at the first measurement of each series.

    Attributes:
        innovations: the standardised errors of prediction with no input; 0 where there is none.
        weights: (3, points), the recursion that `whiten` applies.
        log_det: the summed log variances of the innovations.
        count: the number of innovations.
    """

    innovations: Floats
    weights: Floats
    log_det: float
    count: int

    @classmethod
    def of(
        cls, response: Floats, timeline: Timeline, rate: float, error: float, steady: float
    ) -> Filter:
        """`error` is the variance of a measurement, and 1 - error that of one step's noise. A
        steady state strays `steady` times as much, in variance, as a series at rest."""
        # The copy is writable, which an array shared with a worker process is not.
        errors = error / timeline.replicates
        return cls(
            *_filter(
                response.copy(), timeline.steps, timeline.bounds, rate, 1 - error, errors, steady
            )
        )

    def whiten(self, inputs: Floats, scale: float) -> Floats:
        """In place, turn rows of levels that the gene relaxes towards into their parts in the
        innovations, times `scale`."""
        _whiten(inputs, self.weights, scale)
        return inputs


@kernel
def _filter(
    response: Floats,
    steps: Floats,
    bounds: Ints,
    rate: float,
    noise: float,
    errors: Floats,
    steady: float,
) -> tuple[Floats, Floats, float, int]:
    innovations, weights = np.zeros(len(steps)), np.zeros((3, len(steps)))
    stationary = noise / (1 - np.exp(-2 * rate))
    log_det, count, step, kept = 0.0, 0, 0.0, 1.0
    for s in range(len(bounds) - 1):
        started, mean, variance, gain = False, 0.0, 0.0, 0.0
        for t in range(bounds[s], bounds[s + 1]):
            if not started:
                started, mean, variance = not np.isnan(response[t]), response[t], errors[t]
                gain = 1.0
                continue
            if steps[t] != step:
                step, kept = steps[t], np.exp(-rate * steps[t])
            weights[0, t], weights[1, t] = kept * (1 - gain), 1 - kept
            mean, variance = kept * mean, stationary + kept * kept * (variance - stationary)
            gain = 0.0
            if not np.isnan(response[t]):
                total = variance + errors[t]
                gain, weights[2, t] = variance / total, 1 / np.sqrt(total)
                innovations[t] = (response[t] - mean) * weights[2, t]
                mean, variance = mean + gain * (response[t] - mean), gain * errors[t]
                log_det, count = log_det + np.log(total), count + 1
    for t in range(bounds[-1], len(steps)):
        if not np.isnan(response[t]):
            total = steady * (stationary + errors[t])
            weights[1, t], weights[2, t] = 1, 1 / np.sqrt(total)
            innovations[t] = response[t] * weights[2, t]
            log_det, count = log_det + np.log(total), count + 1
    return innovations, weights, log_det, count


@kernel
def _whiten(inputs: Floats, weights: Floats, scale: float) -> None:
    # Several rows advance together: within one row each step would wait for the one before.
    effects = np.zeros(_TOGETHER)  # no need to reset: nothing is kept at a series' start
    for first in range(0, len(inputs), _TOGETHER):
        rows = inputs[first : first + _TOGETHER]
        for t in range(inputs.shape[1]):
            kept, gained, size = weights[0, t], weights[1, t], weights[2, t] * scale
            for r in range(len(rows)):
                effects[r] = kept * effects[r] + gained * rows[r, t]
                rows[r, t] = effects[r] * size
