"""The example package against every built-in. CI also installs it and runs its own tests."""

import importlib
import sys
from itertools import product
from pathlib import Path

import pytest

import grnopt
from built_ins import built_in

SOURCE = Path(__file__).parents[2] / "examples" / "plugin_package" / "src"
EXAMPLES = {"model": "ncf", "scorer": "best-fit", "searcher": "tabu"}
PAIRINGS = [
    pairing
    for pairing in product(*([*built_in(kind), name] for kind, name in EXAMPLES.items()))
    if set(pairing) & set(EXAMPLES.values())
]

TRUTH = grnopt.Network(
    {
        "A": grnopt.Rule(["C"], [1, 0]),
        "B": grnopt.Rule(["A"], [0, 1]),
        "C": grnopt.Rule(["A", "B"], [0, 0, 1, 0]),
    },
    noise=0.05,
)


@pytest.fixture(scope="module")
def examples():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(SOURCE)
        package = importlib.import_module("grnopt_example")
    classes = []
    for kind in EXAMPLES:
        getattr(package, f"register_{kind}s")(classes.append)
    return {plugin.name: plugin for plugin in classes}


@pytest.mark.parametrize("kind", EXAMPLES)
def test_it_is_short_and_keeps_the_contract(examples, kind):
    plugin = examples[EXAMPLES[kind]]
    assert len(Path(sys.modules[plugin.__module__].__file__).read_text().splitlines()) <= 40
    getattr(grnopt.testing, f"check_{kind}")(plugin)


@pytest.mark.filterwarnings("ignore::grnopt.GrnoptWarning")
@pytest.mark.parametrize("pairing", PAIRINGS, ids="+".join)
def test_it_pairs_with_every_built_in(examples, pairing):
    edges = TRUTH.edges.astype({"sign": object})
    edges.loc[edges.regulator == "A", "sign"] = "?"
    result = grnopt.infer(
        TRUTH.simulate(10, n_series=12, missing=0.1),
        *(examples.get(name, name) for name in pairing),
        prior=grnopt.Prior.from_frame(edges, others="absent"),
        budget=100,
    )
    assert tuple(result.settings[kind] for kind in EXAMPLES) == pairing
    assert grnopt.evaluate(result, TRUTH)["f1"] == 1
