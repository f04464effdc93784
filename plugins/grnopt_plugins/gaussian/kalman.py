"""Turns a gene's state-space model into a regression with independent errors of one size.

The gene's mean is linear in its inputs, so the Kalman filter that gives the innovations of its
measurements can be run on each input too (the augmented filter).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from grnopt import Floats, Ints, kernel

from .kinetics import ERROR, RATE, STEADY
from .timeline import Timeline


class Filter(NamedTuple):
    """The filters of some genes. Each starts afresh at the first measurement of each series.

    Attributes:
        innovations: (genes, points), the standardised errors of prediction with no input; 0 where
            there is none.
        weights: (genes, points, 3), the recursion that `whiten` applies.
        log_dets: the summed log variances of the innovations.
        counts: the numbers of innovations.
    """

    innovations: Floats
    weights: Floats
    log_dets: Floats
    counts: Floats

    @classmethod
    def of(cls, responses: Floats, timeline: Timeline, kinetics: Floats) -> Filter:
        """For a row of each. The variances of a measurement and of one step's noise add up to 1."""
        rates, errors = np.exp(kinetics[:, RATE]), expit(kinetics[:, ERROR])
        steady = np.exp(kinetics[:, STEADY])
        n, n_points = responses.shape
        genes = cls(np.zeros((n, n_points)), np.zeros((n, n_points, 3)), np.zeros(n), np.zeros(n))
        steps, bounds, replicates = timeline.steps, timeline.bounds, timeline.replicates
        responses = np.ascontiguousarray(responses)
        _filter(responses, steps, bounds, replicates, rates, errors, steady, *genes)
        return genes

    def whiten(self, inputs: Floats, scales: Floats) -> Floats:
        """In place, turn (genes, points, columns) levels that each gene relaxes towards into their
        parts in its innovations, times its scale."""
        _whiten(inputs, self.weights, scales, np.zeros(inputs.shape[2]))
        return inputs


@kernel
def _filter(
    responses: Floats,
    steps: Floats,
    bounds: Ints,
    replicates: Floats,
    rates: Floats,
    errors: Floats,
    steady: Floats,
    innovations: Floats,
    weights: Floats,
    log_dets: Floats,
    counts: Floats,
) -> None:
    for g in range(len(responses)):
        stationary = (1 - errors[g]) / (1 - np.exp(-2 * rates[g]))
        step, kept, product = 0.0, 1.0, 1.0
        for s in range(len(bounds) - 1):
            started, mean, variance, gain = False, 0.0, 0.0, 0.0
            for t in range(bounds[s], bounds[s + 1]):
                value, error = responses[g, t], errors[g] / replicates[t]
                if not started:
                    started, mean, variance, gain = not np.isnan(value), value, error, 1.0
                    continue
                if steps[t] != step:
                    step, kept = steps[t], np.exp(-rates[g] * steps[t])
                weights[g, t, 0], weights[g, t, 1] = kept * (1 - gain), 1 - kept
                mean, variance = kept * mean, stationary + kept * kept * (variance - stationary)
                gain = 0.0
                if not np.isnan(value):
                    total = variance + error
                    gain, weights[g, t, 2] = variance / total, 1 / np.sqrt(total)
                    innovations[g, t] = (value - mean) * weights[g, t, 2]
                    mean, variance = mean + gain * (value - mean), gain * error
                    product, counts[g] = product * total, counts[g] + 1
                    if not 1e-100 < product < 1e100:
                        log_dets[g], product = log_dets[g] + np.log(product), 1.0
        log_dets[g] += np.log(product)
        for t in range(bounds[-1], len(steps)):
            if not np.isnan(responses[g, t]):
                total = steady[g] * (stationary + errors[g] / replicates[t])
                weights[g, t, 1], weights[g, t, 2] = 1, 1 / np.sqrt(total)
                innovations[g, t] = responses[g, t] * weights[g, t, 2]
                log_dets[g], counts[g] = log_dets[g] + np.log(total), counts[g] + 1


@kernel
def _whiten(inputs: Floats, weights: Floats, scales: Floats, effects: Floats) -> None:
    """`effects` needs no resetting, since nothing is kept at the start of a series."""
    for g in range(len(inputs)):
        for t in range(inputs.shape[1]):
            kept, gained, size = weights[g, t, 0], weights[g, t, 1], weights[g, t, 2] * scales[g]
            for c in range(len(effects)):
                effects[c] = effect = kept * effects[c] + gained * inputs[g, t, c]
                inputs[g, t, c] = effect * size
