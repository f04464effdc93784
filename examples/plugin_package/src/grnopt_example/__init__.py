"""The module that the entry point names. Its hooks tell grnopt of the three plugins."""

import grnopt

from .best_fit import BestFit
from .canalizing import NestedCanalizing
from .tabu import Tabu


@grnopt.hookimpl
def register_models(register: grnopt.Register) -> None:
    register(NestedCanalizing)


@grnopt.hookimpl
def register_scorers(register: grnopt.Register) -> None:
    register(BestFit)


@grnopt.hookimpl
def register_searchers(register: grnopt.Register) -> None:
    register(Tabu)
