import numpy as np
import pytest

from grnopt import Network, Rule
from grnopt.networks.sums import as_sum

NAMES = list("ABCDEFGHIJ")


def rule_of(text, size):
    """Python's own reading of a sum."""
    values = np.arange(1 << size) >> np.arange(size)[:, None] & 1
    return Rule(NAMES[:size], eval(text, dict(zip(NAMES, values, strict=False))))


@pytest.mark.parametrize(
    "text",
    [
        "A + B - C >= 1",
        "A + B + C <= 1",
        "2*A + C + D - B >= 2",
        "A + C + D >= 2",
        "B - A - C >= 0",
    ],
)
def test_a_threshold_rule_prints_as_its_sum_and_its_expression_stays_logic(text):
    rule = rule_of(text, 4)
    assert str(rule) == text
    assert set(rule.expression) <= set("ABCD!&|() ")


@pytest.mark.parametrize(
    "text", ["A - B - C >= 1", "2*A + B + C >= 3", "A + B == 1", "A * B + C * D > 0", "A > 1"]
)
def test_logic_stays_where_it_names_each_gene_once_or_no_sum_fits(text):
    rule = rule_of(text, 4)
    assert str(rule) == rule.expression


def test_every_threshold_rule_on_three_genes_has_a_sum_and_no_other_rule_has():
    rules = [Rule(NAMES[:3], code >> np.arange(8) & 1) for code in range(256)]
    sums = {rule: text for rule in rules if (text := as_sum(rule.table, NAMES[:3]))}
    assert len(sums) == 104 - 2  # the constants need none
    assert all(rule_of(text, 3) == rule for rule, text in sums.items())


def test_a_notebook_shows_even_a_wide_sum():
    text = " + ".join(NAMES) + " >= 5"
    network = Network({name: Rule.input(name) for name in NAMES} | {"Z": rule_of(text, 10)})
    assert text.replace(">", "&gt;") in network._repr_html_()
