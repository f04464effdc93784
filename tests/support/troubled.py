"""Searchers that misbehave, in a module that worker processes can import."""

import os
import signal
from dataclasses import dataclass
from pathlib import Path

import grnopt


def small_case(seed=0):
    truth = grnopt.random_network(6, 2, noise=0.05, seed=seed)
    return grnopt.Case(truth.simulate(15, n_series=5, seed=seed), truth)


def timeless(runs):
    return runs.drop(columns="seconds")


@dataclass(frozen=True)
class Logged(grnopt.Searcher):
    """Logs its process at the start of each run. At start number `at` it sends itself `sends`."""

    log: str
    at: int = 0
    sends: int = signal.SIGKILL

    def check(self, space, budget):
        with open(self.log, "a") as file:
            print(os.getpid(), file=file)

    def search(self, task):
        if self.at and len(self.starts) >= self.at and not Path(f"{self.log}.sent").exists():
            Path(f"{self.log}.sent").touch()
            signal.raise_signal(self.sends)
        grnopt.get_searcher("random").search(task)

    @property
    def starts(self):
        return Path(self.log).read_text().split() if Path(self.log).exists() else []


class Raises(grnopt.Searcher):
    def search(self, task):
        raise ValueError("out of ideas")


class Dies(grnopt.Searcher):
    def search(self, task):
        os._exit(1)


@dataclass(frozen=True)
class DiesInWorkers(grnopt.Searcher):
    """Kills any process but `home`; only one of them if `once` names a file to remember it by."""

    home: int
    once: str

    def search(self, task):
        if os.getpid() != self.home and not os.path.exists(self.once):
            if self.once:
                Path(self.once).touch()
            signal.raise_signal(signal.SIGKILL)
        grnopt.climb(task)
