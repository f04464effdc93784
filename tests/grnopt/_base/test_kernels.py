"""Kernels give the same whatever state Numba and its cache are in."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

import grnopt

ONE_KERNEL = "import grnopt\n@grnopt.kernel\ndef f(x): return grnopt.popcount(x)\nprint(f(7))\n"
EVERY_KIND = """
import dataclasses, json, numpy as np, grnopt
truth = grnopt.random_network(4, 2, "bnp", noise=0.05)
whole, gappy = truth.simulate(12, 2), truth.simulate(12, 2, missing=0.3)
blurred = dataclasses.replace(whole, values=whole.values + np.sin(np.arange(96)).reshape(-1, 4) / 9)
names = [f"G{i}" for i in range(10)]
tables = np.random.default_rng(0).integers(2, size=(10, 1024))
wide = grnopt.Network({n: grnopt.Rule(names, t) for n, t in zip(names, tables)}, 0.1)
runs = [(whole,), (gappy,), (blurred,), (blurred, "bnp", "tsallis:levels=3", None, "kmeans")]
runs += [(gappy, "agn", "likelihood", s, "mean", None, 6) for s in ("gp-ei", "sffs")]
found = [grnopt.infer(*run).score for run in runs]
found += [grnopt.infer(grnopt.random_network(14, 2).simulate(9), searcher="mcmc:scans=2").score]
for kind in ("exact", "factored"):
    found += [grnopt.score(wide.simulate(6, missing=0.3), wide, f"likelihood:filter={kind}")]
found += [one.basin for n in (None, 20) for one in wide.attractors(n_samples=n)]
print(json.dumps(found))
"""


def run(script, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_or_blocked_cache_costs_only_time(suffix, tmp_path):
    (script := tmp_path / "script.py").write_text(ONE_KERNEL)
    assert run(script, NUMBA_CACHE_DIR=tmp_path) == 3
    (cached,) = tmp_path.rglob(f"*.{suffix}")
    size = cached.stat().st_size
    os.truncate(cached, size // 2)
    assert run(script, NUMBA_CACHE_DIR=tmp_path) == 3
    assert cached.stat().st_size > 0.9 * size
    cached.unlink()
    cached.mkdir()
    assert run(script, NUMBA_CACHE_DIR=tmp_path) == 3


def test_plain_python_gives_what_compiled_code_does(tmp_path):
    (script := tmp_path / "script.py").write_text(EVERY_KIND)
    assert run(script, NUMBA_DISABLE_JIT=1) == pytest.approx(run(script))


def test_exp_negative_is_exp():
    for x in -np.geomspace(1e-9, 59, 200):
        assert grnopt.exp_negative(x) == pytest.approx(np.exp(x), rel=1e-8, abs=0)
        assert grnopt.exp_negative(x) == pytest.approx(np.exp(x), rel=0, abs=1e-12)
    assert [grnopt.exp_negative(x) for x in (0.0, -61.0, -np.inf, np.nan)] == [1, 0, 0, 0]
