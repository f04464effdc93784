"""The gaussian scorer, as its users meet it."""

import joblib
import numpy as np
import pandas as pd
import pytest

import grnopt
from built_ins import built_in
from grnopt.datasets import kinetics
from grnopt_plugins.gaussian.tuning import TUNING

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

GENES = list("ABCDEF")
EDGES = {("A", "B"): 1, ("A", "C"): -1, ("B", "D"): -1, ("E", "D"): 1}


def simulate(seed=0, n_series=6, times=range(20), push=None):
    """Noisy relaxation under EDGES; `push` is a window in which random genes are stimulated."""
    rng = np.random.default_rng(seed)
    weights = np.zeros((6, 6))
    for (regulator, target), sign in EDGES.items():
        weights[GENES.index(regulator), GENES.index(target)] = 1.6 * sign
    state, course = 0.4 * rng.normal(size=(n_series, 6)), []
    stimuli = rng.choice([-3, 0, 0, 0, 3], state.shape)
    ticks = np.rint(np.multiply(times, 10)).astype(int)
    for tick in range(ticks[-1] + 1):
        course.append(state)
        on = push is not None and push[0] <= tick / 10 < push[1]
        drive = np.tanh(state) @ weights + on * stimuli
        state = state + 0.06 * (drive - state) + 0.18 * rng.normal(size=state.shape)
    values = np.stack(course, axis=1)[:, ticks].reshape(-1, 6)
    frame = pd.DataFrame(values + 0.1 * rng.normal(size=values.shape), columns=GENES)
    return frame.assign(
        time=np.tile(ticks / 10, n_series), series=np.repeat(range(n_series), len(ticks))
    )


def infer(frame, stimulus=None, clamps=None, **options):
    data = grnopt.TimeSeries.from_frame(frame, stimulus=stimulus, clamps=clamps)
    return grnopt.infer(data, **options)


def signs(result):
    return {(edge.regulator, edge.target): edge.sign for edge in result.edges.itertuples()}


def probabilities(result):
    return result.ranking().set_index(["regulator", "target"]).probability.sort_index()


def prior_of(*rows, **options):
    columns = ["regulator", "target", "sign", "probability"][: len(rows[0])]
    return grnopt.Prior.from_frame(pd.DataFrame(rows, columns=columns), **options)


def test_it_is_the_default_and_gives_a_signed_model_that_runs(tmp_path):
    data = grnopt.TimeSeries.from_frame(simulate())
    result = grnopt.infer(data)
    assert result.settings["scorer"] == "gaussian"
    assert signs(result) == EDGES  # so persistence, which every gene has, is no self-edge
    assert result.edges.probability.min() > 0.8
    assert grnopt.score(data, result.network, "gaussian") == pytest.approx(result.score)
    assert result.network.step([[1, 0, 0, 0, 1, 0]])[0, 1:4].tolist() == [1, 0, 1]
    assert 0 < result.noise < 0.5
    result.save(tmp_path / "result.json")
    assert grnopt.load_result(tmp_path / "result.json").score == result.score


@pytest.mark.parametrize("model", built_in("model"))
@pytest.mark.parametrize("searcher", ["exhaustive", "sffs", "mcmc", "random"])
def test_it_pairs_with_models_and_searchers(model, searcher):
    assert signs(infer(simulate(), model=model, searcher=searcher, budget=400)) == EDGES


@pytest.mark.parametrize("window", [None, (3, 11)])
def test_units_and_column_order_do_not_matter(window):
    frame = simulate(times=[0, 1, 2, 3.5, 4.5, 5.5, 7, 8, 11, 12, 13, 14.2], push=(3, 11))
    other = frame.assign(time=frame.time * 0.37 + 5)
    other[GENES] = frame[GENES] * [1e-9, 1e9, 3, 1, 0.1, 7] + [0, 0, -20, 100, 0, 1]
    moved = window and tuple(0.37 * t + 5 for t in window)
    pd.testing.assert_series_equal(
        probabilities(infer(frame, window)),
        probabilities(infer(other.iloc[:, ::-1], moved)),
        atol=1e-6,
    )


@pytest.mark.parametrize(
    "measure",
    [
        lambda x: np.random.default_rng(0).poisson(30 * np.exp(0.7 * x)),
        lambda x: 1000 * np.exp(2.5 * x),
    ],
    ids=["counts", "intensities over decades"],
)
def test_kinds_of_measurement(measure):
    frame = simulate(n_series=10)
    frame[GENES] = measure(frame[GENES])
    assert signs(infer(frame)) == EDGES


def test_times_off_any_grid():
    times = np.random.default_rng(0).uniform(0.3, 2, 20).cumsum()
    data = grnopt.TimeSeries.from_frame(simulate(times=times).eval("time = time * 1.001 ** time"))
    result = grnopt.infer(data)
    assert not data.on_grid
    assert signs(result) == EDGES
    assert result.network.rules["B"].expression == "A"


def test_oversampled_noisy_series_are_pooled_and_long_clean_ones_are_not():
    dense = simulate(times=np.arange(300) / 10)
    dense[GENES] += 0.5 * np.random.default_rng(0).normal(size=(len(dense), 6))
    result = infer(dense)
    assert result.settings["estimates"]["interval"] > 0.15
    assert signs(result).items() >= EDGES.items()
    assert infer(simulate(n_series=1, times=range(300))).settings["estimates"]["interval"] == 1


def test_a_gap_is_the_same_as_an_empty_row():
    frame = simulate(n_series=10)
    hidden = np.random.default_rng(0).random(len(frame)) < 0.3
    dropped = infer(frame[~hidden])
    frame.loc[hidden, GENES] = np.nan
    assert signs(dropped) == EDGES
    pd.testing.assert_series_equal(probabilities(dropped), probabilities(infer(frame)))


def test_rules_are_fitted_though_no_two_rows_of_the_grid_are_adjacent():
    frame = simulate(n_series=12)
    frame.loc[frame.time % 2 == 1, GENES] = np.nan
    assert infer(frame).network.rules["C"].expression == "!A"


def test_missing_values_make_no_gene_a_regulator():
    frame = simulate(n_series=10)
    chances = [0.15] * 5 + [0.8]
    frame[GENES] = frame[GENES].mask(np.random.default_rng(0).random((len(frame), 6)) < chances)
    found = signs(infer(frame))
    assert found.items() >= EDGES.items()
    assert not [edge for edge in found if edge[0] == "F"]


def test_constant_empty_and_duplicated_genes_do_no_harm():
    frame = simulate().assign(flat=3.3, empty=np.nan, copy=lambda f: 2 * f.F + 1)
    result = infer(frame)
    assert signs(result) == EDGES
    idle = probabilities(result).reset_index()
    idle = idle[idle.regulator.isin(["flat", "empty"]) | idle.target.isin(["flat", "empty"])]
    assert idle.probability.max() < 1e-6


def test_a_duplicated_regulator_shares_its_edges():
    chances = probabilities(infer(simulate().assign(copy=lambda f: f.E)))
    assert chances["E", "D"] + chances["copy", "D"] == pytest.approx(1, abs=0.25)
    assert chances["E", "D"] == pytest.approx(chances["copy", "D"], abs=0.05)


def test_a_clamped_gene_is_no_target_but_still_regulates():
    frame, clamps = simulate(n_series=10), {0: {"C": 0}, 1: {"C": 0}}
    held = frame.series < 2
    frame.loc[held, "C"] = np.nan
    unmeasured = infer(frame, clamps=clamps)
    frame.loc[held, "C"] = frame.F.clip(frame.C.min(), frame.C.max())
    assert signs(unmeasured).items() >= EDGES.items()
    pd.testing.assert_series_equal(
        probabilities(unmeasured), probabilities(infer(frame, clamps=clamps))
    )

    # Here the clamps are all that is known of the regulator.
    frame = simulate(n_series=8).assign(K=np.nan)
    frame["F"] += 3 * (frame.series % 2) * -np.expm1(-0.6 * frame.time)
    assert signs(infer(frame, clamps={s: {"K": s % 2} for s in range(8)}))["K", "F"] == 1


def test_the_prior_requires_forbids_signs_and_caps():
    prior = prior_of(("A", "B", "0"), ("F", "E", "+-"), ("A", "C", "+"), max_regulators=1)
    found = signs(infer(simulate(), prior=prior))
    assert ("A", "B") not in found
    assert ("F", "E") in found
    assert found["A", "C"] == 1
    assert sum(target == "D" for _, target in found) == 1


@pytest.mark.parametrize("regulators", [["E", "B"], []])
def test_only_the_listed_genes_regulate(regulators):
    found = signs(infer(simulate(n_series=10), prior=grnopt.Prior(regulators=regulators)))
    assert {edge[0] for edge in found} == set(regulators)
    assert found.items() >= {(edge, sign) for edge, sign in EDGES.items() if edge[0] in regulators}


def test_an_edges_prior_probability_sets_its_prior_odds():
    def odds(chance):
        result = infer(simulate(), prior=prior_of(("C", "F", "?", chance), others="absent"))
        return 1 / (1 / probabilities(result)["C", "F"] - 1)

    assert odds(0.5) / odds(0.1) == pytest.approx(9, rel=0.05)


def test_a_network_that_the_prior_rules_out_has_no_probability():
    data = grnopt.TimeSeries.from_frame(simulate())
    network, prior = grnopt.infer(data).network, prior_of(("A", "B", "0"))
    assert grnopt.score(data, network, "gaussian", prior=prior) == -np.inf


def test_a_switch_that_holds_itself_on_has_a_self_edge():
    rng, frame = np.random.default_rng(0), simulate(n_series=30, times=range(8))
    level = rng.uniform(-2, 2, (8, 30))
    for t in range(1, 8):
        level[t] = np.tanh(4 * level[t - 1]) + 0.3 * rng.normal(size=30)
    assert signs(infer(frame.assign(F=level.T.ravel())))["F", "F"] == 1


def test_the_stimulus_is_used_if_given_and_found_if_not():
    frame = simulate(n_series=10, push=(4, 12))
    given, found = infer(frame, (4, 12)), infer(frame)
    blind = infer(frame, scorer=grnopt.get_scorer("gaussian", find_stimulus=False))
    assert signs(given) == signs(found) == EDGES
    assert found.settings["estimates"]["stimulus"] == (4, 12)
    assert found.score == pytest.approx(given.score, abs=5)
    assert signs(blind) != EDGES
    assert infer(simulate()).settings["estimates"]["stimulus"] is None


@pytest.mark.parametrize(("memory", "order"), [(0.5, 1), (0.9, 1), (1.0, 1), (0.7, 2)])
def test_independent_autocorrelated_noise_gives_few_edges(memory, order):
    values = np.random.default_rng(7).normal(size=(5, 50, 50))
    for t in [*range(1, 50)] * order:
        values[:, t] += memory * values[:, t - 1]
    frame = pd.DataFrame(values[:, 30:].reshape(100, 50)).add_prefix("G")
    frame = frame.assign(time=np.tile(range(20), 5), series=np.repeat(range(5), 20))
    edges = infer(frame, searcher="sffs").edges
    assert (edges.regulator != edges.target).sum() <= 2


@pytest.mark.parametrize(
    "frame",
    [
        simulate(n_series=1, times=[0, 1]),
        simulate(n_series=8, times=[0, 1]),
        simulate()[["time", "series", "A"]],
        simulate().assign(**dict.fromkeys(GENES, 2.5)),
        simulate().assign(**{gene: lambda f, g=g: f.time * g for g, gene in enumerate(GENES)}),
        simulate().assign(A=lambda f: f.A.where(f.index == 5), B=lambda f: 1e300 * (f.index == 7)),
        simulate()
        .assign(**{g: lambda f, g=g: f[g].where(f.series != 2) for g in GENES})
        .iloc[:101],
        simulate(times=[0, 0.1, 0.2, 0.3, 90]).eval("time = time ** 1.5"),
    ],
    ids=["two points", "pairs", "one gene", "flat", "lines", "spikes", "empty series", "long gap"],
)
@pytest.mark.parametrize("window", [None, (0, 1)])
def test_degenerate_data_give_a_finite_answer(frame, window):
    result = infer(frame, window)
    assert np.isfinite(result.score)
    assert result.ranking().probability.between(0, 1).all()


def test_the_time_limit_cuts_calibration_short():
    with pytest.warns(grnopt.GrnoptWarning):
        result = infer(simulate(), time_limit=1e-6)
    assert result.cut_short
    assert np.isfinite(result.score)


@pytest.mark.parametrize("option", [{"trust": 0}, {"in_degree": -1}, {"find_stimulus": "no"}])
def test_bad_options_are_refused(option):
    with pytest.raises(grnopt.GrnoptError, match=next(iter(option))):
        grnopt.get_scorer("gaussian", **option)


def test_dream4(shared):
    stem = shared / "dream4" / "size100" / "insilico_size100_1"
    result = grnopt.infer(grnopt.read_series(f"{stem}_timeseries.tsv"))
    metrics = grnopt.evaluate(result, grnopt.read_edges(f"{stem}_goldstandard_signed.tsv"))
    assert result.settings["estimates"]["stimulus"] == (0, 500)
    assert metrics.average_precision > 0.55
    assert metrics.sign_accuracy > 0.95
    assert (result.edges.probability >= 0.9).sum() >= 40
    assert all(all(rule.acts) for rule in result.network.rules.values())


def test_screening_many_candidates_loses_no_sure_edge():
    data, _ = grnopt.datasets.kinetics.discrete(260, 0, n_regulators=20)
    targets = [*data.genes[20:40]]
    pairs = pd.DataFrame([(r, t, "?") for r in data.genes for t in targets])
    prior = grnopt.Prior.from_frame(
        pairs.set_axis(["regulator", "target", "sign"], axis=1), "absent"
    )
    result = grnopt.infer(data, prior=prior)
    assert result.ranking().target.value_counts().max() < 60
    # Any network can still be scored, and searched from.
    listed = set(result.ranking().query("target == @targets[0]").regulator)
    outsider = next(gene for gene in data.genes if gene not in listed)
    other = grnopt.Network({**result.network.rules, targets[0]: grnopt.Rule(outsider, [0, 1])})
    assert -np.inf < grnopt.score(data, other, "gaussian", prior=prior) < result.score
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(vars(TUNING), "most_unscreened", 1000)
        whole = grnopt.infer(data, prior=prior, start=other).edges.query("probability >= 0.9")
    found = result.edges.query("probability >= 0.8")
    assert len(whole) > 3
    assert len(whole.merge(found, on=["regulator", "target"])) == len(whole)
    assert not grnopt.infer(data, prior=prior, start=other).notes


def test_genes_beyond_the_panel_get_the_same_answers_from_workers():
    data, _ = kinetics.discrete(500, 0, 3, n_regulators=210)
    options = {"prior": grnopt.Prior(data.genes[:210]), "searcher": "sffs"}
    alone = grnopt.infer(data, **options)
    with joblib.parallel_config("threading"):
        shared = grnopt.infer(data, **options, n_jobs=3)
    pd.testing.assert_frame_equal(alone.ranking(), shared.ranking())


def test_many_more_series_hide_neither_the_stimulus_nor_the_network():
    simulate = kinetics.SIMULATORS["Hill, hubs, pulse, intensities"]
    (few, truth), (many, _) = (simulate(30, 1, times=range(20), n_series=n) for n in (8, 120))
    results = [grnopt.infer(data) for data in (few, many)]
    assert results[1].settings["estimates"]["stimulus"] is not None
    before, after = (grnopt.evaluate(result, truth).average_precision for result in results)
    assert after > before
