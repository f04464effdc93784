from dataclasses import dataclass

import numpy as np
import pytest

import grnopt
from grnopt import GrnoptError


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("x", {}),
        ("x:", {}),
        ("x:q=2.5,levels=3", {"q": 2.5, "levels": 3}),
        (" x : q = 1e-3 , levels = 3 ,", {"q": 0.001, "levels": 3}),
        ("x:kernel=per-gene,hint=FALSE", {"kernel": "per-gene", "hint": False}),
        ("x:noise=None,measurement-noise=.1", {"noise": None, "measurement_noise": 0.1}),
        ("x:bias=[0.5,-0.5],noise=0", {"bias": [0.5, -0.5], "noise": 0}),
        ("x:bias=0.5,-0.5", {"bias": (0.5, -0.5)}),
        ("x:bias={'A':0.5,'B':-0.5}", {"bias": {"A": 0.5, "B": -0.5}}),
        ("x:label='3'", {"label": "3"}),
        ("x:label=print(1)", {"label": "print(1)"}),
    ],
)
def test_text_is_parsed(text, options):
    name, parsed = grnopt.parse_plugin(text)
    assert (name, parsed) == ("x", options)
    assert list(map(type, parsed.values())) == list(map(type, options.values()))


@pytest.mark.parametrize("text", ["x:2.5", "x:q=", "x:=3", "x:q=1,q=2"])
def test_malformed_text_is_refused(text):
    with pytest.raises(GrnoptError, match=text):
        grnopt.parse_plugin(text)


@dataclass(frozen=True)
class Knobs(grnopt.Searcher):
    width: int
    eager: bool = False
    rate: "float | None" = None  # noqa: UP037 (annotations that are text are checked too)
    share: object = 1

    def __post_init__(self):
        if self.share < 0:
            raise ValueError("share is negative")

    def search(self, task):
        pass


def test_good_values_pass():
    made = grnopt.get_searcher(Knobs, width=np.int64(2), eager=0, rate=1)
    assert made.options == {"width": 2, "eager": 0, "rate": 1, "share": 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs a value for width"),
        ({"widht": 1}, "no option 'widht'. Did you mean 'width'"),
        ({"width": 1.5}, "width must be a whole number, not 1.5"),
        ({"width": 1, "eager": "no"}, "eager must be true or false, not 'no'"),
        ({"width": 1, "rate": "fast"}, "rate must be a number or None"),
        ({"width": 1, "share": -1}, "share=-1: share is negative"),
        ({"width": 1, "share": "half"}, "cannot take width=1, share='half'"),
    ],
)
def test_bad_values_are_named(options, message):
    with pytest.raises(GrnoptError, match=message):
        grnopt.get_searcher(Knobs, **options)
