"""The numbers that shape the answers of gaussian.

They were set on DREAM4, on simulations, and on the B. subtilis and yeast data.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    strides: tuple[float, ...] = (0.4, 0.4, 0.4, 0.2)  # of the log decay rate, in each round
    moves: int = 2  # for each gene in each round, so that estimates keep up with the edges
    panel: int = 100  # genes that have a say in the lag and the window; more add only time
    most_unscreened: int = 200  # candidates; with more, a search's time goes on hopeless ones
    #: Of a target, where edges are independent. A ranking lists no more than the second.
    kept_edges: tuple[int, int] = (32, 200)
    kept_in_all: int = 1_000_000  # within those limits; a longer ranking adds only its size
    usual_lag: tuple[float, float] = (0.25, 0.7)  # that of a protein behind its transcript
    #: Discrete time, and continuous time with no delay.
    quick_lags: tuple[tuple[float, float], ...] = ((0.0, 0.0), (0.5, 0.0))
    #: For data that are sampled far faster than proteins decay.
    slow_lags: tuple[tuple[float, float], ...] = tuple(
        (0.25, life) for life in (2.0, 6.0, 18.0, 54.0)
    )
    inertia: float = 0.1  # the gain in nats, for each gene, that a change of lag must bring
    say: float = 3.0  # the most nats of that from one gene, since a few jump by ten
    rate_sd: float = 1.0  # of a log decay rate round the typical one
    error_sd: float = 1.5  # of the logit of the share of error: any from 5% to 95%
    limit: float = 10.0  # on both, beyond which the filter loses precision
    scales: tuple[float, float] = (1.0, 100.0)  # the prior size of an effect, against the noise
    basal: float = 30.0  # prior sd of the resting level, against 1 for an effect: vague
    history: tuple[float, ...] = (1.5, 1.5, 1.0)  # the same for the last level and changes
    stimulus: float = 2.0  # the same for a stimulus, which may outdo any regulator
    stimulus_power: float = 0.5  # the least power of the likelihood at which stimuli are judged
    hit: float = 0.25  # the chance that a series' stimulus acts on a gene directly
    flips: int = 4  # hits that a set may change in turn; more gain nothing on DREAM4
    settling: int = 12  # the most rounds of that in finding a gene's likely hits
    coarse_times: int = 7  # times that the first windows start and stop at
    fine_times: int = 65  # and that the last ones do
    margin: float = 5.0  # the log odds against a stimulus that nobody mentioned
    powers: tuple[float, ...] = (1.0, 0.75, 0.5, 0.25, 0.01)  # the last is all but the logarithm
    unlog: float = 3.0  # logged data are taken to span e to this power
    clear_gain: float = 3.0  # the nats that unlogging must bring a gene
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
    steady_sd: float = 0.5  # of the log of the steady states' variance, against that of a series
    alike: float = 0.2  # the least concordance of replicates; many genes may not respond at all
    likeness_margin: float = 3.0  # standard errors by which it must exceed chance
    rough: float = 0.7  # the least roughness of their difference: error gives 1, a smooth course 0
    most_compared: int = 20_000_000  # values in the search for replicates; then genes are thinned
    neighbours: int = 10  # similar series, among which that search looks for each one's
    factor_panel: int = 200  # genes that have a say in the factors and the checks
    factor_margin: float = 1.2  # by which a factor's variance must exceed the largest of chance
    most_factors: int = 20  # more cost time, and mean that the dynamics are given up anyway
    exact: float = 0.18  # error of prediction, in a gene's spread; real data gave 0.27 or more
    harmless_factors: int = 2  # as growth and batch are
    lingering: float = 0.04  # the share of their effect that the regulators' curves let through
    many_factors: int = 10  # simulated networks gave at most 8, and whole real data sets 14 or more
    reference_points: int = 100  # an experiment with fewer has its inflation scaled up to this many
    short: int = 60  # points, too few to count factors in; the inflation must then tell
    crowd: int = 50  # genes that are enough for it to
    swamped: float = 2.2  # the inflation that does: real data gave 3.1 or more, simulated 1.4
    inflation_scale: float = 0.9  # simulated networks stay below 1.4, and real data exceed 2
    confounded: float = 1 / 3  # two genes move together if either regulates, or a third does
    one_course: float = 0.45  # smooth courses match by chance about as often as by cause
    many_courses: float = 0.97  # the share of edges that is expected to hold at best
    trials_worth: float = 4.0  # how many tried edges that expectation is worth
    tried_odds: float = 2.2  # the log odds of an edge that a part of the data is sure of
    courses_scale: float = 0.75  # the doubt is all but gone at three courses
    course_points: int = 25  # a longer series counts as several, each with its own history
    damping: float = 0.08  # the share of the axes of variation that are broad trends
    most_axes: int = 300  # that count towards that share; more samples bring few more trends
    regulon_damping: tuple[float, ...] = (0.03, 0.16)  # for large regulons, and for small ones
    fewest_counted: float = 10.0  # samples; a correlation must be able to stand out
    suffices: float = 0.75  # of the learnt precision, which has had the answers to fit to
    together: float = 0.7  # log odds either way: genes that vary oppositely are seldom linked
    unexplained: float = 3.0  # the log odds that no candidate's transcript shows a gene's regulator
    fewest_steady: int = 8  # to know a gene's usual steady level and spread
    clamp_effect: float = 5.0  # how far a clamp moves a gene, if at all, in that spread
    moved_shares: tuple[float, float] = (0.7, 0.06)  # of its targets, and of other genes
    fewest_known: int = 10  # targets; a fit to fewer would be noise
    sharpness: tuple[float, ...] = (8.0, 25.0)  # of the votes of like genes: a module, an operon
    stray_vote: float = 0.003  # keeps the log of no votes finite
    taught_targets: int = 4_000  # more change the weights little
    tried_targets: int = 400  # with known edges, that show whether the dynamics find those
    taught_pairs: int = 20  # unlisted ones drawn for each target, beside the most promising
    ridge: float = 0.3  # the precision of each weight's prior
    coverages: tuple[float, float] = (0.5, 0.99)  # below half, doubt would be explained away
    sign_count: int = 30  # the most samples that a direction's evidence is worth
    twin_likeness: float = 0.85  # the least correlation of two probes of one gene
    twin_copy: float = 0.9999  # and one that leaves no doubt
    twin_memory: float = 0.35  # the most autocorrelation of their difference
    twin_lead: float = 0.25  # the most correlation of that with their change
    twin_surprise: float = 0.6  # the least correlation of their innovations
    weight: float = 0.25  # prior sd of a curve in the equations, whose levels run from 0 to 1
    rate_step: float = 0.6  # in the search for their log decay rates
    fastest: float = 2.0  # a gene at this log rate reaches its level within any interval
    least_noise: float = 1e-3  # on the curves' scale; exact data would leave the fit no precision
    widest_fitted: int = 8  # regulators; more leave nearly every pattern unobserved
    pooling_panel: int = 2_000  # genes that are enough to tell oversampling


TUNING = Tuning()
