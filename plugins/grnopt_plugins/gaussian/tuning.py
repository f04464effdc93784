"""The numbers that shape the answers of gaussian. They were set on DREAM4 and on simulations."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    strides: tuple[float, ...] = (0.4, 0.4, 0.4, 0.2)  # of the log decay rate, in each round
    moves: int = 2  # for each gene in each round, so that estimates keep up with the edges
    panel: int = 100  # genes that have a say in the lag and the window; more add only time
    usual_lag: tuple[float, float] = (0.25, 0.7)  # that of a protein behind its transcript
    #: Discrete time, and continuous time with no delay.
    quick_lags: tuple[tuple[float, float], ...] = ((0.0, 0.0), (0.5, 0.0))
    #: For data that are sampled far faster than proteins decay.
    slow_lags: tuple[tuple[float, float], ...] = tuple(
        (0.25, life) for life in (2.0, 6.0, 18.0, 54.0)
    )
    inertia: float = 0.1  # the gain in nats, for each gene, that a change of lag must bring
    rate_sd: float = 1.0  # of a log decay rate round the typical one
    error_sd: float = 1.5  # of the logit of the share of error: any from 5% to 95%
    limit: float = 10.0  # on both, beyond which the filter loses precision
    scales: tuple[float, float] = (1.0, 100.0)  # the prior size of an effect, against the noise
    basal: float = 30.0  # prior sd of the resting level, against 1 for an effect: vague
    history: tuple[float, ...] = (1.5, 1.5, 1.0)  # the same for the last level and changes
    stimulus: float = 2.0  # the same for a stimulus, which may outdo any regulator
    hit: float = 0.25  # the chance that a series' stimulus acts on a gene directly
    coarse_times: int = 7  # times that the first windows start and stop at
    fine_times: int = 65  # and that the last ones do
    margin: float = 5.0  # the log odds against a stimulus that nobody mentioned
    powers: tuple[float, ...] = (1.0, 0.75, 0.5, 0.25, 0.01)  # the last is all but the logarithm
    offset: float = 0.05  # at most, of the range; keeps the log of the lowest level finite
    peaked: float = 0.2  # a mean this low in its range is better read on the log scale
    #: Half-saturation, as a share of the range, and steepness: low, middle and high.
    hill: tuple[tuple[float, int], ...] = ((0.15, 2), (0.35, 3), (0.6, 4))
    bend: float = 0.5  # the prior size of the second curve: most effects are nearly straight
    hub: float = 1.0  # the gamma shape of a regulator's propensity; smaller favours hubs
    firmness: float = 10.0  # how many edges' worth of evidence the expected in-degree is
    counted_edges: int = 24  # of a target, towards out-degrees; the rest are mere traces
    densest: float = 0.3  # the prior probability of an edge among few candidates
    ruled_out: float = -30.0  # the log odds of an edge on which the data are silent
    most_pieces: int = 8  # of a long interval, by whose end the start is forgotten
    fewest_pooled: int = 32  # points that pooling must leave in an average series
    flat: float = 1.2  # squared change over two steps against one: error gives 1, a walk 2
    slow: float = 0.8  # that over one step, against that between any two points of a series
    pooling_panel: int = 2_000  # genes that are enough to tell oversampling


TUNING = Tuning()
