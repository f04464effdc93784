import math
from collections import Counter, defaultdict

import numpy as np
import pytest

import grnopt
from tables import problem_of, series_of

TWO = "000 000 001 010 011 011 101 101"
THREE = "000 001 011 112 112 120 222 221 222"


def criterion(data, target, sets, **options):
    objective = grnopt.get_scorer("tsallis", **options).objective(problem_of(data))
    wirings = [grnopt.Wiring(target, own, (0,) * len(own)) for own in sets]
    return objective.score_gene(target, grnopt.Sets.of(wirings))


@pytest.mark.parametrize(
    ("words", "regulators", "expected"),
    [
        (TWO, (), (0.8058837, 0.954434, 0.4033793)),
        (TWO, (0,), (0.57989895, 0.7, 0.30167505)),
        (TWO, (0, 1), (0.59228617, 0.6917334, 0.288265)),
        (THREE, (0,), (0.7876938, 0.57938015, 0.38197508)),
        (THREE, (0, 1), (0.6310793, 0.44849133, 0.2723972)),
    ],
)
def test_values_from_the_authors_program(words, regulators, expected):
    levels = 2 if words == TWO else 3
    data = series_of([[[int(a), int(b), 0], [0, 0, int(y)]] for a, b, y in words.split()])
    for q, value in zip((0.5, 1, 2.5), expected, strict=True):
        unit = math.log(levels) if q == 1 else 1
        found = criterion(data, 2, [regulators], q=q, levels=levels)
        assert found == pytest.approx([value * unit], abs=2e-7)


def plain_criterion(values, target, regulators, q, alpha, levels):
    def entropy(outcomes):
        shares = [n / len(outcomes) for n in Counter(outcomes).values()]
        if q == 1:
            return -sum(p * math.log(p) for p in shares)
        return (1 - sum(p**q for p in shares)) / (q - 1)

    outcomes, by_pattern, unmatched = [], defaultdict(list), 0
    for before, after in zip(values[:-1], values[1:], strict=True):  # noqa: RUF007
        if not np.isnan(after[target]) and not np.isnan(before).all():
            outcomes.append(after[target])
            if np.isnan(before[list(regulators)]).any():
                unmatched += 1
            else:
                by_pattern[tuple(before[list(regulators)])].append(after[target])
    m = levels ** len(regulators)
    total = (alpha * (m - len(by_pattern)) + unmatched) * entropy(outcomes)
    total += sum((len(seen) + alpha) * entropy(seen) for seen in by_pattern.values())
    return total / (alpha * m + len(outcomes))


@pytest.mark.parametrize("q", [0.1, 1, 1.0001, 2.5, 10.1, 200])
@pytest.mark.parametrize(("alpha", "levels"), [(1, 2), (0, 2), (0.5, 3)])
def test_the_kernel_matches_equation_6(q, alpha, levels):
    rng = np.random.default_rng(levels)
    values = rng.integers(levels, size=(150, 5)).astype(float)
    values[rng.random(values.shape) < 0.1] = np.nan
    values[rng.random(150) < 0.1] = np.nan
    sets = [(), (1,), (3,), (0, 1), (0, 4), (0, 2, 3, 4)]
    expected = [plain_criterion(values, 1, own, q, alpha, levels) for own in sets]
    for copies in (1, 300):  # a large batch looks small counts up
        found = criterion(series_of(values), 1, sets * copies, q=q, alpha=alpha, levels=levels)
        np.testing.assert_allclose(found, expected * copies, rtol=1e-9)


@pytest.mark.parametrize("option", [{"q": 0}, {"alpha": -1}, {"levels": 4}])
def test_bad_options(option):
    with pytest.raises(grnopt.GrnoptError, match=next(iter(option))):
        grnopt.get_scorer("tsallis", **option)
