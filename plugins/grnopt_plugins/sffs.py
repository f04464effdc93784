"""Sequential floating forward selection."""

import math
from dataclasses import dataclass

import grnopt

_TIE = 1e-11  # scores this close differ only by rounding


@dataclass(frozen=True)
class SFFS(grnopt.Searcher):
    """Adds the best edge, then removes edges while that beats the record of the smaller size.

    It adds even when the score worsens, and stops at the cap or after two sizes without a new
    best (Pudil et al. 1994, as Lopes et al. 2011 use it). Where the scorer has a hint it starts
    from the hint's maximum. On a space with signs or biases it ends by changing single values
    while that helps.

    Args:
        pairs: start from a beam search over all pairs of regulators, which finds XOR-like rules.
            It applies where the scorer splits by gene.
    """

    pairs: bool = False

    name = "sffs"
    strategy = "greedy"
    deterministic = True

    def search(self, task: grnopt.Task) -> None:
        space = task.space
        if self.pairs and task.splits:
            grnopt.climb(task)
        elif task.has_hint:
            task.evaluate(task.start)
            grnopt.polish(task)
        else:
            task.evaluate_choices(space.rows([()]))
        _float(task)
        if not task.splits or space.n_choices > space.n_variables:
            grnopt.polish(task)


def _beats(score: float, record: float) -> bool:
    return score > record and not math.isclose(score, record, rel_tol=_TIE, abs_tol=_TIE)


def _float(task: grnopt.Task) -> None:
    space, current = task.space, list(task.best_choices)
    # Sizes below the start have no record, so only a new best may shrink to them.
    records = dict.fromkeys(range(len(current) + 1), task.best_score)
    while len(current) < min(len(task.best_choices) + 2, space.depth):
        base, added = space.rows([current]), {}
        for block in space.blocks:  # gene by gene, which bounds the memory
            moves = task.additions(base, block)
            if len(moves.scores):
                best = moves.scores.argmax()
                added[int(moves.added[best])] = moves.scores[best]
        if not added:
            return
        current.append(max(added, key=added.__getitem__))
        records[len(current)] = max(records.get(len(current), -math.inf), added[current[-1]])
        # With two choices, dropping the older leaves a single one, and those were all tried.
        while len(current) > 2 or (current and not task.splits):
            smaller = [current[:i] + current[i + 1 :] for i in range(len(current))]
            scores = task.evaluate_choices(space.rows(smaller))
            best = scores.argmax()
            if not _beats(scores[best], records[len(current) - 1]):
                break
            current = smaller[best]
            records[len(current)] = scores[best]


@grnopt.hookimpl
def register_searchers(register: grnopt.Register) -> None:
    register(SFFS)
