from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

import grnopt
from grnopt import GrnoptError, PairingError, TimeSeries


def one_gene(times, **options):
    return TimeSeries.from_frame(pd.DataFrame({"time": times, "A": range(len(times))}), **options)


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "series": ["wt", "wt", "wt", "ko", "ko"],
            "time": [0, 2, 6, 4, 2],
            "A": [0.0, 1, 2, 4, 3],
            "B": [5, nan, 50, 8, 7],
        }
    )


def test_larger_spacings_are_gaps_and_series_stay_apart(frame):
    grid = TimeSeries.from_frame(frame).on_steps()
    values, bounds = grid.values, grid.bounds
    assert_array_equal(values[:, 0], [0, 1, nan, 2, 3, 4])
    assert bounds.tolist() == [0, 4, 6]


def test_empty_rows_count_towards_the_step():
    assert TimeSeries.from_frame(pd.DataFrame({"time": [0, 1, 2], "A": [1, nan, 0]})).step == 1


@pytest.mark.parametrize(
    "times",
    [np.arange(3000) * 0.1, (np.arange(3000) / 3).round(3), np.arange(3000, dtype="f4") / 10],
)
def test_rounding_in_the_times_does_not_build_up(times):
    assert_array_equal(one_gene(times).on_steps().values[:, 0], np.arange(3000))


def test_times_off_the_grid_need_a_step():
    times = [0, 9, 21, 40]
    with pytest.raises(PairingError, match="step="):
        grnopt.infer(one_gene(times), scorer="tsallis")
    assert_array_equal(one_gene(times, step=10).on_steps().values[:, 0], [0, 1, 2, nan, 3])
    assert_array_equal(one_gene([0, 15, 25], step=10).on_steps().values[:, 0], [0, nan, 1, 2])


@pytest.mark.parametrize("second", [2, 0.001])
def test_a_step_never_merges_samples(second):
    with pytest.raises(GrnoptError, match=f"times 0 and {second} of series 1 to the same point"):
        one_gene([0, second, 10], step=10)


def test_an_empty_row_does_not_overwrite_a_sample():
    frame = pd.DataFrame({"time": [0, 1, 10], "A": [1, nan, 0]})
    assert TimeSeries.from_frame(frame, step=10).on_steps().values.tolist() == [[1], [0]]


def test_a_series_is_cut_at_a_gap_too_long_to_fill_in():
    frame = pd.DataFrame({"A": [1.0, 0, 1, 0, 1], "B": 0.0, "time": [0, 1, 3, 4e6, 4e6 + 2]})
    grid = TimeSeries.from_frame(frame, clamps={1: {"B": 0}}).on_steps()
    assert_array_equal(grid.values[:, 0], [1, 0, nan, 1, 0, nan, 1])
    assert_array_equal(grid.times, [0, 1, 2, 3, 4e6, 4e6 + 1, 4e6 + 2])
    assert (grid.bounds.tolist(), grid.clamped.tolist()) == ([0, 4, 7], [[-1, 0]] * 2)


def test_column_types():
    frame = pd.DataFrame(
        {
            "A": pd.array([1, None], "Int64"),
            "B": [True, False],
            "C": ["0.5", "NA"],
            7157: pd.Categorical([2, 3]),
        },
        index=pd.to_timedelta(["0h", "90min"]).rename("time"),
    )
    data = TimeSeries.from_frame(frame)
    assert (data.genes, data.step) == (("A", "B", "C", "7157"), 1.5)
    assert_array_equal(data.values, [[1, 1, 0.5, 2], [nan, 0, nan, 3]])


def test_the_frame_is_copied(frame):
    data = TimeSeries.from_frame(frame)
    frame.loc[0, "A"] = 9
    assert data.values[0, 0] == 0


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"time": "Time"}, "Did you mean 'time'"),
        ({}, {"series": "rep"}, "no column 'rep'"),
        ({"A": [1, 2, "x", 4, 5]}, {}, "row 2, gene A: 'x' is not a number"),
        ({"B": [1, np.inf, 3, 4, 5]}, {}, "row 1, gene B: the value is infinite"),
        ({"time": [0, 2, 2, 0, 1]}, {}, "time 2 is repeated in series wt"),
        ({"time": [0, nan, 2, 0, 1]}, {}, "row 1: the time is missing"),
        ({"series": [1, 1, None, 2, 2]}, {}, "row 2: the series has no label"),
        ({"series": [0.1, 0.4, 0.2, 0.7, 0.5]}, {}, "series=None"),
        ({}, {"step": 0}, "step must be"),
        ({}, {"stimulus": (5, 1)}, "start before stop"),
        ({}, {"stimulus": 5}, "stimulus must be"),
        ({}, {"clamps": {"KO": {"A": 0}}}, "Did you mean 'ko'"),
        ({}, {"clamps": {"ko": {"a": 0}}}, "Did you mean 'A'"),
        ({}, {"clamps": {"ko": {"A": 2}}}, "Use 0"),
        ({}, {"clamps": {"A": 0}}, "clamps must be"),
    ],
)
def test_refusals(frame, change, options, message):
    with pytest.raises(GrnoptError, match=message):
        TimeSeries.from_frame(frame.assign(**change), **options)


def test_a_replicate_column_is_not_taken_for_a_gene(frame):
    frame = frame.drop(columns="series").assign(Replicate=[1, 1, 1, 2, 2])
    with pytest.raises(GrnoptError, match="series='Replicate', or series=None"):
        TimeSeries.from_frame(frame)
    assert TimeSeries.from_frame(frame, series="Replicate").names == (1, 2)


def test_no_usable_transition():
    frame = pd.DataFrame({"series": [1, 2], "time": [0, 0], "A": [0, 1]})
    with pytest.raises(GrnoptError, match="no usable transition"):
        grnopt.infer(TimeSeries.from_frame(frame))
    with pytest.raises(GrnoptError, match="no time points"):
        TimeSeries.from_frame(frame[:0])


def test_a_clamped_gene_regulates_but_says_nothing_of_its_own_rule():
    frame = pd.DataFrame({"series": [1, 1, 2, 2], "time": [0, 1] * 2, "A": 1, "B": [0, 1, 0, 0]})
    data = TimeSeries.from_frame(frame, clamps={2: {"A": 0}})
    problem = grnopt.Problem(data, grnopt.get_model("agn"), grnopt.get_discretizer("mean"))
    assert problem.transitions().table(0, (1,)).tolist() == [[0, 1], [0, 0]]
    assert problem.transitions().table(1, (0,)).tolist() == [[1, 0], [0, 1]]


def test_selection(frame):
    data = TimeSeries.from_frame(frame.assign(C=nan), clamps={"ko": {"A": 0}})
    assert data.select(["B", "A"]).clamped.tolist() == [[-1, -1], [-1, 0]]
    assert data.select("B").clamps == {}
    assert data.most_variable(2).genes == ("B", "A")
    held_out = data.select_series("ko")
    assert (held_out.values[:, 0].tolist(), held_out.clamps) == ([3, 4], {"ko": {"A": 0}})
    with pytest.raises(GrnoptError, match="No such series: mutant"):
        data.select_series(["mutant"])
    with pytest.raises(GrnoptError, match="No gene"):
        data.select([])


def test_digest_follows_everything_that_matters(frame):
    data = TimeSeries.from_frame(frame)
    others = [
        TimeSeries.from_frame(frame.assign(A=frame["A"] + 1e-12)),
        TimeSeries.from_frame(frame.assign(time=frame["time"] + 1)),
        TimeSeries.from_frame(frame.rename(columns={"A": "C"})),
        TimeSeries.from_frame(frame, step=1),
        TimeSeries.from_frame(frame, stimulus=(0, 2)),
        TimeSeries.from_frame(frame, clamps={"ko": {"A": 0}}),
    ]
    assert len({other.digest for other in [data, *others]}) == 7
    same = replace(data, values=np.where(data.values > 0, data.values, -data.values))
    assert (same, hash(same)) == (data, hash(data))


@pytest.mark.parametrize("seed", range(40))
def test_written_series_come_back_equal(seed, tmp_path):
    rng = np.random.default_rng(seed)
    pool = ["time", "series", "=A1", "'=B", "-x", "ARG5,6", 'a"b', "NA", "7157", "β", "#1", "gene"]
    pool += ["value", "Replicate", "t", "notes", "sample", "a b", "0", "Total"]
    genes = rng.choice(pool, rng.integers(1, 6), replace=False).tolist()
    names = [[1], [1, 2], ["wt", "+dox"], ["NA", "#2"], [0, 0.5]][seed % 5]
    times = np.concatenate([np.cumsum(rng.choice([1, 2, 1.25], 4)) for _ in names])
    values = rng.normal(size=(len(times), len(genes)))
    values = np.where(rng.random(values.shape) < 0.3, nan, values if seed % 2 else values > 0)
    frame = pd.DataFrame(values, columns=genes)
    frame.insert(0, "time", times, allow_duplicates=True)
    frame.insert(0, "series", np.repeat(names, 4), allow_duplicates=True)
    extras = {"step": 0.5, "stimulus": (0, 2), "clamps": {names[-1]: {genes[0]: 1}}}
    data = TimeSeries.from_frame(frame, **{k: v for k, v in extras.items() if rng.random() < 0.3})
    assert TimeSeries.from_frame(data.to_frame()).genes == tuple(genes)
    for part in (data, data.select_series(names[-1])):
        path = tmp_path / rng.choice(["data.csv", "data.tsv"])
        part.write(path)
        assert grnopt.read_series(path) == part


def test_printing(frame):
    data = TimeSeries.from_frame(frame.rename(columns={"B": "<b>"}), clamps={"ko": {"A": 0}})
    assert repr(data).splitlines() == [
        "TimeSeries: 2 genes, 2 series, 5 samples, step 2",
        "10% missing, 3 usable transitions (1 longer than one step)",
        "genes: A, <b>",
        "series wt: times 0, 2, 6",
        "series ko: times 2, 4",
        "clamps: A=0 in ko",
        "Check: There are too few transitions to be sure of any edge.",
    ]
    assert "&lt;b&gt;" in data._repr_html_()
    assert "<b>" not in data._repr_html_()
    assert "uneven times" in repr(one_gene([0, 2, 5]))
