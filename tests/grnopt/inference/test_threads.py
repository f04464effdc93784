"""A search of single genes leaves the other cores alone."""

import os
import subprocess
import sys

from threadpoolctl import threadpool_info, threadpool_limits

import grnopt


def numpy_threads():
    return [pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]]


def test_genes_are_scored_on_one_blas_thread_and_the_setting_comes_back():
    seen = set()

    class Watching(grnopt.GeneObjective):
        def score_gene(self, _target, sets):
            seen.update(numpy_threads())
            return -sets.sizes.astype(float)

    class Scorer(grnopt.Scorer):
        def objective(self, problem):
            return Watching(problem)

    data = grnopt.random_network(3, 1, seed=0).simulate(10, seed=0)
    with threadpool_limits(2, "blas"):
        before = numpy_threads()
        grnopt.infer(data, "agn", Scorer(), "sffs")
        assert numpy_threads() == before
    assert seen == ({1} if before else set())


def test_a_blas_that_loads_later_is_limited_too():
    script = """
import numpy, threadpoolctl, grnopt
with grnopt.one_blas_thread():
    pass
import scipy.linalg
with grnopt.one_blas_thread():
    print(*(pool["num_threads"] for pool in threadpoolctl.threadpool_info()))
"""
    threads = os.environ | {"OPENBLAS_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=threads, text=True)
    assert set(printed.split()) <= {"1"}
