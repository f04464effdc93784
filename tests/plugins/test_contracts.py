import warnings
from importlib.metadata import distribution

import pytest

from built_ins import built_in
from grnopt import testing
from grnopt.registry.discovery import Installed


def test_every_entry_point_loads():
    points = distribution("grnopt").entry_points.select(group="grnopt")
    with warnings.catch_warnings(action="error"):
        assert len(Installed(points).entries()) >= len(points) > 0


@pytest.mark.parametrize("model", [*built_in("model"), "bnp:bias=-0.5,noise=0.1"])
def test_model(model):
    testing.check_model(model)


@pytest.mark.parametrize(
    "scorer",
    [
        *built_in("scorer"),
        "tsallis:q=1,levels=3",
        "likelihood:start=uniform,measurement_noise=0.05",
        "likelihood:filter=factored",
    ],
)
def test_scorer(scorer):
    testing.check_scorer(scorer)


@pytest.mark.parametrize(
    "searcher", [*built_in("searcher"), "gp-ei:kernel=topology,hint=false", "sffs:pairs=true"]
)
def test_searcher(searcher):
    testing.check_searcher(searcher, seconds=300)  # a busy machine may be compiling


@pytest.mark.parametrize("discretizer", built_in("discretizer"))
def test_discretizer(discretizer):
    testing.check_discretizer(discretizer)
