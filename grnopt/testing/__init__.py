"""Contract checks for plugins, one line each under pytest::

    def test_contract():
        grnopt.testing.check_scorer(MyScorer())

Each takes a name, a class or an instance, and raises `ContractError` at the first breach.
"""

from .contract import ContractError
from .discretizers import check_discretizer
from .models import check_model
from .scorers import check_scorer
from .searchers import check_searcher

__all__ = ["ContractError", "check_discretizer", "check_model", "check_scorer", "check_searcher"]
